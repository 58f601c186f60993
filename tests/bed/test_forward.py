import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bed_cases import BLANKET, TUBE, bessel_tube, case, solved, write
from click.testing import CliRunner

from pinnbeds.bed import equations
from pinnbeds.bed.elements.solver import solve
from pinnbeds.bed.model import Bed, Wall
from pinnbeds.cli import main
from pinnbeds.errors import InputError
from pinnbeds.physics.fluids import Fluid

PUBLISHED = {"permeability": 1.01e-9, "conductivity": 0.76}


@pytest.mark.parametrize(
    ("velocity", "temperature", "drop", "hottest"),
    [(0.05, 700, 22.305, 924.80), (0.20, 700, 85.850, 901.72), (0.25, 300, 112.11, 635.0)],
)
def test_blanket_matches_an_independent_solution(velocity, temperature, drop, hottest):
    bed = case(BLANKET, inlet__velocity=f"{velocity} m/s", inlet__temperature=f"{temperature} K")
    solution = solved(bed, PUBLISHED)
    assert solution.pressure_drop == pytest.approx(drop, rel=2e-4)
    assert solution.max_temperature == pytest.approx(hottest, rel=2e-4)


def test_manufactured_solution_converges_at_third_order(monkeypatch):
    fluid = Fluid(lambda T: 1.0, lambda T: 2e-5, lambda T: 0.03, lambda T: 1000.0, gas=False)
    bed = Bed((0, 0.02), 0.03, fluid, 0.05, 400.0, (Wall(400.0), Wall()), reference_temperature=400.0)
    parameters = {"permeability": 1e-9, "conductivity": 0.5, "conductivity_slope": 2e-3}
    a, b = np.pi / 0.04, np.pi / 0.06

    def rise(x, y):
        return 100 * np.sin(a * x) * np.sin(b * y)

    def source(x, y):
        dx, dy = 100 * a * np.cos(a * x) * np.sin(b * y), 100 * b * np.sin(a * x) * np.cos(b * y)
        return 50 * dy + (0.5 + 2e-3 * rise(x, y)) * (a**2 + b**2) * rise(x, y) - 2e-3 * (dx**2 + dy**2)

    def heated(state):
        return heat.source(state) + source(state.at["x"], state.at["y"])

    heat = equations.HEAT
    monkeypatch.setattr(equations, "HEAT", replace(heat, source=heated))
    x, y = np.random.default_rng(0).random((2, 4000)) * [[0.02], [0.03]]
    sizes, errors = [], []
    for refinement in (0.5, 1, 2):
        solution = solve(bed, parameters, refinement)
        sizes.append(np.sqrt(np.prod([np.diff(line).max() for line in solution.mesh.lines.values()])))
        errors.append(np.sqrt(np.mean((solution.at({"x": x, "y": y}, "T") - 400 - rise(x, y)) ** 2)))
    assert np.polyfit(np.log(sizes), np.log(errors), 1)[0] == pytest.approx(3, abs=0.3)


def test_tube_matches_the_bessel_series():
    values = {"permeability": 1e-8, "conductivity": 0.7, "axial_conductivity": 2.0, "wall_coefficient": 90.0}
    r, y = np.random.default_rng(0).uniform(0.01, 1, (2, 300)) * [[0.025], [0.2]]
    assert solved(case(TUBE), values).at({"x": r, "y": y}, "T") == pytest.approx(
        bessel_tube(r, y, 0.7, 2.0, 90.0), abs=0.01
    )


def test_annulus_carries_off_the_heat_of_its_wall():
    shape = {"shape": "annulus", "radius": None, "inner_radius": "10 mm", "outer_radius": "30 mm"}
    bed = case(
        TUBE, bed=shape | {"inlet_section": "20 mm"}, walls={"inner": "2 kW/m^2", "outer": "adiabatic"}
    )
    r = np.linspace(0.01, 0.03, 401)
    rise = solved(bed, {"permeability": 1e-8, "conductivity": 0.6}).at({"x": r, "y": 0 * r + 0.2}, "T") - 293
    assert 1.1 * 0.6 * 1008 * np.trapezoid(rise * r, r) == pytest.approx(2000 * 0.01 * 0.2, rel=1e-4)


@pytest.mark.parametrize("at", ["inlet", "outlet", "mean"])
def test_gas_obeys_the_isothermal_square_law(at):
    bed = case(BLANKET, walls__left="symmetry", bed__heat_source=None, fluid__pressure_at=at)
    solution = solved(bed, {"permeability": 5e-13, "conductivity": 1.0}, 0.5)
    drop = solution.pressure_drop
    outlet = 120e3 - drop * {"inlet": 1, "outlet": 0, "mean": 0.5}[at]
    middle = outlet + solution.at({"y": np.array([0.005])}, "p")[0]
    squares = 2 * 120e3 * 0.4646e-6 * 700**0.66 * 0.05 * 0.01 / 5e-13
    assert [(outlet + drop) ** 2 - outlet**2, middle**2 - outlet**2] == pytest.approx([squares, squares / 2])


def test_large_drop_needs_to_know_where_the_pressure_is():
    with pytest.raises(InputError, match="pressure_at"):
        solved(case(BLANKET), {"permeability": 5e-13, "conductivity": 1.0}, 0.5)


def test_command_writes_the_solution_and_samples(tmp_path):
    folder = write(tmp_path / "bed", case(BLANKET), PUBLISHED)
    command = ["simulate", "bed", str(folder), "--permeability", "1.01e-9 m^2"]
    missing = CliRunner().invoke(main, command)
    assert missing.exit_code == 2 and "parameters.conductivity" in missing.output
    assert (
        CliRunner().invoke(main, [*command, "--conductivity", "0.76 W/m/K", "--samples", "50"]).exit_code == 0
    )
    assert json.loads((folder / "forward/summary.json").read_text())["pressure_drop"] == pytest.approx(
        22.305, 2e-4
    )
    assert len(pd.read_csv(folder / "forward/samples.csv").dropna()) == 50
