"""Errors and the verdict on simulated rigs whose instruments err. ``rigs/*/expected.json`` is the truth."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from bed_cases import ROOT, TUBE, case, thermocouples, write
from bed_errors import trial
from click.testing import CliRunner

from pinnbeds.cli import main

RIGS = Path(__file__).parent / "rigs"
HEAT = {"conductivity": 0.9, "wall_coefficient": 110.0}


def covers(summary, truth):
    found = summary["parameters"]
    return all(abs(found[name]["value"] - true) < 3 * found[name]["std"] for name, true in truth.items())


@pytest.mark.parametrize(
    "rig",
    ["flow_3_percent_off", "inlet_1K_off", "wall_2K_off", "warm_rim_inlet", "gauge_zero", "repeated_scans"],
)
def test_ordinary_errors_are_verified_and_covered(invert, rig):
    summary = invert(RIGS / rig).summary
    assert summary["reasons"] == [] and covers(
        summary, json.loads((RIGS / rig / "expected.json").read_text())
    )
    for entry in summary["parameters"].values():
        assert np.linalg.norm(list(entry["budget"].values())) == pytest.approx(entry["std"], rel=1e-3)
        assert entry["std"] < 0.25 * entry["value"]


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        ("jacket_10K_off", ["walls.outer.ambient seems to be 9.", "K lower"]),
        ("tube_as_slab", ["those of a tube, and not of a slab"]),
        ("no_inertia", ["inertia", "forchheimer"]),
        ("held_out_miss", ["held-out condition u2.0", "82%", "forchheimer, at about 6.6e+03"]),
        ("bypass", ["cannot fit the temperatures", "bypasses"]),
        ("absurd_permeability", ["no packed bed"]),
        ("nearly_stagnant", ["stagnant bed, remove [inlet]"]),
    ],
)
def test_refusal_names_its_cause_first(invert, rig, words):
    summary = invert(RIGS / rig).summary
    assert not summary["converged"] and all(word in summary["reasons"][0] for word in words)


def test_remedies_are_verified(invert):
    assert invert(RIGS / "no_inertia", parameters__forchheimer="0 1/m").summary["converged"]
    summary = invert(RIGS / "nearly_stagnant", inlet__velocity="0 m/s").summary
    assert summary["converged"] and covers(summary, {"conductivity": 0.8, "conductivity_slope": 5e-4})


def test_one_reading_more_or_fewer_gives_the_same_verdict(invert, tmp_path):
    fewer = Path(shutil.copytree(RIGS / "hundred_readings", tmp_path / "fewer"))
    (fewer / "tc.csv").write_text("\n".join((fewer / "tc.csv").read_text().splitlines()[:-1]))
    for folder in (RIGS / "hundred_readings", fewer):
        assert "beyond the stated accuracy" in invert(folder).summary["reasons"][0]
    widened = invert(fewer, data__accuracy=None).summary
    assert widened["converged"] and any("apparent values" in note for note in widened["notes"])


def test_flow_meters_error_passes_into_darcys_permeability(invert, tmp_path):
    bed = case(
        TUBE, walls__outer="adiabatic", parameters__forchheimer="0 1/m", inlet__velocity="0.6 m/s +- 3 %"
    )
    folder = write(
        tmp_path / "bed", bed.overridden({"data.pressure_drop": "500 Pa +- 1 %"}), ["permeability"]
    )
    found = invert(folder).summary["parameters"]["permeability"]
    shares = {
        source: error / found["value"] for source, error in found["budget"].items() if source != "numerical"
    }
    assert shares == pytest.approx({"inlet.velocity": 0.03, "scatter of pressure_drop": 0.01}, rel=0.01)


def test_gauge_zero_is_found(invert):
    assert invert(RIGS / "gauge_zero").summary["gauge_zero"] == pytest.approx(30, abs=5)


def test_wall_that_hardly_resists_gets_a_lower_limit(invert, tmp_path):
    summary = invert(
        write(tmp_path / "bed", case(TUBE), HEAT, thermocouples(0.3, 0, coefficient=1e5))
    ).summary
    wall = summary["parameters"]["wall_coefficient"]
    assert wall["value"] is None and 500 < wall["interval"][0] < 1e5 and wall["interval"][1] is None
    assert "wall_coefficient is at least" in summary["reasons"][0] and covers(summary, {"conductivity": 0.9})


def test_blanket_is_verified_and_told_of_its_wall_resistance(invert):
    summary = invert(ROOT / "cases/blanket_u005_T700").summary
    assert summary["converged"] and summary["parameters"]["conductivity"]["value"] == pytest.approx(
        0.719, abs=5e-4
    )
    wanted = {name: rival for name, rival in summary["rivals"].items() if rival["wanted"]}
    assert wanted.keys() == {"wall_resistance", "conductivity_slope"}
    assert 1 / wanted["wall_resistance"]["value"] == pytest.approx(5700, rel=0.15)


def test_check_shows_what_is_assumed():
    shown = " ".join(CliRunner().invoke(main, ["check", str(RIGS / "tube_as_slab")]).output.split())
    for accuracy in (
        "inlet.velocity 2 %",
        "walls.right.ambient 1 K",
        "T 0.5 K",
        "position 0.5 mm",
        "gauge zero",
    ):
        assert accuracy in shown


def test_random_rigs_are_covered(tmp_path):
    outcomes = [trial(tmp_path, seed, stated=seed % 4 > 1) for seed in range(12)]
    scores = np.concatenate([outcome.scores for outcome in outcomes])
    assert all(outcome.verified for outcome in outcomes) and 0.5 < np.sqrt(np.mean(scores**2)) < 1.4


@pytest.mark.parametrize("mistake", ["inlet", "sensor", "shape"])
def test_gross_mistake_is_named(tmp_path, mistake):
    outcome = trial(tmp_path, 2, mistake=mistake)
    assert not outcome.verified and outcome.names(mistake)


@pytest.mark.parametrize("accuracy", [None, "8 %"])
def test_scattered_drops_are_not_biased_by_their_gauge(invert, tmp_path, accuracy):
    speeds = np.geomspace(0.05, 1, 40)
    drops = 1.9e-5 / 5e-9 * 0.2 * speeds * np.random.default_rng(0).normal(1, 0.08, 40)
    rows = [
        {"inlet": {"velocity": f"{u} m/s"}, "data": {"pressure_drop": f"{p} Pa"}}
        for u, p in zip(speeds, drops, strict=True)
    ]
    bed = case(
        TUBE,
        walls__outer="adiabatic",
        parameters__forchheimer="0 1/m",
        conditions=rows,
        data__accuracy__pressure_drop=accuracy,
    )
    summary = invert(write(tmp_path / "bed", bed, ["permeability"])).summary
    assert summary["converged"] and summary["parameters"]["permeability"]["value"] == pytest.approx(
        5e-9, rel=0.05
    )


def test_wall_that_is_not_held_wants_a_resistance(invert, tmp_path):
    folder = write(
        tmp_path / "bed", case(TUBE, walls__outer="373 K"), ["conductivity"], thermocouples(0.3, 1)
    )
    assert "list wall_resistance under [unknowns]" in invert(folder).summary["reasons"][0]


def test_sensors_may_be_stated_as_exact(recovers, tmp_path):
    exact = case(TUBE, data__accuracy={"T": "0 K", "position": "0 mm"})
    recovers(write(tmp_path / "bed", exact, HEAT, thermocouples(0.0, 0)), HEAT, 0.01)


@pytest.mark.parametrize("rig", ["p_rgh", "fluent_axial", "openfoam_axis_y"])
def test_simulation_may_lack_inertia_and_its_error_allows_for_both(invert, rig):
    summary = invert(RIGS / rig).summary
    found = summary["parameters"]["permeability"]
    assert summary["converged"] and next(iter(found["budget"])) == "inertia left out"
    assert abs(summary["rivals"]["forchheimer"]["shifts"]["permeability"]) < 2.01 * found["std"]
