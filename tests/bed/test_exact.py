"""Network and finite elements share one declaration, so solutions in closed form must guard it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bed_cases import ROOT, quantities, solved, write
from exact_beds import BEDS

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
