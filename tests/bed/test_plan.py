"""Planned errors against a closed form and against the fit of the planned rig."""

import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from click.testing import CliRunner
from plan_accuracy import EXACT, experiment, tube

import pinnbeds
from pinnbeds.cli import main
from pinnbeds.errors import InputError

ROD = {
    "problem": "packed-bed",
    "bed": {"shape": "annulus", "inner_radius": "5 mm", "outer_radius": "50 mm", "length": "100 mm"},
    "walls": {"inner": "10 W +- 1 %", "outer": "20 degC +- 0"},
    "parameters": {"conductivity": "0.5 W/(m K)"},
    "unknowns": {"conductivity": {}},
    "data": {"accuracy": {"T": "0.4 K", "position": "0 mm"}},
}
STORE = {
    "problem": "packed-bed",
    "bed": {"shape": "tube", "radius": "150 mm", "length": "1.2 m", "porosity": 0.4, "dimensions": 1},
    "fluid": tube()["fluid"],
    "solid": {"density": "2600 kg/m^3", "heat_capacity": "900 J/(kg K)"},
    "inlet": {"mass_flux": "0.3 kg/(m^2 s)", "temperature": "120 degC"},
    "initial": {"temperature": "20 degC", "duration": "2 h"},
    "walls": {"outer": {"ambient": "20 degC"}},
    "parameters": {"conductivity": "0.6 W/(m K)", "exchange_coefficient": "8000 W/(m^3 K)"}
    | {"wall_coefficient": "1.5 W/(m^2 K)"},
    "unknowns": {"exchange_coefficient": {}, "wall_coefficient": {}},
}


@pytest.fixture(scope="module")
def planned():
    return pinnbeds.plan(tube(), 12)


def test_a_rods_budget_in_closed_form():
    sensors = {"sensor": ["a", "b"], "r (mm)": [10, 30]}
    budget = pinnbeds.plan(ROD, overrides={"data.sensors": sensors}).parameters["conductivity"]["budget"]
    rises = 100 / (2 * math.pi * 0.5) * np.log(50 / np.array([10, 30]))
    assert budget["sensor offsets"] == pytest.approx(0.5 * 0.4 / np.linalg.norm(rises), rel=0.01)
    assert budget["walls.inner.power"] == pytest.approx(0.005, rel=0.01)


def test_a_rods_sensors_go_as_near_to_it_as_the_limits_allow():
    limits = {"plan.across": ["8 mm", "44 mm"], "plan.spacing": "4.5 mm"}
    sensors = pinnbeds.plan(ROD, 3, overrides=limits).tables["sensors"]
    assert list(sensors["r (mm)"]) == pytest.approx([8, 12.5, 17], abs=0.25)


def test_the_planned_rig_is_read_back_and_its_fit_has_the_planned_errors(planned):
    fit = experiment(planned.tables["sensors"], np.zeros(40))
    for name, entry in planned.parameters.items():
        assert fit.parameters[name]["value"] == pytest.approx(entry["value"], rel=0.002)
        instruments = [
            error for source, error in fit.parameters[name]["budget"].items() if source in entry["budget"]
        ]
        assert math.hypot(*instruments) == pytest.approx(entry["std"], rel=0.05)


def test_planned_places_beat_grids_and_random_ones(planned):
    places = planned.tables["sensors"][["r (mm)", "z (mm)"]].to_numpy()
    assert min(math.dist(*pair) for pair in combinations(places, 2)) >= 1.25
    assert planned.summary["plan"]["gain"]["the best even grid"] > 0.05
    drawn = np.random.default_rng(0).uniform([0, 10], [23.75, 190], (12, 2))
    own = pd.DataFrame(drawn, columns=["r (mm)", "z (mm)"]).assign(sensor=range(1, 13))
    gains = pinnbeds.plan(tube(), 12, overrides=EXACT | {"data.sensors": own}).summary["plan"]["gain"]
    assert gains["the case's sensors"] > gains["the best even grid"] > 0.15


def test_a_second_flow_is_what_inertia_needs():
    changes = {"unknowns.forchheimer": {}}
    single = pinnbeds.plan(tube(), 6, overrides=changes)
    assert not single.converged and single.parameters["forchheimer"]["std"] is None
    assert any("several flow rates" in reason for reason in single.reasons)
    flows = [{"inlet": {"velocity": f"{velocity} m/s"}} for velocity in (0.3, 0.5)]
    assert pinnbeds.plan(tube(), 6, overrides=changes | {"conditions": flows}).converged


def test_the_further_sensor_gives_the_gain_that_was_promised(tmp_path):
    def fit(radii):
        T = 293.15 + 100 / (2 * math.pi * 0.5) * np.log(50 / np.array(radii))
        return pinnbeds.run(ROD, overrides={"data.file": pd.DataFrame({"r (mm)": radii, "T (K)": T})})

    before, after = fit([35, 40, 45]), fit([10, 35, 40, 45])
    advice = pinnbeds.plan(before, overrides={"plan.across": ["10 mm", "45 mm"]}).summary["plan"]
    assert advice["best"] == "a sensor at r = 10 mm"
    # The plan counts on no sensor to lessen the error that the model's discrepancy gave.
    old, new = (one.parameters["conductivity"]["budget"] for one in (before, after))
    expected = math.hypot(*(new | {"model discrepancy": old["model discrepancy"]}).values())
    assert advice["errors"][advice["best"]]["conductivity"] == pytest.approx(expected, rel=0.02)


def test_a_transient():
    plan = pinnbeds.plan(STORE, 4)
    assert plan.converged and list(plan.tables["sensors"]) == ["sensor", "z (mm)"]
    again = pinnbeds.plan(STORE, overrides={"data.sensors": plan.tables["sensors"]})
    for name, entry in plan.parameters.items():
        assert again.parameters[name]["std"] == pytest.approx(entry["std"], rel=0.02)
    assert plan.plot("sensors")


def test_the_command_writes_a_map_that_the_case_reads(tmp_path):
    case = tube()
    case["data"] |= {"file": "yet to come.csv"}
    (tmp_path / "case.toml").write_text(tomli_w.dumps(case))
    assert CliRunner().invoke(main, ["plan", str(tmp_path), "--sensors", "5"]).exit_code == 0
    assert (tmp_path / "plan/sensors.png").exists()
    again = pinnbeds.plan(tmp_path, overrides={"data.sensors": "plan/sensors.csv"})
    for name, entry in pinnbeds.load(tmp_path / "plan").parameters.items():
        assert again.parameters[name]["std"] == pytest.approx(entry["std"], rel=1e-3)


@pytest.mark.parametrize(
    ("count", "changes", "message"),
    [
        (0, {}, "from 1 to 100"),
        (None, {}, "give a sensor map"),
        (3, {"parameters.conductivity": None}, "needs a guess"),
        (3, {"plan.across": ["0 mm", "40 mm"]}, "within 5 to 50 mm"),
        (3, {"walls.outer": {"column": "Can"}}, "walls.outer: comes from a column"),
        (9, {"plan.spacing": "10 mm"}, "do not fit"),
        (None, {"data.sensors": {"sensor": ["a", "b"], "r (mm)": [20, 70]}}, "bed"),
    ],
)
def test_bad_input(count, changes, message):
    with pytest.raises(InputError, match=message):
        pinnbeds.plan(ROD, count, overrides=changes)


def test_a_fit_of_a_field_needs_a_count():
    fit = Path(__file__).parents[1] / "stored/format_1/validation"
    with pytest.raises(InputError, match="whole field"):
        pinnbeds.plan(fit)
    assert list(pinnbeds.plan(fit, 6).tables["sensors"]) == ["sensor", "x (mm)", "y (mm)"]
