import numpy as np
import pytest
import synthetic_channel as synthetic
from sklearn.ensemble import RandomForestRegressor
from synthetic_channel import HEIGHT

import pinnbeds
from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models import forest, paper
from pinnbeds.channel.models import kinds as models
from pinnbeds.channel.models.features import training_points
from pinnbeds.channel.models.fields import VelocityField, density
from pinnbeds.channel.models.metrics import Truth
from pinnbeds.training.backend import dde, precision
from pinnbeds.training.epochs import EpochAdam

SMALL = {"layers": 3, "learning_rate": 2e-3, "stages": 8, "amplification": 2.5, "patience": 4, "epochs": 40}


def settings(kind="tinn", **changes):
    return ModelSettings.model_validate(
        synthetic.DOCUMENT | {"model": {"kind": kind}, "paper": SMALL | changes}
    )


def test_the_residual_vanishes_on_the_isobar_and_stays_finite_off_it():
    T = np.linspace(95, 189, 9)
    assert paper.equation_of_state_residual(settings(), density(settings(), T), T).numpy() == pytest.approx(
        0, abs=1e-9
    )
    wild = paper.equation_of_state_residual(settings(), np.array([-5.0, 0, 5e3]), np.array([-9.0, 0, 1e3]))
    assert np.isfinite(wild).all()


def test_the_physics_weight_is_off_at_the_walls_and_on_in_the_core():
    weight = paper.localised_weight(np.array([0, 0.05, 0.5, 0.95, 1]), 200, 0.05)
    assert weight.numpy() == pytest.approx([0, 0.5, 1, 0.5, 0], abs=1e-4)


@precision("float32")
def test_a_compiled_epoch_equals_deepxdes_own_steps():
    scaling, inputs, targets = training_points([synthetic.plane(0)], HEIGHT)
    inputs, targets = inputs[::12].reshape(8, 16, 5), targets[::12].reshape(8, 16, 2)
    data = paper.StatePoints(settings(), scaling, inputs[0], targets[0])
    ours, stock = (
        dde.Model(data, paper.network(settings(), scaling, np.random.default_rng(0))) for _ in "ab"
    )
    adam = EpochAdam(ours, 1e-3)
    adam.epoch(inputs, targets)
    adam.finish()
    stock.compile("adam", lr=1e-3, verbose=0)
    for batch in zip(inputs, targets, strict=True):
        stock.train_step(*batch, None)
    for mine, theirs in zip(ours.net.get_weights(), stock.net.get_weights(), strict=True):
        assert mine == pytest.approx(theirs, abs=2e-5)


def test_the_tinn_keeps_the_walls_and_the_pressure_better_than_the_plain_network():
    truth = Truth(settings(), [synthetic.plane(9)])
    walls = VelocityField(np.arange(4.0), np.array([0, HEIGHT]), np.zeros((3, 2, 4)))
    found = {}
    for kind in ("tinn", "network"):
        trained = models.train(settings(kind), [synthetic.plane(0)], 0, lambda message: None)
        model = models.ChannelModel(settings(kind), trained.arrays)
        scores = truth.scores([model.estimate(VelocityField.of(truth.planes[0]))])
        wall_error = np.abs(model.estimate(walls).T - [[synthetic.COLD], [synthetic.HOT]]).max()
        found[kind] = scores["P_mape"], wall_error, trained.history
        assert scores["T_r2"] > 0.9
    assert found["tinn"][0] < 0.7 * found["network"][0]
    assert found["tinn"][1] < 1e-4 < found["network"][1]
    assert found["tinn"][2]["physics_weight"].unique() == pytest.approx(1e-3 * 2.5 ** np.arange(8))
    assert len(found["network"][2]) == 40


def test_the_rate_falls_once_the_physics_outweighs_the_data(monkeypatch):
    rates = []
    monkeypatch.setattr(EpochAdam, "epoch", lambda adam, *_: rates.append(adam.learning_rate))
    models.train(settings(stages=4, physics_weight=0.25, amplification=4), [synthetic.plane(0)], 0, print)
    assert list(dict.fromkeys(rates)) == pytest.approx([2e-3, 1e-3, 5e-4])


def test_its_deepxde_model_gives_the_stored_field(case, tmp_path):
    overrides = {"model.kind": "tinn", "data.test": [], "paper": SMALL | {"stages": 1, "patience": 1}}
    result = pinnbeds.run(case, tmp_path, overrides=overrides, report=False)
    live = result.problem.to_deepxde(result)
    state = live.data.scaling.physical(live.predict(live.data.train_x))
    assert state[:, 1] == pytest.approx(result.fields["T"].values.ravel(), abs=1e-3)


def test_the_stored_forest_predicts_as_scikit_learn_does():
    _, inputs, targets = training_points([synthetic.plane(0)], HEIGHT)
    grown = RandomForestRegressor(5, max_features=2, random_state=0).fit(inputs[::2], targets[::2])
    assert forest.regress(forest.flattened(grown), inputs) == pytest.approx(grown.predict(inputs), abs=1e-6)
