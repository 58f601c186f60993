"""Results that release 0.1.0 stored from simulated data, and what it predicted. Never remake them."""

from pathlib import Path

import pandas as pd
import pytest
from bed_cases import ROOT

import pinnbeds
from pinnbeds.problems import lookup

STORED = Path(__file__).parent / "format_1"
BEDS = {
    "joint": {"condition": "blanket_u025_T500"},
    "paper": {},
    "tube": {},
    "crop": {},
    "sweep/blanket_u005_T700": {},
}


def released(name):
    return pd.read_csv(STORED / "predictions" / f"{name.replace('/', '_')}.csv", index_col="row")


def predicted(name, source, **options):
    """Through the problem, since the two recipes that were cut short did not converge."""
    result = pinnbeds.load(STORED / name)
    assert all(result.plot(figure).axes for figure in result.figures)
    return next(lookup(result.summary["problem"]).predict(result, [source], **options))


@pytest.mark.parametrize("name", BEDS)
def test_a_bed_predicts_as_it_did(name):
    expected = released(name)
    found = predicted(name, expected.iloc[:, :2], **BEDS[name])
    pd.testing.assert_frame_equal(found, expected, check_names=False, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("name", ["unet", "tinn"])
def test_a_channel_predicts_as_it_did(name):
    expected = released(name)[["T (K)", "rho (kg/m^3)"]]
    found = predicted(name, STORED / "frame.csv").loc[expected.index, expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_names=False, rtol=1e-4)


def test_the_validation_case_predicts_unseen_points():
    result = pinnbeds.load(STORED / "validation")
    assert result.parameters["conductivity"]["value"] == pytest.approx(0.35, rel=1e-3)
    unseen = pd.read_csv(ROOT / "cases/validation/samples.csv")[200:400].reset_index(drop=True)
    error = (pinnbeds.predict(result, unseen) - unseen).abs().max()
    assert error["T (K)"] < 0.5 and error["p (Pa)"] < 0.01


def test_a_sweep_lists_the_results_in_its_folders():
    table = pd.read_csv(STORED / "sweep/sweep.csv", index_col="case")
    assert len(table) == 2
    for name, row in table.iterrows():
        found = pinnbeds.load(STORED / "sweep" / name).parameters["conductivity"]
        assert (found["value"], found["std"]) == pytest.approx((row["conductivity"], row["conductivity_std"]))
