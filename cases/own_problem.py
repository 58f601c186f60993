"""A problem of your own: the conductivity of a heated square plate whose edges are held at 300 K.

Its readings are simulated from the series solution. It takes a few seconds: python cases/own_problem.py
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import pinnbeds
from pinnbeds.io.case import Section
from pinnbeds.io.result import Result
from pinnbeds.io.tables import read_table
from pinnbeds.io.units import Length
from pinnbeds.problems import Inputs, Problem

SOURCE, EDGE = 1e5, 300.0


class PlateCase(Section):
    problem: str
    side: Length
    readings: str


class Plate(Problem):
    name = "plate"

    def read(self, case):
        settings = case.validate(PlateCase)
        file = case.folder / settings.readings
        table = read_table(file, "xyT")
        return Inputs((settings.side, *map(table.si, "xyT")), [file], [("readings", str(len(table)))])

    def solve(self, study, seed, progress):
        from pinnbeds.training.backend import dde
        from pinnbeds.training.formulation import Formulation, Group, Term, Unknown
        from pinnbeds.training.levenberg_marquardt import levenberg_marquardt
        from pinnbeds.training.model import Model
        from pinnbeds.training.network import Layer, Network
        from pinnbeds.training.uncertainty import estimate

        side, at_x, at_y, measured = study
        rng, rise = np.random.default_rng(seed), measured.max() - EDGE
        square = dde.geometry.Rectangle([0, 0], [side, side])
        inside = square.uniform_points(900, boundary=False).T.astype(float)
        across = Layer.spread(lambda x, y, xp: 2 * x / side - 1, 12, rng)
        along = Layer.spread(lambda x, y, xp: 2 * y / side - 1, 12, rng)

        def held_edges(x, y, raw, parameters):
            return {"T": EDGE + rise * x * (side - x) * y * (side - y) / side**4 * raw["T"]}

        def conduction(x, y, fields, parameters):
            return [parameters["conductivity"] * (fields["T"].dx.dx + fields["T"].dy.dy) + SOURCE]

        def reading(x, y, fields, parameters):
            return [fields["T"] - measured]

        terms = [
            Term("conduction", *inside, conduction, weight=1 / (30 * SOURCE)),
            Term("readings", at_x, at_y, reading, weight=1 / rise, group=Group("T")),
        ]
        network = Network({"T": [(across, along)]})
        model = Model(Formulation(network, held_edges, terms, [Unknown("conductivity", 1.0)], square))
        fit = levenberg_marquardt([model])
        value = fit.values["conductivity"]
        found = {"value": value, "std": value * estimate(fit.misfit, []).std[0], "unit": "W/(m K)"}
        return Result(
            summary={"converged": fit.settled, "parameters": {"conductivity": found}},
            history=pd.DataFrame(fit.history),
            fields=xr.Dataset(),
            model={"weights": model.net.flat.numpy()} | network.hidden(),
        )


def simulated_readings(side, conductivity):
    rng, odd = np.random.default_rng(0), np.arange(1, 100, 2)
    x, y = rng.uniform(0, side, (2, 40))
    modes = [np.sin(np.pi * np.outer(position, odd) / side) / odd for position in (x, y)]
    series = np.einsum("pm,pn,mn->p", *modes, 1 / np.add.outer(odd**2, odd**2))
    T = EDGE + 16 * SOURCE * side**2 / (np.pi**4 * conductivity) * series + rng.normal(0, 0.1, 40)
    return pd.DataFrame({"x (m)": x, "y (m)": y, "T (K)": T})


if __name__ == "__main__":
    pinnbeds.register(Plate())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.toml").write_text('problem = "plate"\nside = "10 cm"\nreadings = "readings.csv"\n')
        simulated_readings(0.1, conductivity=2.5).to_csv(Path(folder, "readings.csv"), index=False)
        result = pinnbeds.run(folder)
        print(result)
