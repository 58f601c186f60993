"""A case with its training and test planes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pinnbeds.channel.case import ChannelCase
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.rig import Rig, rig_of
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.channel import Plane, read_planes
from pinnbeds.io.ordering import matching
from pinnbeds.physics import realgas
from pinnbeds.problems.base import Inputs

FEWEST_LINES = 8
_SPEED_TOLERANCE = 0.15
_DENSITY_TOLERANCE = 0.25
"""Peng-Robinson lies up to 15 % from reference equations of state. Beyond this the fluid is another."""


@dataclass(frozen=True)
class ChannelStudy:
    """Planes are in order of time, and all have a density."""

    settings: ChannelCase
    train: Sequence[Plane]
    test: Sequence[Plane]
    train_files: Sequence[Path] = ()
    rig: Rig | None = None
    """The simulation that has yet to make the planes, in a case without data."""

    @property
    def training_planes(self) -> Sequence[Plane]:
        """Those that the case's model learns from."""
        model, planes = self.settings.model, self.train
        if model.on_one_plane:
            planes = [plane for plane in planes if plane.central][-1:]
        # Only the U-Net can learn from w and then do without it.
        if any(plane.w is None for plane in (planes if model.kind == "unet" else [*planes, *self.test])):
            return [replace(plane, w=None) for plane in planes]
        return planes


def read_channel_study(case: Case) -> Inputs[ChannelStudy]:
    settings = case.validate(ChannelCase)
    channel, data = settings.channel, settings.data
    description = [
        ("Fluid", f"{settings.fluid.substance.name} at {settings.fluid.pressure / 1e6:g} MPa"),
        ("Walls", f"{channel.cold_wall:g} K at y = 0, {channel.hot_wall:g} K at y = {channel.height:g} m"),
    ]
    if data is None:
        if not (channel.bulk_velocity or settings.simulation.friction_reynolds):
            raise case.error(
                "data", "missing: name the planes, or give channel.bulk_velocity to simulate them"
            )
        rig = rig_of(case, settings)
        description += [("Planes", rig.description), ("Model", settings.model.kind)]
        return Inputs(ChannelStudy(settings, (), (), rig=rig), [], description)
    if "simulation" in settings.model_fields_set:
        raise case.error("simulation", "only a case without [data] is simulated: remove one of the two")

    train_files, test_files = _files(case, "train", data.train), _files(case, "test", data.test)
    if shared := sorted({f.resolve() for f in train_files} & {f.resolve() for f in test_files}):
        raise case.error("data.test", f"{shared[0].name} is also a training file: keep the two sets apart")
    train, test = (_planes(files, settings, data.columns, data.units) for files in (train_files, test_files))
    study = ChannelStudy(settings, train, test, train_files)
    if not any(np.nanmax(np.abs(plane.v)) > 0 for plane in study.training_planes):
        raise case.error("data.train", "v is zero everywhere: train on instantaneous turbulent planes")
    if channel.bulk_velocity:
        speed = Profile.of(train, channel).bulk_velocity
        if abs(speed / channel.bulk_velocity - 1) > _SPEED_TOLERANCE:
            raise case.error(
                "channel.bulk_velocity",
                f"the training planes flow at {speed:.3g} m/s: remove [data] to simulate this flow instead",
            )
    description += [
        ("Training data", _described(train)),
        ("Test data", _described(test)),
        ("Model", f"{settings.model.kind}, on {len(study.training_planes)} of the training planes"),
    ]
    return Inputs(study, [*train_files, *test_files], description)


def with_simulated_planes(study: ChannelStudy, folder: Path) -> ChannelStudy:
    train, test = (_planes([folder / f"{name}.nc"], study.settings, {}, {}) for name in ("train", "test"))
    return replace(study, train=train, test=test)


def _files(case: Case, key: str, patterns: Sequence[str]) -> list[Path]:
    files: dict[Path, None] = {}
    for pattern in patterns:
        found = matching(pattern, case.folder)
        if not any(file.is_file() for file in found):
            raise case.error(f"data.{key}", f"no file matches {pattern!r} in {case.folder}: correct the path")
        files |= {file: None for file in found if file.is_file()}
    return list(files)


def _planes(
    files: Sequence[Path], settings: ChannelCase, columns: dict[str, str], units: dict[str, str]
) -> list[Plane]:
    planes = [
        _checked(plane, settings)
        for file in files
        for plane in read_planes(file, columns=columns, units=units)
    ]
    if all(plane.time is not None for plane in planes):
        planes.sort(key=lambda plane: plane.time or 0.0)
    return planes


def _checked(plane: Plane, settings: ChannelCase) -> Plane:
    plane.require_inside(settings.channel)
    if min(plane.T.shape) < FEWEST_LINES:
        raise InputError(
            f"{plane.source}: too small: a plane needs {FEWEST_LINES} points along x and along y"
        )
    if plane.y[-1] - plane.y[0] < 0.05 * settings.channel.height:
        raise InputError(
            f"{plane.source}: y spans only {np.ptp(plane.y):.3g} m of {settings.channel.height:.3g} m: "
            "check its unit and channel.height"
        )
    known = np.isfinite(plane.T + plane.u + plane.v)
    if known.sum() < FEWEST_LINES**2:
        raise InputError(f"{plane.source}: only {known.sum()} points have u, v and T: check those columns")
    y, T = np.broadcast_to(plane.y[:, None], known.shape)[known], plane.T[known]
    if np.mean((y - y.mean()) * T) <= 0 or np.ptp(T) == 0:
        raise InputError(f"{plane.source}: T does not rise with y: measure y from the cold wall")
    if np.mean(plane.u[known]) <= 0:
        raise InputError(f"{plane.source}: u is negative on average: let x run along the flow")
    fluid = settings.fluid
    expected = np.full(known.shape, np.nan)
    expected[known] = realgas.density(fluid.substance, T, fluid.pressure)
    if plane.rho is None:
        return replace(plane, rho=expected)
    if abs((ratio := np.nanmedian(plane.rho / expected)) - 1) > _DENSITY_TOLERANCE:
        raise InputError(
            f"{plane.source}: rho is {ratio:.3g} times that of {fluid.substance.name} at "
            f"{fluid.pressure / 1e6:g} MPa and this T: check its unit, fluid.name and fluid.pressure"
        )
    return replace(plane, rho=np.where(known & np.isfinite(plane.rho), plane.rho, expected))


def _described(planes: Sequence[Plane]) -> str:
    if not planes:
        return "none"
    last = planes[-1]
    components = "u, v" if any(plane.w is None for plane in planes) else "u, v, w"
    low, high = min(np.nanmin(p.T) for p in planes), max(np.nanmax(p.T) for p in planes)
    return (
        f"{len(planes)} {'plane' if len(planes) == 1 else 'planes'} with {components}; T from {low:.1f} to "
        f"{high:.1f} K; the last has {len(last.x)} x {len(last.y)} points ({last.source})"
    )
