from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import synthetic_channel as synthetic
from click.testing import CliRunner
from sklearn import metrics as reference

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models import metrics
from pinnbeds.channel.models.fields import Reconstruction, density
from pinnbeds.cli.tinn import compare
from pinnbeds.errors import InputError

SETTINGS = ModelSettings.model_validate(synthetic.DOCUMENT)


def test_the_measures_agree_with_scikit_learn():
    true, predicted = np.random.default_rng(0).uniform(1, 4, (2, 200))
    assert metrics.r2(true, predicted) == pytest.approx(reference.r2_score(true, predicted))
    assert metrics.mape(true, predicted) == pytest.approx(
        100 * reference.mean_absolute_percentage_error(true, predicted)
    )
    assert metrics.nrmse(true, predicted) == pytest.approx(
        reference.root_mean_squared_error(true, predicted) / true.mean()
    )
    true, predicted = true.astype(int), predicted.astype(int)
    assert metrics.mean_dice(true, predicted) == pytest.approx(
        reference.f1_score(true, predicted, average="macro")
    )


def test_the_mean_profile_scores_a_high_r2_and_explains_no_fluctuation():
    plane = synthetic.plane(0)
    T = np.broadcast_to(plane.T.mean(axis=1, keepdims=True), plane.T.shape)
    scores = metrics.Truth(SETTINGS, [plane]).scores([Reconstruction(T, density(SETTINGS, T))])
    assert scores["T_r2"] > 0.95
    assert scores["T_fluctuation_r2"] == pytest.approx(0, abs=1e-9)
    assert scores["T_bulk_error"] == pytest.approx(0, abs=1e-9)


def test_bulk_values_go_by_area_on_a_stretched_grid():
    plane = synthetic.plane(0, ny=200)
    plane = replace(plane, T=100 + 60 * (plane.y[:, None] / synthetic.HEIGHT) ** 2 + 0 * plane.T)
    truth = metrics.Truth(SETTINGS, [plane])
    assert truth.bulk(truth.state["T"]) == pytest.approx([120], abs=0.01)


def test_compare_gives_the_mean_and_deviation_over_seeds(case, tmp_path):
    arguments = [str(case), "--models", "profile,forest:all", "--seeds", "2", "--out", str(tmp_path)]
    shown = CliRunner().invoke(compare, arguments, catch_exceptions=False).stdout
    seeds = pd.read_csv(tmp_path / "seeds.csv").query("model == 'forest:all'")
    summary = pd.read_csv(tmp_path / "comparison.csv").set_index(["model", "score"])
    row = summary.loc["forest:all", "T_rmse"]
    assert (row["planes"], row["seeds"]) == (3, 2)
    assert [row["mean"], row["std"]] == pytest.approx([seeds["T_rmse"].mean(), seeds["T_rmse"].std()])
    assert row["std"] > 0
    assert f"{row['mean']:.3g} +- {row['std']:.2g}" in shown


def test_compare_names_a_misspelt_model_before_it_trains(case):
    with pytest.raises(InputError, match="did you mean 'forest'"):
        CliRunner().invoke(compare, [str(case), "--models", "unet,forrest"], catch_exceptions=False)
