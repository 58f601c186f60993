"""The thermodynamics-informed network of Masclans et al. (2023), and the plain network beside it.

Inputs are the scaled features, with ``y`` first. Outputs are the scaled ``(rho, T)``.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.case import ModelSettings, PaperSection
from pinnbeds.channel.models.features import Scaling, training_points
from pinnbeds.channel.models.fields import Arrays, Estimator, Learnt, density
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.weights import restore, saved
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.channel import Plane
from pinnbeds.physics import realgas
from pinnbeds.physics.realgas.peng_robinson import covolume
from pinnbeds.progress import Counted, Progress
from pinnbeds.training.backend import dde, precision, tf
from pinnbeds.training.epochs import EpochAdam
from pinnbeds.training.penalty import PenaltyMethod

EPOCH = 128 * 128
"""The paper's plane. A larger data set gives each epoch another draw of this many points."""


def equation_of_state_residual(settings: ModelSettings, rho: Any, T: Any) -> Any:
    """Eq. 15, before squaring."""
    fluid, pressure = settings.fluid.substance, settings.fluid.pressure
    # An untrained network can leave the equation's domain, where a NaN would end the training.
    rho = tf.clip_by_value(rho, 1e-3 / covolume(fluid), 0.95 / covolume(fluid))
    T = tf.maximum(T, 0.1 * settings.channel.cold_wall)
    return 1 - realgas.pressure(fluid, rho, T) / pressure


def wall_transform(walls: np.ndarray, exponent: float, inputs: Any, outputs: Any) -> Any:
    """Eqs. 19, 20 and 22. ``walls`` holds the cold and the hot wall's outputs."""
    y = inputs[:, :1]
    extension = (1 - y) * walls[0] + y * walls[1]
    distance = (4 * y * (1 - y)) ** exponent
    return (1 - distance) * extension + distance * outputs


def localised_weight(y: Any, steepness: float, margin: float) -> Any:
    """Eq. 25, whose printed form lacks ``y``."""
    return tf.sigmoid(steepness * (y - margin)) - tf.sigmoid(steepness * (y - 1 + margin))


class StatePoints(dde.data.DataSet):
    """Supervised points whose "PDE" is the equation of state. The losses are those of Eq. 16."""

    def __init__(
        self, settings: ModelSettings, scaling: Scaling, inputs: np.ndarray, targets: np.ndarray
    ) -> None:
        super().__init__(inputs, targets, inputs[:EPOCH], targets[:EPOCH])
        self.settings, self.scaling, self.paper = settings, scaling, ingredients(settings)
        self.physics_weight = tf.Variable(self.paper.physics_weight, trainable=False, dtype=tf.float32)

    def losses(
        self, targets: Any, outputs: Any, loss_fn: Any, inputs: Any, model: Any, aux: Any = None
    ) -> list[Any]:
        data = 2 * loss_fn(targets, outputs)  # Eq. 14 sums the two fields' means
        if not self.paper.equation_of_state:
            return [data, tf.zeros(())]
        state = self.scaling.physical(outputs)
        squares = equation_of_state_residual(self.settings, state[:, 0], state[:, 1]) ** 2
        if self.paper.localised_weighting:  # Eq. 23
            squares *= localised_weight(
                inputs[:, 0], self.paper.weighting_steepness, self.paper.weighting_margin
            )
        return [data, self.physics_weight * tf.reduce_mean(squares)]


def ingredients(settings: ModelSettings) -> PaperSection:
    """The plain network is the TINN without its physics."""
    if settings.model.kind == "network":
        return settings.paper.model_copy(update={"equation_of_state": False, "wall_transform": False})
    return settings.paper


def network(settings: ModelSettings, scaling: Scaling, rng: np.random.Generator) -> dde.nn.FNN:
    paper = ingredients(settings)
    net = dde.nn.FNN([scaling.features, *[paper.width] * paper.layers, 2], "relu", "zeros")
    if paper.wall_transform:
        T = np.array([settings.channel.cold_wall, settings.channel.hot_wall])
        walls = scaling.scaled(np.c_[density(settings, T), T]).astype(np.float32)
        net.apply_output_transform(partial(wall_transform, walls, paper.wall_exponent))
    net(np.zeros((1, scaling.features), np.float32))
    for layer in net.denses:  # He's normal initialisation, drawn here so that no global seed is needed
        layer.kernel.assign(rng.normal(0, np.sqrt(2 / layer.kernel.shape[0]), layer.kernel.shape))
    return net


@precision("float32")
def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    paper, rng = ingredients(settings), np.random.default_rng(seed)
    scaling, inputs, targets = training_points(planes, settings.channel.height)
    order = rng.permutation(len(inputs))
    data = StatePoints(settings, scaling, inputs[order], targets[order])
    net = network(settings, scaling, rng)
    adam = EpochAdam(dde.Model(data, net), paper.learning_rate)
    batch = min(paper.batch, len(inputs), EPOCH)
    rows: list[dict[str, float]] = []
    staged = paper.equation_of_state and paper.penalty_method
    expected = paper.stages * (paper.patience + 3) if staged else paper.epochs

    def epoch(weight: float) -> float:
        drawn = rng.choice(len(inputs), (min(len(inputs), EPOCH) // batch, batch), replace=False)
        adam.epoch(inputs[drawn], targets[drawn])
        fit, physics = map(float, adam.losses(*data.test()))
        rows.append({"step": (len(rows) + 1) * len(drawn), "loss": fit + physics, "data": fit})
        if paper.equation_of_state:
            rows[-1] |= {"equation_of_state": physics / weight, "physics_weight": weight}
        progress(Counted(f"epoch {len(rows)}: data loss {fit:.2e}", len(rows), max(expected, len(rows))))
        return fit + physics

    def stage(weight: float) -> bool:
        """Train until the loss stalls (section 4.2). The paper runs every stage, so none is the last."""
        data.physics_weight.assign(weight)
        # A heavy weight narrows the valley of the loss. Steps that stay as long bounce between its sides.
        adam.learning_rate = paper.learning_rate / max(weight, 1) ** paper.rate_decay
        best, stalled = np.inf, 0
        while stalled < paper.patience:
            loss = epoch(weight)
            best, stalled = (loss, 0) if loss < (1 - paper.tolerance) * best else (best, stalled + 1)
        return False

    if staged:
        PenaltyMethod(paper.physics_weight, paper.amplification, paper.stages).run(stage)
    else:
        for _ in range(paper.epochs):
            epoch(paper.physics_weight)
    adam.finish()
    reasons = [] if np.isfinite(rows[-1]["loss"]) else ["the training diverged: lower paper.learning_rate"]
    return Learnt(prefixed("scaling", scaling.arrays) | saved(net), pd.DataFrame(rows), reasons=reasons)


@precision("float32")
def load(settings: ModelSettings, profile: Profile, arrays: Arrays) -> Estimator:
    scaling = Scaling(**under("scaling", arrays))
    net = restore(network(settings, scaling, np.random.default_rng(0)), arrays)
    traced = tf.function(net, input_signature=[tf.TensorSpec((None, scaling.features))], autograph=False)
    return partial(scaling.estimate, height=profile.height, regress=lambda inputs: traced(inputs).numpy())
