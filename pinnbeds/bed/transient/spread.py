"""How fast a front spreads, which is all that some data can say of axial conduction and of exchange."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pinnbeds.bed.transient.course import Sizes, spreads
from pinnbeds.bed.trust.review import Review

UNIT = "W/(m K)"
_NUDGE = 1e-6
_SPREADING = ("conductivity", "axial_conductivity", "axial_dispersion", "exchange_coefficient")


@dataclass(frozen=True)
class Spread:
    """The one axial conductivity that would spread a front as conduction and the solid's lag do together."""

    value: float
    std: float
    mass_flux: float
    shares: dict[str, float]
    """Of each unknown that it depends on: its relative change for a unit step in that one's variable."""

    @classmethod
    def of(cls, review: Review, sizes: Sizes) -> "Spread":
        def at(step: np.ndarray) -> float:
            return float(
                sum(spreads(replace(sizes.typical, parameters={**sizes.parameters, **review.values(step)})))
            )

        value = at(0 * review.theta) or 1e-30  # a case may state that nothing spreads the front
        slopes = (
            np.array([(at(step) or value) / value - 1 for step in _NUDGE * np.eye(len(review.theta))])
            / _NUDGE
        )
        acting = np.array([u.name in _SPREADING for u in review.unknowns]) & (slopes != 0)
        # In variables that are each one's share of the spread, the valley between them is straight, and an
        # unknown that has run off towards its limit still counts. No share can be below 0 or above 1.
        scale = np.where(acting, 1 / np.where(acting, slopes, 1), 1.0)
        covariance = replace(review.fit, slopes=review.fit.slopes * scale).budget.covariance
        for n in np.flatnonzero(acting)[1:]:
            covariance = covariance - np.outer(covariance[n], covariance[n]) / (covariance[n, n] + 0.5**2)
        std = value * float(np.sqrt(slopes * scale @ covariance @ (slopes * scale)))
        shares = {
            u.name: float(slope)
            for u, slope, acts in zip(review.unknowns, slopes, acting, strict=True)
            if acts
        }
        return cls(value, std, sizes.typical.bed.mass_flux, shares)

    def entry(self) -> Mapping[str, Any]:
        return {"value": self.value, "std": self.std, "unit": UNIT, "mass_flux": self.mass_flux}

    def inseparable(self) -> str:
        return (
            f"{' and '.join(self.shares)} are undetermined, since each spreads the front and the data "
            "cannot tell them apart. They fix only the axial conductivity that would spread it alike, "
            f"{self.value:.3g} +- {self.std:.2g} {UNIT} at {self.mass_flux:.3g} kg/(m^2 s): add a run at "
            "another flow or a pause, or give the value of one"
        )
