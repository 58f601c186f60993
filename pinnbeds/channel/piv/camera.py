"""From a camera's frame and units to the channel's."""

from dataclasses import dataclass

import numpy as np

from pinnbeds.channel.piv.frames import Frame
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.units import to_si

FLOWS = ("+x", "-x", "+y", "-y")
_HEIGHT_TOLERANCE = 0.05


@dataclass(frozen=True, eq=False)
class Vectors:
    """One entry for each row of a frame, in SI. ``x`` runs along the flow and ``y`` from the cold wall."""

    x: np.ndarray
    y: np.ndarray
    components: np.ndarray
    position: tuple[np.ndarray, np.ndarray]
    """In the camera's frame."""


@dataclass(frozen=True)
class Camera:
    """``walls`` are the cold and the hot wall's positions across the flow. All is SI."""

    height: float
    walls: tuple[float, float] | None = None
    flow: str = "+x"
    scale: float | None = None
    interval: float | None = None

    @classmethod
    def parsed(
        cls,
        height: float,
        cold_wall: str | None = None,
        hot_wall: str | None = None,
        flow: str | None = None,
        scale: str | None = None,
        interval: str | None = None,
    ) -> "Camera":
        """From options as users type them. Walls in pixels give the scale, if nothing else does."""
        flow = {"x": "+x", "y": "+y"}.get(key := (flow or "+x").strip().lower(), key)
        if flow not in FLOWS:
            raise InputError(f"--flow: {flow!r} is not a direction: choose from {', '.join(FLOWS)}")
        pixel, time = positive_option("--scale", scale, "m"), positive_option("--interval", interval, "s")
        if cold_wall is None and hot_wall is None:
            return cls(height, None, flow, pixel, time)
        if cold_wall is None or hot_wall is None:
            raise InputError("--cold-wall and --hot-wall go together: give both")
        (cold, in_pixels), (hot, also) = (
            _position("--cold-wall", cold_wall),
            _position("--hot-wall", hot_wall),
        )
        if cold == hot or in_pixels != also:
            raise InputError(
                "--cold-wall and --hot-wall: give two different positions, both in px or both lengths"
            )
        if in_pixels:
            pixel = pixel or height / abs(hot - cold)
            cold, hot = cold * pixel, hot * pixel
        if abs(abs(hot - cold) / height - 1) > _HEIGHT_TOLERANCE:
            raise UntrustedError(
                f"the walls are {abs(hot - cold):.4g} m apart, but the model learnt a channel "
                f"{height:.4g} m high: check their positions, or train on this channel"
            )
        return cls(height, (cold, hot), flow, pixel, time)

    def vectors(self, frame: Frame) -> Vectors:
        metres, speed = self._factors(frame)
        position = metres * frame.x, metres * frame.y
        order = slice(None, None, 1 if self.flow[1] == "x" else -1)
        (x, y), (u, v) = position[order], (frame.u, frame.v)[order]
        downstream = 1 if self.flow[0] == "+" else -1
        cold, hot = self.walls or (0, self.height)
        components = [downstream * u, np.sign(hot - cold) * v]
        if frame.w is not None:
            components.append(frame.w)
        y = (y - cold) * (self.height / (hot - cold))
        masked = (u == 0) & (v == 0)  # as programs without a flag column write them
        return Vectors(downstream * x, y, np.where(masked, np.nan, speed * np.array(components)), position)

    def _factors(self, frame: Frame) -> tuple[float, float]:
        """The factors to SI of positions and velocities. Bare numbers are SI unless options imply pixels."""
        length = frame.length_unit or ("px" if self.scale else "m")
        velocity = frame.velocity_unit or ("px" if self.interval else "m/s")
        if "px" in (length, velocity) and not self.scale:
            raise UntrustedError(
                f"{frame.name}: refused: it is in pixels: give a pixel's length with --scale"
            )
        if velocity != "m/s" and not self.interval:
            raise UntrustedError(
                f"{frame.name}: refused: it holds displacements: give their time with --interval"
            )
        metres = {"px": self.scale or 1.0, "m": 1.0}
        return metres[length], 1.0 if velocity == "m/s" else metres[velocity] / (self.interval or 1.0)


def _quantity(option: str, text: str, si: str) -> float:
    try:
        return to_si(text, si)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None


def positive_option(option: str, text: str | None, si: str) -> float | None:
    if text is None:
        return None
    if (value := _quantity(option, text, si)) <= 0:
        raise InputError(f"{option}: {text!r} is not positive: correct it")
    return value


def _position(option: str, text: str) -> tuple[float, bool]:
    """A wall's position, and whether it is in pixels."""
    if isinstance(text, str) and text.strip().endswith("px"):
        return _quantity(option, text, "px"), True
    return _quantity(option, text, "m"), False
