"""A user's own problem, small enough to test the verbs with: the slope of T against x."""

import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from pinnbeds.errors import InputError
from pinnbeds.io.result import Result
from pinnbeds.problems import Inputs, Problem


class Line(Problem):
    """The case's ``fate`` key makes the run end badly."""

    name = "line"

    def read(self, case):
        file = case.folder / "points.csv"
        if not file.exists():
            raise InputError(f"{file}: no such file: add it")
        return Inputs((pd.read_csv(file), case.document), [file], [("points", "read")])

    def solve(self, study, seed, progress):
        points, settings = study
        fate = settings.get("fate")
        progress("fitting")
        if fate == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if fate == "crash":
            raise RuntimeError("a fault in the problem")
        slope = settings.get("gain", 1) * float(points["x"] @ points["T"] / (points["x"] @ points["x"]))
        x, y = np.linspace(0, 2, 5), np.linspace(0, 1, 3)
        summary = {
            "converged": fate != "untrusted",
            "reasons": ["The <b>line</b> does not fit."] if fate == "untrusted" else [],
            "parameters": {"slope": {"value": np.float64(slope), "std": np.nan, "unit": "K/m"}},
            "verification": {"hottest": {"model": slope * 2, "data": points["T"].max(), "unit": "K"}},
            "process": os.getpid(),
            "threads": os.environ.get("OMP_NUM_THREADS"),
        }
        fields = xr.Dataset(
            {"T": (("y", "x"), slope * x + 0 * y[:, None], {"units": "K"})},
            {"x": ("x", x, {"units": "m"}), "y": ("y", y, {"units": "m"})},
        )
        history = pd.DataFrame({"step": [0, 1], "slope": [1.0, slope]})
        return Result(summary, history, fields, {"slope": np.array(slope)}, {"points": points})

    def predict(self, result, sources, offset=0.0):
        for source in sources:
            table = pd.read_csv(source) if isinstance(source, Path) else source
            if "x (m)" not in table:
                raise InputError(f"{source}: no x column: add one")
            yield table.assign(**{"T (K)": result.model["slope"] * table["x (m)"] + offset})

    def figures(self, result):
        from pinnbeds.report.maps import field_figure

        return {"map": lambda: field_figure(result.fields["T"])}


def write_case(folder, slope=3.0, settings=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.toml").write_text(f'problem = "line"\n{settings}')
    (folder / "points.csv").write_text(f"x,T\n1,{slope}\n2,{2 * slope}\n")
    return folder
