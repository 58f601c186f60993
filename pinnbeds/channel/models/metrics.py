"""The paper's measures of accuracy (its Eqs. 26 to 29), and those of the fluctuations and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.channel.models.fields import Arrays, Reconstruction
from pinnbeds.io.channel import Plane
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas
from pinnbeds.physics.norms import rms

SCORED = ("rho", "T", "P", "cp", "c", "mu", "kappa")
BULK = ("rho", "T", "P")
Scores = dict[str, float]


def r2(true: np.ndarray, predicted: np.ndarray) -> float:
    """Undefined for a constant truth, such as the pressure."""
    return float(1 - np.mean((true - predicted) ** 2) / np.var(true)) if np.ptp(true) > 0 else np.nan


def rmse(true: np.ndarray, predicted: np.ndarray | float) -> float:
    return rms(true - predicted)


def nrmse(true: np.ndarray, predicted: np.ndarray) -> float:
    return rmse(true, predicted) / float(np.mean(true))


def mape(true: np.ndarray, predicted: np.ndarray) -> float:
    return float(100 * np.mean(np.abs(1 - predicted / true)))


def mean_dice(true: np.ndarray, predicted: np.ndarray) -> float:
    """Over the classes that occur in either."""
    pairs = ((true == label, predicted == label) for label in np.union1d(true, predicted))
    return float(np.mean([2 * np.sum(a & b) / (a.sum() + b.sum()) for a, b in pairs]))


@dataclass(frozen=True, eq=False)
class Truth:
    """Held-out planes as one list of points."""

    flow: FluidInChannel
    planes: Sequence[Plane]

    @cached_property
    def _known(self) -> list[np.ndarray]:
        return [np.isfinite(p.T + p.u + p.v + (0 if p.w is None else p.w)) for p in self.planes]

    def points(self, fields: Sequence[np.ndarray | None]) -> np.ndarray:
        """The known points of one field for each plane."""
        pairs = zip(fields, self._known, strict=True)
        return np.concatenate(
            [np.broadcast_to(np.asarray(field), known.shape)[known] for field, known in pairs]
        )

    @cached_property
    def state(self) -> Arrays:
        """The data's pressure is the case's: a low-Mach flow has no other."""
        state = self.state_of(self.planes)
        return state | {"P": np.full_like(state["T"], self.flow.fluid.pressure)}

    def state_of(self, estimates: Sequence[Reconstruction | Plane]) -> Arrays:
        rho, T = self.points([e.rho for e in estimates]), self.points([e.T for e in estimates])
        with np.errstate(all="ignore"):  # a model that ignores the equation of state can give unstable states
            return realgas.properties(self.flow.fluid.substance, rho, T)

    @cached_property
    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct heights, and each point's index among them."""
        y, row = np.unique(self.points([plane.y[:, None] for plane in self.planes]), return_inverse=True)
        return y, row

    def profile(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.rows[1], values) / np.bincount(self.rows[1])

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        areas = self.points([np.outer(np.gradient(p.y), np.gradient(p.x)) for p in self.planes])
        return np.repeat(np.arange(len(self.planes)), [known.sum() for known in self._known]), areas

    def bulk(self, values: np.ndarray) -> np.ndarray:
        """Each plane's mean by area."""
        plane, area = self._cells
        return np.bincount(plane, area * values) / np.bincount(plane, area)

    def scores(self, estimates: Sequence[Reconstruction]) -> Scores:
        state, scores = self.state_of(estimates), {}
        for name in SCORED:
            finite = np.isfinite(state[name]) & np.isfinite(self.state[name])
            for measure in (rmse, r2, nrmse, mape):
                pair = self.state[name][finite], state[name][finite]
                scores[f"{name}_{measure.__name__}"] = measure(*pair) if finite.any() else np.nan
        for name in BULK:
            scores[f"{name}_bulk_error"] = mape(self.bulk(self.state[name]), self.bulk(state[name]))
        for name in ("rho", "T"):
            fluctuations = (z - self.profile(z)[self.rows[1]] for z in (self.state[name], state[name]))
            scores[f"{name}_fluctuation_r2"] = r2(*fluctuations)
        regimes = realgas.regimes(self.flow.fluid.substance, self.flow.fluid.pressure)
        true, predicted = regimes.classify(self.state["T"]), regimes.classify(state["T"])
        scores |= {
            "P_largest_error": float(np.max(np.abs(state["P"] / self.state["P"] - 1))),
            "unstable_share": float(np.mean(~np.isfinite(state["c"]))),
            "regime_accuracy": float(np.mean(true == predicted)),
            "regime_dice": mean_dice(true, predicted),
        }
        if estimates[0].low is not None:
            low, high = self.points([e.low for e in estimates]), self.points([e.high for e in estimates])
            scores["coverage"] = float(np.mean((low <= self.state["T"]) & (self.state["T"] <= high)))
        return scores
