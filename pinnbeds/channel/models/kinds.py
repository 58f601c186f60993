"""The kinds of model, trained into plain arrays and loaded from them."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models.doubt import Doubts
from pinnbeds.channel.models.drift import Drift, detrended
from pinnbeds.channel.models.fields import Arrays, Estimator, Learnt, VelocityField
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.reference import Reference
from pinnbeds.channel.piv.screening import Screen
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.channel import Plane
from pinnbeds.problems.base import Progress

_MODULES = {"unet": "default", "tinn": "paper", "network": "paper", "forest": "forest", "profile": "profile"}
"""Each has ``train`` and ``load``. They are imported on demand, since some bring TensorFlow."""
_FEWEST_TO_HALVE = 24


def _module(settings: ModelSettings) -> ModuleType:
    return importlib.import_module(f"{__package__}.{_MODULES[settings.model.kind]}")


def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    trained = _module(settings).train(settings, planes, seed, progress)
    settled, drift = detrended(planes, settings.channel.height)
    profile = Profile.of(settled, settings.channel)
    # Like a measurement, the later half has no part in the profile that judges it.
    half = len(planes) // 2 if len(planes) >= _FEWEST_TO_HALVE else 0
    frames = [VelocityField.of(plane) for plane in settled[half:]]
    reference = Reference.of(frames, Profile.of(settled[:half], settings.channel) if half else profile)
    parts = {"profile": profile.arrays, "drift": drift.arrays, "reference": reference.arrays}
    shared = {key: array for name, part in parts.items() for key, array in prefixed(name, part).items()}
    return replace(trained, arrays=shared | trained.arrays)


@dataclass(frozen=True, eq=False)
class ChannelModel:
    """A trained model of any kind."""

    settings: ModelSettings
    arrays: Arrays

    @cached_property
    def profile(self) -> Profile:
        return Profile(**under("profile", self.arrays))

    @cached_property
    def estimate(self) -> Estimator:
        return _module(self.settings).load(self.settings, self.profile, self.arrays)

    @cached_property
    def screen(self) -> Screen:
        flow = self.settings.channel.bulk_velocity
        accuracy = flow.accuracy.of(flow) / flow if flow and flow.accuracy else 0.0
        return Screen(self.profile, Reference(**under("reference", self.arrays)), accuracy)

    @cached_property
    def doubts(self) -> Doubts:
        """The paper's models of release 0.1.0 kept no trend."""
        trend = under("drift", self.arrays)
        return Doubts(self.settings, self.profile, Drift(**trend) if trend else None)
