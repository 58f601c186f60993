"""Results stored by release 0.1.0, from 200 points of cases/validation. Never remake them."""

from pathlib import Path

import pandas as pd
import pytest
from bed_cases import ROOT

import pinnbeds


def test_format_1_opens_and_predicts():
    result = pinnbeds.load(Path(__file__).parent / "format_1")
    assert result.parameters["conductivity"]["value"] == pytest.approx(0.35, rel=1e-3)
    unseen = pd.read_csv(ROOT / "cases/validation/samples.csv")[200:400].reset_index(drop=True)
    error = (pinnbeds.predict(result, unseen) - unseen).abs().max()
    assert error["T (K)"] < 0.5 and error["p (Pa)"] < 0.01
    assert all(result.plot(name).axes for name in result.figures)
