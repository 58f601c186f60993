"""The default model: the mean profile, a linear estimate of the fluctuation, and a U-Net's correction.

``T = mean(y) + rms(y) * fluctuation``. The rms vanishes on the walls, so T takes their values exactly,
and the density is the equation of state's root at that T.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models import transport
from pinnbeds.channel.models.degrade import Flaws
from pinnbeds.channel.models.drift import Drift
from pinnbeds.channel.models.fields import (
    Arrays,
    Estimator,
    Learnt,
    Reconstruction,
    VelocityField,
    density,
)
from pinnbeds.channel.models.folds import folds
from pinnbeds.channel.models.grid import NetworkGrid
from pinnbeds.channel.models.member import Member
from pinnbeds.channel.models.metrics import rmse
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.reference import Reference
from pinnbeds.channel.models.samples import Strips
from pinnbeds.channel.models.speed import excess_speed
from pinnbeds.channel.models.unet import UNet
from pinnbeds.channel.models.weights import restore, saved
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.channel import Plane
from pinnbeds.progress import Counted, Progress
from pinnbeds.training.backend import dde, precision, tf

RATE, DECAY = 0.01, 1.5
BATCH = 8
_MOST_STEPS = 1200
_IN_TURN = 0.45
"""The share of those steps for each of two folds that one network learns in turn."""
_CHECKS = 5
_MOST_HELD = 64
_LEVEL = 0.91
"""Conformal prediction's 0.9 (n + 1) / n, for some 90 independent stretches of flow."""


def default_steps(planes: Sequence[Plane], grid: NetworkGrid) -> int:
    """More data bears more steps before the network memorises it."""
    heights = sum(np.ptp(plane.x) for plane in planes) / grid.height
    return int(np.clip(2.5 * heights**0.8, 10, _MOST_STEPS))


@precision("float32")
def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    rng, channel = np.random.default_rng(seed), settings.channel
    parts = folds(planes, channel.height)
    grid = NetworkGrid.suiting(planes, Profile.of(planes, channel))
    in_turn = not parts[-1].held
    steps = settings.model.steps or round(default_steps(planes, grid) * (_IN_TURN if in_turn else 1))
    net, data = UNet(len(grid.y), rng), Strips(grid, planes, rng)
    optimiser = _optimiser(steps, net)
    untouched = [variable.numpy() for variable in optimiser.variables]
    model = dde.Model(data, net)
    model.compile(optimiser, verbose=0)

    arrays = prefixed("grid", grid.arrays)
    rows, clean, flawed, series = [], [], [], []
    for number, fold in enumerate(parts):  # one compiled model serves every fold: tracing takes seconds
        data.draw_from(fold.fitted, Profile.of(fold.fitted, channel))
        member = Member(grid, data.profile, data.coefficients, net)
        if fold.held:
            net.set_weights(UNet(len(grid.y), rng).get_weights())
        optimiser.set_weights(untouched)
        for chunk in np.array_split(np.arange(steps), min(_CHECKS, steps)):
            done, total = model.train_state.step, steps * len(parts)
            progress(Counted(f"step {done} of {total}", done, total))
            model.train(len(chunk), BATCH, display_every=len(chunk), verbose=0)
            losses = model.train_state.loss_train
            rows.append({"step": model.train_state.step, "loss": losses.sum(), "data": losses[0]})
            if fold.held:
                true, first, correction, _ = held = _held_out(member, fold.held)
                rows[-1]["validation"] = (rmse(true, first + correction) / rmse(true, 0)) ** 2
        if fold.held:
            clean.append(held)
            flawed.append(_held_out(member, fold.held, rng))
            series += [_moments(member, group) for group in transport.time_series(fold.held, member.profile)]
        arrays |= prefixed(
            f"member{0 if in_turn else number}", saved(net) | {"coefficients": member.coefficients}
        )

    arrays |= {"members": np.array(1 if in_turn else len(parts))} | _calibration(np.hstack(clean + flawed))
    true, first, correction, _ = np.hstack(clean)
    validation = {
        "mean_profile_T_rmse": rmse(true, 0),
        "linear_T_rmse": rmse(true, first),
        "T_rmse": rmse(true, first + arrays["gain"] * correction),
    }
    if series:
        coefficients, validation["series_T_ratio"] = transport.fit(series)
        if validation["series_T_ratio"] < 1:
            arrays["transport"] = coefficients
    reasons = []
    if not validation["T_rmse"] < validation["mean_profile_T_rmse"]:
        reasons.append(
            "on validation data the model is no better than the mean profile: train on more planes, "
            "and check that T and the velocity belong to the same instant"
        )
    return Learnt(arrays, pd.DataFrame(rows), validation, reasons)


def _optimiser(steps: int, net: UNet) -> tf.keras.optimizers.Optimizer:
    warm_up = steps // 20 + 1
    rate = tf.keras.optimizers.schedules.CosineDecay(
        RATE / 10, max(steps - warm_up, 1), alpha=0.02, warmup_target=RATE, warmup_steps=warm_up
    )
    optimiser = tf.keras.optimizers.Muon(rate, weight_decay=DECAY, momentum=0.9, exclude_layers=["edge"])
    optimiser.build(net.trainable_variables)
    return optimiser


def _held_out(member: Member, planes: Sequence[Plane], rng: np.random.Generator | None = None) -> np.ndarray:
    """The true T' above the member's three outputs, a column a point. ``rng`` degrades the planes."""
    profile, columns = member.profile, []
    for plane in planes[:: -(-len(planes) // _MOST_HELD)]:
        velocity = VelocityField.of(plane)
        if rng:
            velocity = Flaws.drawn(rng).applied(velocity, profile.bulk_velocity, rng)
        true = velocity.sampled(plane, plane.T) - profile.at(velocity.y)[0][3]
        outputs = member(velocity)
        columns.append(np.array([true, *outputs])[:, np.isfinite(true) & (outputs[2] != 0)])
    return np.hstack(columns)


def _moments(member: Member, planes: Sequence[Plane]) -> list[tuple[transport.Moment, np.ndarray]]:
    """A series as planar PIV sees it, with its true T'."""
    found = []
    for plane in planes[-_MOST_HELD:]:
        velocity = VelocityField(plane.x, plane.y, np.array([plane.u, plane.v]))
        moment = transport.Moment(
            plane.time or 0.0, velocity, member(velocity)[:2].sum(axis=0), member.profile
        )
        found.append((moment, plane.T - member.profile.at(plane.y)[0][3]))
    return found


def _calibration(held: np.ndarray) -> Arrays:
    """How much of the correction holds on unseen data, and the conformal factors of the stated error."""
    true, first, correction, scale = held
    gain = np.clip((true - first) @ correction / (correction @ correction + 1e-30), 0, 1)
    ratio = np.abs(true - first - gain * correction) / scale
    return {"gain": gain, "std": np.sqrt(np.mean(ratio**2)), "half_width": np.quantile(ratio, _LEVEL)}


@dataclass(frozen=True, eq=False)
class DefaultModel:
    settings: ModelSettings
    profile: Profile
    arrays: Arrays
    members: Sequence[Member]

    @property
    def walls(self) -> tuple[float, float]:
        return float(self.settings.channel.cold_wall), float(self.settings.channel.hot_wall)

    def prepared(self, velocity: VelocityField) -> tuple[VelocityField, np.ndarray]:
        """The frame as the training flow would give it, and the drift of T that it suggests."""
        du, dT = Drift(**under("drift", self.arrays)).change(velocity)
        u, *others = velocity.components
        velocity = replace(velocity, components=np.array([u - du, *others]))
        speed = excess_speed(velocity, self.profile, Reference(**under("reference", self.arrays)))
        return replace(velocity, components=velocity.components / speed), dT

    def __call__(self, velocity: VelocityField) -> Reconstruction:
        (velocity, drifted), arrays = self.prepared(velocity), self.arrays
        first, correction, scale = np.mean([member(velocity) for member in self.members], axis=0)
        mean = self.profile.at(velocity.y)[0][3] + drifted
        T = np.clip(mean + first + arrays["gain"] * correction, *self.walls)
        low, high = (np.clip(T + sign * arrays["half_width"] * scale, *self.walls) for sign in (-1, 1))
        return Reconstruction(T, density(self.settings, T), arrays["std"] * scale, low, high, drifted)


@precision("float32")
def load(settings: ModelSettings, profile: Profile, arrays: Arrays) -> Estimator:
    grid = NetworkGrid.stored(under("grid", arrays))
    stored = [under(f"member{number}", arrays) for number in range(int(arrays["members"]))]
    nets = [restore(UNet(len(grid.y), np.random.default_rng(0)), weights) for weights in stored]
    members = [Member(grid, profile, a["coefficients"], net) for a, net in zip(stored, nets, strict=True)]
    return DefaultModel(settings, profile, arrays, members)
