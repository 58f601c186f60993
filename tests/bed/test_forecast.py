"""Forecasts against pore-scale runs, closed forms, sampling and the energy balance."""

import json
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from forecast_accuracy import BEDS, against_pores, against_sampling, covered

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.cli import main
from pinnbeds.errors import InputError, UntrustedError

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/format_1"
FLUX, CAPACITY = 0.6 * 1.09, 1007
"""Of the heated tube's air."""
SOLID = {"solid.density": "2500 kg/m^3", "solid.heat_capacity": "800 J/(kg K)", "bed.porosity": 0.4}
TRANSIENT = SOLID | {"initial.temperature": "20 degC", "initial.duration": "10 min"}


@pytest.fixture(scope="module")
def tube(tmp_path_factory):
    return pinnbeds.run(ROOT / "cases/heated_tube", tmp_path_factory.mktemp("tube"), report=False)


@pytest.fixture(scope="module")
def blanket(tmp_path_factory):
    return pinnbeds.run(ROOT / "cases/blanket_u005_T700", tmp_path_factory.mktemp("blanket"), report=False)


@pytest.fixture(scope="module")
def transfer(tmp_path_factory):
    """From the four corners of its 20 conditions."""
    corners = {"conditions": [{"case": "../blanket_u0[02]5_T[39]00"}]}
    out = tmp_path_factory.mktemp("transfer")
    return pinnbeds.run(ROOT / "cases/blanket_transfer", out, overrides=corners, report=False)


def figures(fit, changes=None, key="value"):
    return {name: entry[key] for name, entry in pinnbeds.forecast(fit, changes).summary["forecast"].items()}


def test_pore_scale_runs_of_other_beds_are_covered(transfer, blanket):
    material, paper = against_pores(transfer), against_pores(blanket, BEDS[14:])
    assert covered(material).mean() >= 0.9 and covered(paper).mean() >= 0.9
    assert material["T miss"].abs().median() < 1.5
    assert material["p miss"].abs().median() < 5  # the drops' known bias: see docs/forecast.md
    for error in ("T error", "p error"):
        assert paper[error].median() > material[error][14:].median()


def test_errors_are_those_of_sampling(tube):
    ratios = against_sampling(tube, {"bed.length": "150 mm"}, 12)
    assert ratios == pytest.approx(dict.fromkeys(ratios, 1), rel=0.1)


def test_a_bed_uniform_across_follows_its_closed_form(tube):
    changes = {"bed.dimensions": 1, "parameters.conductivity": "1e-3 W/(m K)", "bed.length": "100 mm"}
    result, h = pinnbeds.forecast(tube, changes).summary["forecast"], tube.parameters["wall_coefficient"]
    units = 2 * h["value"] * 0.1 / (0.025 * FLUX * CAPACITY)
    outlet, lag = result["outlet_temperature"], 80 * math.exp(-units)
    assert outlet["value"] == pytest.approx(373.15 - lag, abs=0.01)
    assert outlet["budget"]["fitted parameters"] == pytest.approx(
        lag * units * h["std"] / h["value"], rel=0.02
    )


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"inlet.temperature": "300 K", "inlet.velocity": "0.3 m/s", "walls.right": "500 K"},
        {"bed.inlet_section": None, "bed.outlet_section": None, "parameters.wall_resistance": "0 m^2 K/W"},
        {"bed.shape": "annulus", "bed.inner_radius": "2 mm", "bed.outer_radius": "12 mm"}
        | {"walls.inner": "3 W", "walls.outer": {"ambient": "500 K", "coefficient": "900 W/(m^2 K)"}},
        {"parameters.exchange_coefficient": "1e6 W/(m^3 K)", "parameters.dispersion": 2},
        {"walls.left": "adiabatic"},
    ],
)
def test_energy_is_conserved(transfer, changes):
    result = pinnbeds.forecast(transfer, {"inlet.temperature": "700 K"} | changes, untrusted=True)
    found = {name: entry["value"] for name, entry in result.summary["forecast"].items()}
    inlet = float(result.summary["case"]["inlet"]["temperature"].split()[0])
    velocity = float(result.summary["case"]["inlet"]["velocity"].split()[0])
    area = math.pi * (0.012**2 - 0.002**2) if "bed.shape" in changes else 0.0125
    source = 6.85e6 * (1 - 0.4151) * area * 0.01
    carried = 0.12e6 / (2077 * inlet) * velocity * area * 5190 * (found["outlet_temperature"] - inlet)
    assert found["wall_heat"] + found["end_heat"] + carried == pytest.approx(source, rel=3e-3)
    assert found.get("inner_wall_heat", -3) == pytest.approx(-3)


def test_a_stagnant_slab_sheds_half_of_its_heat_by_each_wall(blanket):
    found = figures(blanket, {"inlet": None, "walls.right": "635 K", "bed.depth": "20 mm"})
    source, k = 6.85e6 * (1 - 0.4151), blanket.parameters["conductivity"]["value"]
    assert found["left_wall_heat"] == pytest.approx(source * 0.0125 * 0.01 * 0.02 / 2)
    assert found["max_temperature"] == pytest.approx(635 + source * 0.0125**2 / (8 * k))
    assert found["pressure_drop"] is None


@pytest.mark.parametrize("changes", [{"bed.dimensions": 1}, {"walls.outer": "100 degC"}])
def test_a_transient_stores_what_its_wall_and_flow_bring(tube, changes):
    changes = changes | TRANSIENT | {"inlet.temperature": "50 degC"}
    result = pinnbeds.forecast(tube, changes | {"parameters.wall_resistance": "0.01 m^2 K/W"})
    fields = result.fields
    gained = (
        FLUX * math.pi * 0.025**2 * CAPACITY * (323.15 - fields["outlet_temperature"]) - fields["wall_heat"]
    )
    stored = result.summary["forecast"]["stored_energy"]
    assert stored["value"] == pytest.approx(float(gained.integrate("t")), rel=0.01)
    assert 0.002 < stored["std"] / stored["value"] < 0.1
    assert result.plot("histories")


def test_errors_widen_outside_the_fit_and_the_result_says_how_far(tube):
    shares = []
    for velocity in (0.6, 0.75, 1.2):
        summary = pinnbeds.forecast(tube, {"inlet.velocity": f"{velocity} m/s"}).summary
        shares.append(
            abs(summary["forecast"]["wall_heat"]["std"] / summary["forecast"]["wall_heat"]["value"])
        )
        assert bool(summary["outside"]) == (velocity > 0.6)
    assert 4 * shares[0] < 2 * shares[1] < shares[2]
    assert "the Reynolds number is 2 times the highest" in summary["notes"][0]
    with pytest.warns(UntrustedWarning, match="too far outside"):
        assert not pinnbeds.forecast(tube, {"inlet.velocity": "10 m/s"}).converged


def test_a_bed_of_a_pebble_or_two_is_not_trusted(tube):
    with pytest.warns(UntrustedWarning, match="hardly larger than its pebbles"):
        pinnbeds.forecast(tube, {"bed.radius": "2.5 mm"})


def test_a_held_wall_that_is_hottest_has_its_stated_error(tube):
    hottest = pinnbeds.forecast(tube, {"walls.outer": "120 degC +- 2 K"}).summary["forecast"][
        "max_temperature"
    ]
    assert (hottest["value"], hottest["std"]) == pytest.approx((393.15, 2), abs=0.3)


def test_other_pebbles_change_the_permeability(blanket):
    cold = {"bed.heat_source": None, "walls.left": "adiabatic"}
    own, larger = (pinnbeds.forecast(blanket, cold | {"bed.pebble_diameter": d}) for d in ("1 mm", "2 mm"))
    before, after = (result.summary["forecast"]["pressure_drop"] for result in (own, larger))
    assert after["value"] == pytest.approx(before["value"] / 4, rel=1e-3)
    assert after["std"] > 0.2 * after["value"]


def test_a_law_that_the_user_adds_is_not_counted_twice(blanket):
    drops = [figures(blanket, changes)["pressure_drop"] for changes in ({}, {"parameters.wall_drag": 1})]
    assert drops[1] == pytest.approx(drops[0], rel=0.003)


@pytest.mark.parametrize("name", ["tube", "validation", "crop", "joint", "sweep/blanket_u025_T500"])
def test_results_of_release_0_1_0(name):
    fit = pinnbeds.load(STORED / name)
    hottest = pinnbeds.forecast(fit, condition=[*fit.summary["conditions"]][-1]).summary["forecast"][
        "max_temperature"
    ]
    assert 0 < hottest["std"] < 0.04 * hottest["value"]
    if name != "crop":
        assert hottest["value"] == pytest.approx(fit.verification["max_temperature"]["model"], abs=0.2)


def test_an_old_rig_gains_its_flow_meters_error(tube):
    old, new = (figures(fit, key="std")["pressure_drop"] for fit in (STORED / "tube", tube))
    assert old == pytest.approx(new, rel=0.2)


def test_no_confident_number_rests_on_an_untrusted_or_missing_parameter(tube):
    def without(name):
        entries = tube.parameters | {name: tube.parameters[name] | {"value": None, "std": None}}
        return replace(
            tube, summary=tube.summary | {"parameters": entries, "converged": False, "reasons": ["x"]}
        )

    with pytest.raises(UntrustedError, match="--untrusted"):
        pinnbeds.forecast(without("permeability"))
    with pytest.warns(UntrustedWarning):
        result = pinnbeds.forecast(without("permeability"), untrusted=True)
    assert not result.converged and result.summary["forecast"]["pressure_drop"]["value"] is None
    with pytest.raises(UntrustedError, match="left conductivity undetermined"):
        pinnbeds.forecast(without("conductivity"), untrusted=True)
    with pytest.raises(InputError, match=r"wall_coefficient: missing.*never had it"):
        pinnbeds.forecast(STORED / "validation", {"walls.left": {"ambient": "600 K"}})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bed.radios": "3 mm"}, "did you mean 'radius'"),
        ({"bed.radius": []}, "empty"),
        ({"bed.radius": ["9 mm"] * 15, "bed.length": ["9 mm"] * 15}, "past the limit"),
        ({"bed.porosity": None}, "cannot be removed"),
        ({"data.file": "other.csv"}, "belongs to the fit"),
        ({"parameters.reference_temperature": "400 K"}, "belongs to the fit"),
        ({"condition": "7"}, "was not fitted"),
        (SOLID | {"initial.temperature": "20 degC"}, "initial.duration"),
    ],
)
def test_bad_changes(tube, changes, message):
    with pytest.raises(InputError, match=message):
        pinnbeds.forecast(tube, changes)


def test_the_command_charts_lists_and_never_replaces_a_fit(tube, tmp_path):
    def command(*words):
        return CliRunner().invoke(main, ["forecast", *map(str, words)])

    lists = (
        "--set",
        "bed.radius=20, 25 mm",
        "--set",
        'inlet.mass_flux=["0.654 kg/(m^2 s)", "0.8 kg/(m^2 s)"]',
    )
    assert command(tube.folder, *lists, "--out", tmp_path).exit_code == 0
    table = pinnbeds.load(tmp_path).tables["forecast"]
    assert list(table["outside"] == "no") == [False, False, True, False]
    assert table["pressure_drop (Pa)"][2] == pytest.approx(795.1, rel=0.002)
    assert (tmp_path / "design_chart.png").exists()
    assert command(tube.folder, "--out", tube.folder).exit_code == 2
    assert command(tmp_path).exit_code == 2
    assert pinnbeds.load(tube.folder).parameters == tube.parameters


def test_it_needs_no_tensorflow(tmp_path):
    code = (
        f"import sys, pinnbeds; fit = {str(STORED / 'tube')!r}; pinnbeds.plan(fit); "
        f"pinnbeds.forecast(fit, out={str(tmp_path)!r}); assert 'tensorflow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    drop = json.loads((tmp_path / "summary.json").read_text())["forecast"]["pressure_drop"]
    assert drop["unit"] == "Pa" and np.isclose(drop["value"], 795.1, rtol=0.002) and drop["std"] > 0
    assert (tmp_path / "fields.png").exists()
