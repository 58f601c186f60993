"""Refusing measurements that are unlike the training flow.

A frame's scores are compared with those of held-out frames cut to the same window. So the limits widen by
themselves as the window shrinks, and good frames are refused at one known rate.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.special import ndtr, ndtri

from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.grid import spacing
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.reference import Reference
from pinnbeds.channel.piv.camera import Vectors
from pinnbeds.channel.piv.likeness import CALM, scores
from pinnbeds.errors import UntrustedError

FALSE_ALARMS = 1e-4
"""The share of good frames that the scores refuse. It is small because one frame stops a whole series."""
_UNITS = "check the units (--scale, --length-unit) and the walls (--cold-wall, --hot-wall)"
_WALLS = "say where they are with --cold-wall and --hot-wall"
_SPEED = (
    "its mean velocity is {speed:.3g} times the training flow's, so its Reynolds number or its units differ: "
    "train at this flow rate, or check --scale, --interval and the units"
)
_INTENSITY = (
    "v fluctuates {intensity:.2g} times as much as in the training flow: "
    "give instantaneous fields of the same turbulent flow, not averages"
)
_LOW, _HIGH = -1, 1
_TESTS = {
    ("speed", _LOW): _SPEED,
    ("speed", _HIGH): _SPEED,
    ("intensity", _LOW): _INTENSITY,
    ("walls", _LOW): f"it matches the training flow upside down, so the walls seem swapped: {_WALLS}",
    (
        "stress",
        _LOW,
    ): "its Reynolds stress has the wrong sign, so v points against y: reverse v in the export",
    ("shape", _HIGH): f"its mean velocity profile has another shape than the training flow's: {_UNITS}",
    ("intensity", _HIGH): _INTENSITY,
}
_TELLING = ("walls", _HIGH), ("speed", _LOW), ("speed", _HIGH)
"""The scores that can rule out swapped walls."""
_DRAWS, _SCORED = 400, (24, 48)
"""Reference frames for a window, and the most rows and columns that are scored."""

# What the models can take at all.
_FEWEST_VECTORS = 16
_SHORTEST, _LONGEST = 0.1, 200
"""A frame's length, in channel heights."""
_WIDEST_SPACING = (0.25, 0.5)
"""Across and along, in channel heights."""
_MOST_NOISE = 0.08
_SPURIOUS = 8
"""A vector this many standard deviations from the mean counts as missing."""

Spreads = dict[str, np.ndarray]
"""For each score: two standard deviations below, its median, and two above."""


def between_walls(vectors: Vectors, profile: Profile, walls_given: bool) -> np.ndarray:
    """The rows that get an answer. With the walls given, the camera may see beyond them."""
    height = profile.height
    inside = np.isfinite(vectors.x) & (np.abs(vectors.y / height - 0.5) <= 0.5 + 1e-3)
    moving = np.isfinite(vectors.x + vectors.y + vectors.components[0])
    if not moving.any():
        raise UntrustedError("it has no valid vector other than zero: check the file's flags and mask")
    if not (moving & inside).any() or (not walls_given and np.mean(inside[moving]) < 0.95):
        y = vectors.y[moving]
        raise UntrustedError(
            f"its vectors lie {y.min():.4g} to {y.max():.4g} m from the cold wall, in a channel "
            f"{height:.4g} m high: {_UNITS}"
        )
    low, high = profile.reach
    if not (inside := inside & (vectors.y >= low) & (vectors.y <= high)).any():
        raise UntrustedError(f"the training data covers only y = {low:.4g} to {high:.4g} m: {_UNITS}")
    return inside


@dataclass(frozen=True, eq=False)
class Screen:
    """``flow_accuracy`` is the stated share by which the rig's flow may differ from the training flow."""

    profile: Profile
    reference: Reference
    flow_accuracy: float = 0.0
    _calibrated: dict[bytes, tuple[Spreads, Spreads]] = field(default_factory=dict)
    """The last window's, which the rest of a series shares."""

    def __call__(self, velocity: VelocityField, walls_given: bool) -> VelocityField:
        """``velocity`` without its spurious vectors, or an ``UntrustedError`` that gives the reason."""
        _check_grid(velocity, self.profile.height)
        kept = _without_spurious(velocity, self.profile)
        _check_noise(kept, self.profile)
        rows, columns = (_spread_over(kept.known.sum(axis=1 - n), most) for n, most in enumerate(_SCORED))
        frame = np.where(kept.known, kept.components[:2], np.nan)[:, rows][..., columns]
        y, x = kept.y[rows], kept.x[columns]
        found = {name: score.item() for name, score in scores(frame[None], y, self.profile).items()}
        good, swapped = self._spreads(y, x, binary_dilation(np.isfinite(frame[0]), np.ones((3, 3))))
        for (name, side), reason in _TESTS.items():
            if _beyond(found[name], good[name], side, FALSE_ALARMS / len(_TESTS)):
                own, usual = np.maximum(np.exp([found["intensity"], good["intensity"][1]]) - CALM, 1e-6)
                intensity = np.sqrt(own / usual)
                raise UntrustedError(reason.format(speed=np.exp(found["speed"]), intensity=intensity))
        if not (
            walls_given
            or any(
                _beyond(found[name], swapped[name], side, FALSE_ALARMS / len(_TELLING))
                for name, side in _TELLING
            )
        ):
            raise UntrustedError(f"it cannot show which wall is which: {_WALLS}")
        return kept

    def _spreads(self, y: np.ndarray, x: np.ndarray, seen: np.ndarray) -> tuple[Spreads, Spreads]:
        """Of good frames in this window, and of frames whose walls are swapped."""

        def spreads(at: np.ndarray) -> Spreads:
            frames = self.reference.drawn(self.profile, at, x, _DRAWS, self.flow_accuracy)
            found = scores(np.where(seen, frames, np.nan), y, self.profile)
            return {name: np.quantile(values, ndtr([-2, 0, 2])) for name, values in found.items()}

        key = y.tobytes() + x.tobytes() + seen.tobytes()
        found = self._calibrated.get(key) or (spreads(y), spreads(self.profile.height - y))
        self._calibrated.clear()
        self._calibrated[key] = found
        return found


def _beyond(score: float, spread: np.ndarray, side: int, rate: float) -> bool:
    """Each tail is continued as a normal one, since no set of frames reaches such rates."""
    return bool((score - spread[1]) * side > -ndtri(rate) * abs(spread[1 + side] - spread[1]) / 2)


def _spread_over(filled: np.ndarray, most: int) -> np.ndarray:
    lines = np.flatnonzero(filled)
    if len(lines) < 2:
        raise UntrustedError(f"its valid vectors lie on one line: {_UNITS}")
    return lines[np.linspace(0, len(lines) - 1, min(len(lines), most)).round().astype(int)]


def _without_spurious(velocity: VelocityField, profile: Profile) -> VelocityField:
    known, (mean, rms) = velocity.known, profile.at(velocity.y)
    u, count, floor = velocity.components[0], len(velocity.components), 0.04 * profile.bulk_velocity
    if np.median(u[known]) <= 0:
        raise UntrustedError("the flow does not run along +x: give its direction with --flow")
    speed = np.median((u / np.maximum(mean[0], floor))[known])  # spurious vectors do not sway a median
    spurious = np.abs(velocity.components / speed - mean[:count]) > _SPURIOUS * np.hypot(rms[:count], floor)
    if (share := spurious.any(axis=0).sum() / known.sum()) > 0.2:
        raise UntrustedError(f"{100 * share:.0f} % of its vectors lie far from the training flow: {_UNITS}")
    return VelocityField(velocity.x, velocity.y, np.where(spurious.any(axis=0), np.nan, velocity.components))


def _check_grid(velocity: VelocityField, height: float) -> None:
    if (count := velocity.known.sum()) < _FEWEST_VECTORS:
        raise UntrustedError(f"only {count} valid vectors lie between the walls: {_UNITS}")
    if not _SHORTEST <= (length := np.ptp(velocity.x) / height) <= _LONGEST:
        raise UntrustedError(
            f"it is {length:.3g} channel heights long, and must be {_SHORTEST} to {_LONGEST}: {_UNITS}"
        )
    for name, lines, widest in zip("yx", (velocity.y, velocity.x), _WIDEST_SPACING, strict=True):
        if (apart := spacing(lines) / height) > widest:
            raise UntrustedError(
                f"its vectors are {apart:.3g} channel heights apart in {name}, which is too coarse: {_UNITS}"
            )


def _check_noise(velocity: VelocityField, profile: Profile) -> None:
    """An upper bound, from second differences where turbulence is smoothest: u along x, and v along y."""
    u, v = velocity.components[:2]
    kinks = np.abs(np.diff(u, 2, axis=1)), np.abs(np.diff(v, 2, axis=0))
    least = min((np.nanmedian(kink) for kink in kinks if np.isfinite(kink).any()), default=0.0)
    if (noise := least / (0.6745 * 6**0.5) / profile.bulk_velocity) > _MOST_NOISE:
        raise UntrustedError(
            f"neighbouring vectors scatter by {100 * noise:.0f} % of the bulk velocity, and the model takes "
            f"{100 * _MOST_NOISE:.0f} %: validate or smooth them in the PIV program"
        )
