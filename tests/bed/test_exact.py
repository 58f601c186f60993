"""Network and finite elements share one declaration, so solutions in closed form must guard it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bed_cases import ROOT, quantities, solved, write
from exact_beds import BEDS, open_sections

from pinnbeds.bed.elements.solver import solve


def scattered(bed, count=300):
    x, y = np.random.default_rng(0).uniform(0.02, 0.98, (2, count))
    return {"x": bed.span[0] + bed.width * x, "y": bed.length * y}


def miss(exact, solution):
    points = scattered(solution.bed)
    truth = exact.field(*points.values())
    return np.abs(solution.at(points, exact.kind) - truth).max() / np.ptp(truth)


@pytest.mark.parametrize("build", BEDS)
def test_finite_elements_match(build):
    exact = build()
    assert miss(exact, solved(exact.case, exact.truth)) < 1e-3


def test_finite_elements_take_the_profiles_of_unknown_ends():
    exact = BEDS[2]()
    bed = replace(solved(exact.case, exact.truth, 0.5).bed, unknown_ends=("inlet",), hydraulic=True)
    profiles = {"permeability": 1e-8, "inlet_temperature_1": 5.0, "inlet_pressure_1": 0.1}
    solution, axis = solve(bed, exact.truth | profiles, 0.5), {"x": np.zeros(1), "y": np.zeros(1)}
    assert solution.at(axis, "T") == pytest.approx(293 - 5, abs=0.01)
    assert solution.at(axis, "p") == pytest.approx(0.9 * solution.drop, rel=1e-3)


@pytest.mark.parametrize("direction", [1, -1])
def test_finite_elements_conserve_enthalpy_at_the_inlet(direction):
    """Whatever is conducted upstream, all the source's heat leaves with a fluid whose cp is 1000 + T."""
    exact = open_sections()
    bed = replace(
        solved(exact.case, exact.truth, 0.5).bed, inlet_section=0, outlet_section=0, conserving_inlet=True
    )
    fluid = replace(bed.fluid, heat_capacity=lambda T: 1000 + T)
    solution = solve(replace(bed, fluid=fluid, mass_flux=direction * 0.005), exact.truth)
    T = solution.at({"y": np.array([bed.length * (direction > 0)])}, "T")[0]
    assert pytest.approx(0.6 * 2e4 * 0.03, rel=1e-5) == 0.005 * (1000 * (T - 293) + (T**2 - 293**2) / 2)


@pytest.mark.parametrize("build", BEDS)
def test_network_finds_the_parameters(build, tmp_path, recovers):
    exact = build()
    bed = solved(exact.case, exact.truth, 0.5).bed
    x, y = scattered(bed).values()
    column = {"T": "T (K)", "p": "p (Pa)"}[exact.kind]
    table = pd.DataFrame({"r (m)" if bed.radial else "x (m)": x, "y (m)": y, column: exact.field(x, y)})
    base = exact.case.overridden(quantities({name: exact.truth[name] for name in exact.given}))
    unknown = {name: value for name, value in exact.truth.items() if name not in exact.given}
    recovers(write(tmp_path / "bed", base, unknown, table), unknown, 1e-3, data__kind="simulated")


def test_nearby_bed_is_the_one_solved_afresh():
    exact = BEDS[2]()
    base = solved(exact.case, exact.truth, 1.0)
    bed, parameters = (
        replace(base.bed, span=(0, 0.0255), mass_flux=0.67),
        exact.truth | {"conductivity": 0.72},
    )
    points = scattered(base.bed)
    afresh = solve(bed, parameters, 2.0).at(points, "T") - solve(base.bed, exact.truth, 2.0).at(points, "T")
    nearby = base.nearby(bed, parameters).at(points, "T") - base.at(points, "T")
    assert nearby == pytest.approx(afresh, abs=0.01 * np.ptp(afresh))


def test_no_resistance_is_the_held_wall(tmp_path, invert):
    held, stated = (
        invert(ROOT / "cases/validation", **more)
        for more in ({}, {"parameters__wall_resistance": "0 m^2 K/W"})
    )
    assert (
        stated.summary["parameters"]["conductivity"]["value"]
        == held.summary["parameters"]["conductivity"]["value"]
    )
    found = invert(ROOT / "cases/validation", unknowns__wall_resistance={})
    assert found.converged and found.parameters["wall_resistance"]["value"] < 1e-6
    assert found.parameters["conductivity"]["value"] == pytest.approx(0.35, rel=1e-3)
