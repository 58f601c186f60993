"""How far a rig's mean temperature may lie from the one that a model learnt. Velocity cannot show it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from pinnbeds.channel.isobar import Isobar
from pinnbeds.channel.mean_flow import mean_flow
from pinnbeds.channel.models.drift import Drift
from pinnbeds.channel.models.fields import Reconstruction, density
from pinnbeds.channel.models.profile import Profile
from pinnbeds.errors import UntrustedError
from pinnbeds.io.channel.conditions import FluidInChannel

_STEADY = 0.05
"""How far the walls' heat fluxes differ by chance in some hundred planes of a steady flow."""
_SUBLAYER = 3.0
"""Wall units within which heat is only conducted."""
_HALF_WIDTH = ndtri(0.95)


@dataclass(frozen=True, eq=False)
class Correction:
    """To the mean temperature, on a profile's rows."""

    shift: np.ndarray
    std: np.ndarray
    drift: np.ndarray
    """The truth may lie anywhere from the estimate to this far beside it."""


@dataclass(frozen=True, eq=False)
class Doubts:
    settings: FluidInChannel
    profile: Profile
    trend: Drift | None

    @cached_property
    def isobar(self) -> Isobar:
        return Isobar.of(self.settings)

    def change(
        self, settings: FluidInChannel | None = None, speed: float = 1, flux_ratio: float = 1
    ) -> np.ndarray:
        """Of the mean temperature, from the steady flow's to that of other conditions."""
        height, bulk = self.profile.height, self.profile.bulk_velocity
        other = Isobar.of(settings) if settings else self.isobar
        old = mean_flow(self.isobar, height, bulk_velocity=bulk)
        new = mean_flow(other, height, bulk_velocity=speed * bulk, flux_ratio=flux_ratio)
        return np.interp(self.profile.y, old.y, new.T - old.T)

    @cached_property
    def flux_ratio(self) -> float | None:
        """The heat that the cold wall takes over what the hot one gives, if the planes resolve both."""
        isobar, y = self.isobar, self.profile.y
        distance, (u, *_, T) = np.array([y[1], y[-1] - y[-2]]), self.profile.mean[:, [1, -2]]
        wall_units = np.sqrt(np.abs(u) * distance / (isobar.viscosity * isobar.volume)[[0, -1]])
        cold, hot = np.abs(isobar.at(T, isobar.potential) - isobar.potential[[0, -1]]) / distance
        return float(cold / hot) if wall_units.max() < _SUBLAYER and min(cold, hot) > 0 else None

    @cached_property
    def to_equilibrium(self) -> np.ndarray | None:
        """How far the training flow had still to go. None if it drifted, and that cannot be told."""
        if self.flux_ratio is None:
            return None if self.trend and self.trend.slope.any() else 0 * self.profile.y
        if abs(self.flux_ratio - 1) <= _STEADY:
            return 0 * self.profile.y
        return -self.change(flux_ratio=self.flux_ratio)

    @cached_property
    def stated(self) -> np.ndarray:
        """What one standard deviation of each stated accuracy does, shaped ``(accuracies, rows)``."""
        return np.reshape(list(self._stated()), (-1, len(self.profile.y)))

    def _stated(self) -> Iterator[np.ndarray]:
        settings, flow = self.settings, self.settings.channel.bulk_velocity
        # Each step is in the direction that keeps the case possible.
        for table, key, sign in (
            ("channel", "cold_wall", -1),
            ("channel", "hot_wall", 1),
            ("fluid", "pressure", 1),
        ):
            section = getattr(settings, table)
            if (value := getattr(section, key)).accuracy:
                moved = section.model_copy(update={key: value.shifted(value.accuracy, sign)})
                yield self.change(settings.model_copy(update={table: moved}))
        if flow and flow.accuracy:
            yield self.change(speed=flow.shifted(flow.accuracy, 1) / flow)

    def unanchored(self, drift: np.ndarray | None = None) -> Correction:
        """For frames of a rig, whose state may be any up to equilibrium, or of a flow known to ``drift``."""
        if (drift := self.to_equilibrium if drift is None else drift) is None:
            raise UntrustedError(
                "the model learnt a flow whose temperature was drifting, and cannot tell how far it went: "
                "give a reading with --bulk-temperature or --probes"
            )
        return Correction(0 * drift, np.linalg.norm(self.stated, axis=0), drift)

    def applied(self, correction: Correction, estimate: Reconstruction, y: np.ndarray) -> Reconstruction:
        shift, std, drift = (np.interp(y, self.profile.y, row)[:, None] for row in vars(correction).values())
        if not (shift.any() or std.any() or drift.any()):
            return estimate
        T, rho = estimate.T, estimate.rho
        own, low, high = estimate.std, estimate.low, estimate.high
        if own is None or low is None or high is None:
            # A model without intervals is trusted only if it beats the mean profile, whose error is the rms.
            own = self.profile.at(y)[1][3] + 0 * T
            low, high = T - _HALF_WIDTH * own, T + _HALF_WIDTH * own
        below = np.hypot(T - low, _HALF_WIDTH * std) - np.minimum(drift, 0)
        above = np.hypot(high - T, _HALF_WIDTH * std) + np.maximum(drift, 0)
        walls = self.profile.mean[3, [0, -1]] + correction.shift[[0, -1]]
        if shift.any():
            T = np.clip(T - estimate.drifted + shift, *walls)
            rho = density(self.settings, T)
        least, most = walls + _HALF_WIDTH * correction.std[[0, -1]] * [-1, 1]
        low, high = np.minimum(np.maximum(T - below, least), T), np.maximum(np.minimum(T + above, most), T)
        return Reconstruction(T, rho, np.sqrt(own**2 + std**2 + drift**2), low, high)
