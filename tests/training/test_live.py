"""Stored beds as live DeepXDE models."""

from pathlib import Path

import numpy as np
import pytest

import pinnbeds
from pinnbeds.training.backend import dde

STORED = Path(__file__).parents[1] / "stored/format_1"


@pytest.mark.filterwarnings("ignore::pinnbeds.api.UntrustedWarning")
@pytest.mark.parametrize(
    ("name", "options"), [("tube", {}), ("paper", {}), ("joint", {"condition": "blanket_u005_T700"})]
)
def test_it_predicts_the_stored_fields(name, options):
    result = pinnbeds.load(STORED / name)
    model = result.to_deepxde(**options)
    points = np.random.default_rng(0).uniform(0.001, 0.009, (20, 2))
    stored = result.evaluate(*points.T, **options).rename(columns=lambda header: header.split()[0])
    assert isinstance(model, dde.Model) and {"T", "p", "v"} <= set(model.fields)
    assert model.predict(points) == pytest.approx(stored[list(model.fields)].to_numpy(), rel=1e-6, abs=1e-9)


def test_stock_optimisers_move_the_unknowns_back():
    model = pinnbeds.load(STORED / "validation").to_deepxde()
    for variable in model.variables.values():
        variable.assign(1.2)
    model.compile("adam", lr=1e-2, verbose=0)
    model.train(iterations=100, verbose=0)
    assert all(abs(float(variable) - 1) < 0.02 for variable in model.variables.values()), model.variables
