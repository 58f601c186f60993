"""The kinds of model, trained into plain arrays and loaded from them."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models.drift import detrended
from pinnbeds.channel.models.fields import Arrays, Estimator, Learnt
from pinnbeds.channel.models.profile import Profile
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.channel import Plane
from pinnbeds.problems.base import Progress

_MODULES = {"unet": "default", "tinn": "paper", "network": "paper", "forest": "forest", "profile": "profile"}
"""Each has ``train`` and ``load``. They are imported on demand, since some bring TensorFlow."""


def _module(settings: ModelSettings) -> ModuleType:
    return importlib.import_module(f"{__package__}.{_MODULES[settings.model.kind]}")


def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    trained = _module(settings).train(settings, planes, seed, progress)
    profile = Profile.of(detrended(planes, settings.channel.height)[0], settings.channel)
    return replace(trained, arrays=prefixed("profile", profile.arrays) | trained.arrays)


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
