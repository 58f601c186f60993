"""Refusing measurements that are unlike the training flow.

Every tolerance widens as the window shrinks, because a few eddies can stray far from the mean.
"""

import numpy as np

from pinnbeds.channel.models.fields import VelocityField, row_means
from pinnbeds.channel.models.grid import spacing
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.piv.camera import Vectors
from pinnbeds.channel.piv.window import Window
from pinnbeds.errors import UntrustedError

_UNITS = "check the units (--scale, --length-unit) and the walls (--cold-wall, --hot-wall)"
_FEWEST_VECTORS = 16
_SHORTEST, _LONGEST = 0.1, 200
"""A frame's length, in channel heights."""
_WIDEST_SPACING = (0.25, 0.5)
"""Across and along, in channel heights."""
_SPEED_TOLERANCE = 0.18
_PROFILE_ERROR = 0.04
"""What drift and a measurement's bias may add to the mean velocity, as a share of the bulk velocity."""
_MOST_NOISE = 0.08
_SPURIOUS = 8
"""A vector this many standard deviations from the mean counts as missing."""
_SWAPPED, _REVERSED = 2.0, 0.8
"""Log-likelihood ratios beyond what correctly placed frames reach."""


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


def screened(velocity: VelocityField, profile: Profile) -> VelocityField:
    """``velocity`` without its spurious vectors, or an ``UntrustedError`` that gives the reason."""
    _check_grid(velocity, profile.height)
    u = velocity.components[0][velocity.known]
    if np.median(u) <= 0:
        raise UntrustedError("the flow does not run along +x: give its direction with --flow")
    mean, rms = profile.at(velocity.y)
    count, bulk = len(velocity.components), profile.bulk_velocity
    scale = np.hypot(rms[:count], _PROFILE_ERROR * bulk)
    # A median, so that spurious vectors do not sway it.
    speed = np.median(
        u / np.broadcast_to(np.maximum(mean[0], 0.05 * bulk), velocity.known.shape)[velocity.known]
    )
    spurious = (np.abs(velocity.components / speed - mean[:count]) > _SPURIOUS * scale).any(axis=0)
    kept = VelocityField(velocity.x, velocity.y, np.where(spurious, np.nan, velocity.components))
    if spurious.sum() > 0.2 * len(u):
        raise UntrustedError(
            f"{100 * spurious.sum() / len(u):.0f} % of its vectors lie far from the training flow: {_UNITS}"
        )
    window = Window.of(kept, profile.height)
    _check_speed(window, profile)
    _check_orientation(window, profile)
    _check_shape(window, profile)
    _check_turbulence(window, profile)
    return kept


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


def _speed(window: Window, profile: Profile, y: np.ndarray) -> tuple[float, float]:
    """The logarithm of the frame's mean u over the training flow's at ``y``, and its tolerance."""
    excess, chance = window.speed(profile, y)
    return excess, float(np.hypot(_SPEED_TOLERANCE, 3 * chance))


def _check_speed(window: Window, profile: Profile) -> None:
    excess, tolerance = _speed(window, profile, window.y)
    if abs(excess) > tolerance:
        raise UntrustedError(
            f"its mean velocity is {np.exp(excess):.3g} times the training flow's, so its Reynolds number "
            "or its units differ: train at this flow rate, or check --scale, --interval and the units"
        )


def _likelihood(window: Window, profile: Profile, y: np.ndarray, v: np.ndarray) -> float:
    """The mean log-likelihood of the vectors if they lay at ``y``, in a bivariate Student distribution."""
    (mean, rms), (excess, tolerance) = profile.at(y), _speed(window, profile, y)
    speed = np.exp(np.clip(excess, -tolerance / 2, tolerance / 2))
    floor = np.hypot(window.noise, _PROFILE_ERROR / 2 * profile.bulk_velocity)
    su, sv = np.hypot(rms[:2], floor)
    r = np.clip(np.interp(y, profile.y, profile.stress)[:, None] / (su * sv), -0.7, 0.7)
    a, b = (window.u - speed * mean[0]) / su, v / sv
    square = (a * a - 2 * r * a * b + b * b) / (1 - r * r)
    return -window.mean(np.log(su * sv * np.sqrt(1 - r * r)) + 5 * np.log1p(square / 8))


def _evidence(window: Window, profile: Profile) -> tuple[float, float]:
    """How much likelier the frame is with the walls swapped, and with only v reversed."""
    stated, reversed_v, *swapped = (
        _likelihood(window, profile, y, v)
        for y in (window.y, profile.height - window.y)
        for v in (window.v, -window.v)
    )
    return window.eddies * (max(swapped) - stated), window.eddies * (reversed_v - stated)


def _check_orientation(window: Window, profile: Profile) -> None:
    swapped, reversed_v = _evidence(window, profile)
    if swapped > max(_SWAPPED, reversed_v):
        raise UntrustedError(
            "it matches the training flow upside down, so the walls seem swapped: "
            "say where they are with --cold-wall and --hot-wall"
        )
    if reversed_v > _REVERSED:
        raise UntrustedError(
            "its Reynolds stress has the wrong sign, so v points against y: reverse v in the export"
        )


def _misfit(window: Window, profile: Profile) -> float:
    """How far the rows' means lie from the training profile, in standard deviations of a single vector."""
    mean, rms = profile.at(window.y)
    scale = np.hypot(rms[:2], _PROFILE_ERROR * profile.bulk_velocity)
    speed = np.exp(_speed(window, profile, window.y)[0])
    means = row_means(np.array([window.u / speed, window.v]))[..., None]
    return max(window.mean(square) for square in ((means - mean[:2]) / scale) ** 2) ** 0.5


def _check_shape(window: Window, profile: Profile) -> None:
    if _misfit(window, profile) > 0.6 + 2.5 / window.eddies**0.5:
        raise UntrustedError(
            f"its mean velocity profile has another shape than the training flow's: {_UNITS}"
        )


def _intensity(window: Window, profile: Profile) -> float:
    """The rms of v' over the training flow's. Noise drops out of the product of neighbouring rows."""
    # In a short window the mean of a row is itself the fluctuation.
    fluctuation = window.v - row_means(window.v)[:, None] * (window.length > profile.height)
    below = np.abs(np.arange(len(window.y)) - 1) % len(window.y)
    variance = max(window.mean(fluctuation * fluctuation[below]), 0)
    floor = 4 * window.noise**2 / np.isfinite(window.v).sum() ** 0.5 + 1e-30
    return ((variance + floor) / (window.mean(profile.at(window.y)[1][1] ** 2) + floor)) ** 0.5


def _check_turbulence(window: Window, profile: Profile) -> None:
    if (noise := window.noise / profile.bulk_velocity) > _MOST_NOISE:
        raise UntrustedError(
            f"neighbouring vectors scatter by {100 * noise:.0f} % of the bulk velocity, and the model takes "
            f"{100 * _MOST_NOISE:.0f} %: validate or smooth them in the PIV program"
        )
    intensity, tolerance = _intensity(window, profile), np.exp(0.6 + 2 / window.eddies**0.5)
    if not 1 / tolerance < intensity < tolerance:
        raise UntrustedError(
            f"v fluctuates {intensity:.2g} times as much as in the training flow: "
            "give instantaneous fields of the same turbulent flow, not averages"
        )
