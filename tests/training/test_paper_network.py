"""The paper's model of a bed, trained as an ordinary one."""

from pathlib import Path

import pytest

import pinnbeds
from pinnbeds.bed.network import paper


@pytest.mark.filterwarnings("ignore::pinnbeds.api.UntrustedWarning")
def test_a_tenth_of_the_network_finds_the_conductivity_and_passes_no_wrong_permeability(
    monkeypatch, tmp_path
):
    """So small a network does not resolve the flow, on which the permeability rests."""
    monkeypatch.setattr(paper, "_LAYERS", [2, 12, 12, 4])
    case = Path(__file__).parents[2] / "cases/validation"
    result = pinnbeds.run(case, tmp_path, overrides={"training.method": "paper-lm"}, report=False)
    assert result.parameters["conductivity"]["value"] == pytest.approx(0.35, rel=0.05)
    is_right = result.parameters["permeability"]["value"] == pytest.approx(9.95e-10, rel=0.03)
    assert is_right or not result.converged
    assert result.evaluate(0.0, 0.005)["T (K)"][0] == pytest.approx(635, abs=5)
