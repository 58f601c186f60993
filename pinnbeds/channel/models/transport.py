"""Neighbouring frames of a time-resolved series, joined by the transport of enthalpy.

Without conduction and motion across the plane, Dh/Dt = 0: a parcel keeps its temperature. So each parcel is
followed through the neighbouring frames, and what the model estimated for it there is evidence of its
temperature here. Regression on validation planes finds how much of that holds. Times are in units of the
height over the bulk velocity.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.ndimage import map_coordinates

from pinnbeds.channel.models.fields import Reconstruction, VelocityField, density
from pinnbeds.channel.models.linear import row_basis
from pinnbeds.channel.models.profile import Profile
from pinnbeds.errors import UntrustedError
from pinnbeds.io.channel import Plane
from pinnbeds.io.channel.conditions import FluidInChannel

LONGEST_STEP, _SHORTEST_STEP, _REACH = 1.1, 0.3, 4.0
_MEMORIES = np.array([0.7, 2.5])
"""The neighbours are averaged twice, with weights that fade over these times."""
_BASIS, _RIDGE, _FEWEST_FRAMES = 4, 1e-3, 8
_LEAST_LIKENESS = 0.12
"""The mean correlation of a parcel's v from one frame to the next. Unrelated frames have none."""


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame, with the single-frame estimate of its T'."""

    time: float
    velocity: VelocityField
    fluctuation: np.ndarray
    profile: Profile

    @cached_property
    def fields(self) -> np.ndarray:
        """u, v and T'. A gap moves with the mean flow."""
        mean = self.profile.at(self.velocity.y)[0]
        return np.array(
            [*np.where(self.velocity.known, self.velocity.components[:2], mean[:2]), self.fluctuation]
        )

    def at(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fields at these points, and which of the points lie in the frame."""
        lines = self.velocity.y, self.velocity.x
        places = [np.interp(p, line, np.arange(len(line))) for p, line in zip((y, x), lines, strict=True)]
        values = np.array([map_coordinates(field, places, order=1, mode="nearest") for field in self.fields])
        return values, (lines[1][0] <= x) & (x <= lines[1][-1])


def unit_of_time(profile: Profile) -> float:
    return profile.height / profile.bulk_velocity


def evidence(now: Moment, series: Sequence[Moment]) -> tuple[np.ndarray, float]:
    """What the past and the future say, in kelvin and shaped ``(9, len(y), len(x))``.

    Also how like its own v each parcel's is in the nearest frames, or NaN if none stays in view.
    """
    profile, unit = now.profile, unit_of_time(now.profile)
    rows, found, pairs = now.velocity.y[:, None], [now.fluctuation], []
    for direction in (-1, 1):
        (x, y), (u, v, _), last = np.meshgrid(now.velocity.x, rows), now.fields, 0.0
        sums, total, seen = np.zeros((len(_MEMORIES), 2, *x.shape)), 1e-9 + 0 * _MEMORIES, x == x
        for other in series[::direction]:
            lag = direction * (other.time - now.time) / unit
            if not last + _SHORTEST_STEP <= lag <= _REACH:
                continue
            step = direction * (lag - last) * unit
            x, y = x + step * u, np.clip(y + step * v, 0, profile.height)
            (u, v, fluctuation), inside = other.at(x, y)
            seen = seen & inside
            if not last:
                pairs.append([now.fields[1][seen], v[seen]])
            lifted = np.interp(y, profile.y, profile.mean[3]) - np.interp(rows, profile.y, profile.mean[3])
            weights, last = np.exp(-lag / _MEMORIES), lag
            sums += np.multiply.outer(weights, seen * np.array([fluctuation - now.fluctuation, lifted]))
            total += weights
        found += list((sums / total[:, None, None, None]).reshape(-1, *x.shape))
    here, there = np.hstack([np.empty((2, 0)), *pairs])
    norm = np.linalg.norm(here) * np.linalg.norm(there)
    return np.array(found), float(here @ there / norm) if len(here) > x.size / 4 and norm else np.nan


def _columns(found: np.ndarray, now: Moment) -> np.ndarray:
    basis = row_basis(now.velocity.y / now.profile.height, _BASIS)
    return np.einsum("fyx,ya->yxfa", found, basis).reshape(*found.shape[1:], -1)


def time_series(planes: Sequence[Plane], profile: Profile) -> list[list[Plane]]:
    """Those of the planes that follow one another closely at one z."""
    groups: dict[float | None, list[Plane]] = {}
    for plane in planes:
        if plane.time is not None:
            groups.setdefault(plane.z, []).append(plane)
    return [
        group
        for group in groups.values()
        if len(group) >= _FEWEST_FRAMES
        and 0
        < np.median(np.diff([plane.time or 0.0 for plane in group]))
        < LONGEST_STEP * unit_of_time(profile)
    ]


def fit(series: Sequence[Sequence[tuple[Moment, np.ndarray]]]) -> tuple[np.ndarray, float]:
    """From series of frames with their true T': the coefficients, and the share of the error that they leave.

    That share comes from fitting to either half of each series and judging by the other.
    """
    halves: list[list[np.ndarray]] = [[], []]
    for frames in series:
        moments = [moment for moment, _ in frames]
        for number, (now, true) in enumerate(frames):
            points = np.dstack([_columns(evidence(now, moments)[0], now), true - now.fluctuation])[
                np.isfinite(true)
            ]
            halves[2 * number >= len(frames)].append(points.T @ points)
    first, second = (np.sum(half, axis=0) for half in halves)

    def solved(gram: np.ndarray) -> np.ndarray:
        left = gram[:-1, :-1]
        return np.linalg.solve(left + _RIDGE * np.diag(np.diag(left) + 1e-9), gram[:-1, -1])

    left = sum((w := np.r_[solved(a), -1]) @ b @ w for a, b in ((first, second), (second, first)))
    return solved(first + second), float(np.sqrt(left / (first + second)[-1, -1]))


def refined(
    frames: Iterable[tuple[float, VelocityField, Reconstruction]],
    coefficients: np.ndarray,
    profile: Profile,
    flow: FluidInChannel,
) -> Iterator[Reconstruction]:
    """Each frame's estimate, corrected by its neighbours'. Memory holds only those within reach."""
    reach, walls = _REACH * unit_of_time(profile), profile.mean[3, [0, -1]]
    near: deque[Moment] = deque()
    waiting: deque[tuple[Moment, Reconstruction]] = deque()
    alike: list[float] = []
    for frame in chain(frames, [None]):
        if frame:
            time, velocity, single = frame
            near.append(Moment(time, velocity, single.T - profile.at(velocity.y)[0][3], profile))
            waiting.append((near[-1], single))
        while waiting and (not frame or waiting[0][0].time + reach < near[-1].time):
            now, single = waiting.popleft()
            while near[0].time < now.time - reach:
                near.popleft()
            found, likeness = evidence(now, list(near))
            alike += [] if np.isnan(likeness) else [likeness]
            enough = len(alike) >= _FEWEST_FRAMES or (alike and not frame and not waiting)
            if enough and np.mean(alike) < _LEAST_LIKENESS:
                raise UntrustedError(
                    "the eddies of one frame are not found in the next: check --frame-interval and the "
                    "frames' order, or drop the option if they are not time-resolved"
                )
            change = _columns(found, now) @ coefficients * (single.std != 0)
            T, low, high = (np.clip(field + change, *walls) for field in (single.T, single.low, single.high))
            yield replace(single, T=T, rho=density(flow, T), low=low, high=high)
