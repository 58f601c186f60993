"""A stored network as a compiled ``dde.Model``, whose data is the plane that its result shows."""

from typing import Any

import numpy as np
import xarray as xr

from pinnbeds.channel.models import default, paper
from pinnbeds.channel.models.features import Scaling
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.grid import interpolated
from pinnbeds.channel.models.kinds import ChannelModel
from pinnbeds.channel.models.weights import restore
from pinnbeds.errors import InputError
from pinnbeds.io.arrays import under
from pinnbeds.training.backend import dde, precision, tf

_RATE = 1e-5
"""Small, since the weights are trained already."""


class Ensemble(dde.nn.NN):
    """From each member's inputs, shaped ``(frames, members, rows, columns, channels)``, to T in kelvin."""

    def __init__(self, model: default.DefaultModel, mean: np.ndarray, onto: list[np.ndarray]) -> None:
        """``onto`` holds the matrices that scale T' and move it to a frame's rows and columns."""
        super().__init__()
        self.nets, self.gain = [member.net for member in model.members], float(model.arrays["gain"])
        self.mean, self.rows, self.columns = (tf.constant(a, tf.float32) for a in (mean, *onto))
        self.walls, self.built = model.walls, True

    def call(self, inputs: Any, training: bool = False) -> Any:
        corrected = tf.stack([net(inputs[:, n])[..., 0] for n, net in enumerate(self.nets)], axis=1)
        fluctuation = tf.reduce_mean((1 - self.gain) * inputs[..., -1] + self.gain * corrected, axis=1)
        return tf.clip_by_value(self.mean + self.rows @ fluctuation @ self.columns, *self.walls)


class KnownPoints(dde.data.DataSet):
    """Targets are NaN where the plane has a gap."""

    def losses(
        self, targets: Any, outputs: Any, loss_fn: Any, inputs: Any, model: Any, aux: Any = None
    ) -> Any:
        known = tf.math.is_finite(targets)
        return loss_fn(targets[known], outputs[known])


@precision("float32")
def live_model(model: ChannelModel, fields: xr.Dataset) -> dde.Model:
    velocity, settings, estimator = VelocityField.shown(fields), model.settings, model.estimate
    if isinstance(estimator, default.DefaultModel):
        velocity, drifted = estimator.prepared(velocity)
        mean = model.profile.at(velocity.y)[0][3] + drifted
        grid = estimator.members[0].grid
        x = grid.columns(velocity.x)
        rows = interpolated(np.eye(len(grid.y)), (grid.y, grid.y), (velocity.y, grid.y))
        onto = [
            model.profile.at(velocity.y)[1][3] * rows,
            interpolated(np.eye(len(x)), (x, x), (x, velocity.x)),
        ]
        inputs = np.stack([member.inputs(velocity) for member in estimator.members], axis=1)
        targets = fields["T_data"].values[None]
        net, data = Ensemble(estimator, mean, onto), KnownPoints(inputs, targets, inputs, targets)
    elif settings.model.kind in ("tinn", "network"):
        scaling = Scaling(**under("scaling", model.arrays))
        inputs = scaling.inputs(velocity, model.profile.height)
        targets = scaling.scaled(np.dstack([fields["rho_data"], fields["T_data"]]))
        known = np.isfinite(np.dstack([inputs, targets])).all(axis=-1)
        data = paper.StatePoints(settings, scaling, inputs[known], targets[known])
        net = restore(paper.network(settings, scaling, np.random.default_rng(0)), model.arrays)
    else:
        raise InputError(
            f"a model of the kind {settings.model.kind!r} has no network: train unet, tinn or network"
        )
    live = dde.Model(data, net)
    live.compile("adam", lr=_RATE, verbose=0)
    return live
