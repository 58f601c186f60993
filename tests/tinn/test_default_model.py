from dataclasses import replace

import numpy as np
import pytest
import synthetic_channel as synthetic
from synthetic_channel import HEIGHT

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models import kinds as models
from pinnbeds.channel.models.drift import detrended
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.folds import folds
from pinnbeds.channel.models.grid import interpolated, resampled

SETTINGS = ModelSettings.model_validate(synthetic.DOCUMENT)


def test_it_beats_the_mean_profile_and_keeps_the_equation_of_state(trained):
    scores, baseline = trained.summary["scores"], trained.summary["mean_profile_scores"]
    assert trained.summary["converged"]
    assert scores["T_rmse"] < 0.75 * baseline["T_rmse"]
    assert scores["rho_rmse"] < 0.75 * baseline["rho_rmse"]
    assert scores["P_largest_error"] < 1e-9
    assert 0.85 < scores["coverage"] < 0.97


def test_the_report_has_the_papers_figures(trained):
    drawn = {path.stem for path in trained.folder.rglob("*.png")}
    assert {"temperature", "density", "joint_densities", "profiles", "training"} <= drawn
    assert list(trained.tables["scores"]["quantity"])[:2] == ["rho (kg/m^3)", "T (K)"]


def test_the_fields_name_their_plane_without_its_folder(trained):
    assert trained.fields.attrs["plane"] == "t1001.csv"


def test_its_deepxde_model_gives_the_stored_field_and_trains_on(trained):
    live = trained.problem.to_deepxde(trained)
    assert live.predict(live.data.train_x)[0] == pytest.approx(trained.fields["T"].values, abs=1e-3)
    history, _ = live.train(2, display_every=2, verbose=0)
    assert history.loss_train[-1] < history.loss_train[0]


def test_one_plane_on_a_uniform_grid_without_w_is_enough():
    """The rows include the walls, and a block is masked."""
    y = np.linspace(0, HEIGHT, 21)

    def uniform(seed):
        p = synthetic.plane(seed, nx=101)
        u, v, T = interpolated(np.array([p.u, p.v, p.T]), (p.y, p.x), (y, p.x))
        u[[0, -1]], v[[0, -1]], T[0], T[-1] = 0, 0, synthetic.COLD, synthetic.HOT
        return replace(p, y=y, u=u, v=v, T=T, w=None, rho=None)

    train, test = uniform(1), uniform(2)
    train.T[5:9, 30:45] = np.nan
    model = models.ChannelModel(SETTINGS, models.train(SETTINGS, [train], 0, print).arrays)
    estimate = model.estimate(VelocityField.of(test))
    assert np.std(estimate.T - test.T) < 0.85 * np.std(test.T - model.profile.at(y)[0][3])
    assert (estimate.T[0] == synthetic.COLD).all() and (estimate.T[-1] == synthetic.HOT).all()
    assert not estimate.std[[0, -1]].any()


def test_resampling_keeps_a_linear_field_and_bridges_a_gap():
    fine, coarse = (
        (np.linspace(0, 1, 41), np.linspace(0, 3, 61)),
        (np.linspace(0, 1, 11), np.linspace(0, 3, 16)),
    )
    for source, target in (fine, coarse), (coarse, fine):
        field = source[0][:, None] + source[1]
        values, cover = resampled(field, source, target)
        assert values[4:-4, 4:-4] == pytest.approx((target[0][:, None] + target[1])[4:-4, 4:-4], abs=2e-3)
        assert cover.min() > 0.99
    field = fine[0][:, None] + fine[1]
    whole, field[20, 30] = field[20, 30], np.nan
    values, cover = resampled(field, fine, fine)
    assert values[20, 30] == pytest.approx(whole, abs=2e-3)
    assert cover[20, 30] < 0.1


def drifted(seed, age, speeding):
    plane = synthetic.plane(seed)
    bump = np.sin(np.pi * plane.y / HEIGHT)[:, None]
    return replace(plane, T=plane.T + 6 * age * bump, u=plane.u + speeding * age * bump**4)


@pytest.mark.parametrize("speeding, expected", [(0.0, 0.0), (0.8, 3.0)])
def test_drift_is_continued_only_as_far_as_the_velocity_shows_it(speeding, expected):
    planes, drift = detrended(
        [drifted(i, age, speeding) for i, age in enumerate(np.linspace(-1, 0, 60))], HEIGHT
    )
    middle = 12
    settled = np.mean([synthetic.plane(i).T[middle] for i in range(60)])
    assert np.mean([plane.T[middle] for plane in planes[:20]]) == pytest.approx(settled, abs=0.7)
    later = [drift.change(VelocityField.of(drifted(100 + i, 0.5, speeding)))[1, middle] for i in range(10)]
    assert np.mean(later) == pytest.approx(expected, abs=0.7)


@pytest.mark.parametrize("count", [1, 3, 9])
def test_few_planes_are_each_judged_once_by_a_member_that_never_saw_them(count):
    planes = [synthetic.plane(i, nx=16, ny=8) for i in range(count)]

    def known(part):
        return {(p.source, *index) for p in part for index in np.argwhere(np.isfinite(p.T)).tolist()}

    parts = folds(planes, HEIGHT)
    assert not any(known(fold.fitted) & known(fold.held) for fold in parts)
    assert sorted(point for fold in parts for point in known(fold.held)) == sorted(known(planes))


def test_many_planes_are_judged_by_whole_later_snapshots():
    planes = [replace(synthetic.plane(i, nx=8, ny=8), time=float(i // 7)) for i in range(140)]
    fold, whole = folds(planes, HEIGHT)
    assert max(p.time for p in fold.fitted) < min(p.time for p in fold.held)
    assert len(fold.fitted) + len(fold.held) == len(whole.fitted) == 140
