"""The laws that a case leaves out: whether the data want them, and how far they would move the unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.parameters import Parameter
from pinnbeds.bed.stored import Stored
from pinnbeds.bed.study import Condition
from pinnbeds.bed.trust.causes import MODEL
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.setup import Setup
from pinnbeds.bed.unknowns import typical
from pinnbeds.errors import UntrustedError
from pinnbeds.inference.assessment import LEVEL, Assessment
from pinnbeds.inference.suspects import Suspect
from pinnbeds.physics.norms import rms

MATERIAL = 0.1
"""The share of an unknown, or of a misfit, from which a change in it matters."""
INERTIA = 0.55
"""Forchheimer's coefficient times the root of the permeability, in most packings (Ward, 1964)."""


@dataclass(frozen=True)
class Rival:
    parameter: Parameter
    absent: float
    step: float
    """The change in its value that has the ``suspect``'s effect."""
    suspect: Suspect


def left_out(parameter: Parameter, condition: Condition | Stored) -> bool:
    settings = condition.settings
    keys = {PARAMETERS[name].key for name in settings.named}
    possible = all(key in keys or settings.entry(key) is not None for key in parameter.needs)
    return possible and parameter.name not in settings.named and parameter.acts(condition.bed)


def rivals(review: Review, names: Sequence[str]) -> Iterator[Rival]:
    rig = review.rig
    sizes = typical(rig.study, review.values())
    for parameter in map(PARAMETERS.__getitem__, names):
        lacking = [setup for setup in rig.setups if parameter.absent and left_out(parameter, setup.condition)]
        if not (parameter.absent and lacking and (step := 0.1 * parameter.scale(sizes))):
            continue
        name, absent = parameter.name, parameter.absent(lacking[0].solution.parameters)

        def change(setup: Setup) -> np.ndarray | None:
            # A finite step, since the response to a wall resistance is singular at zero.
            return setup.changed({name: absent + 2 * step}) / 2 if setup in lacking else None  # noqa: B023

        try:
            column = rig.by_setup(change)
        except UntrustedError:
            continue

        def says(size: float, p: Parameter = parameter, absent: float = absent, step: float = step) -> str:
            return f"the data want {p.name}, at about {absent + size * step:.2g} {p.unit}".strip() + _remedy(
                p.name
            )

        yield Rival(
            parameter,
            absent,
            step,
            Suspect.of_all(name, MODEL, column, says, parameter.sign == "not negative"),
        )


def _remedy(name: str) -> str:
    return f": list {name} under [unknowns], or give its value, which may be zero"


@dataclass(frozen=True)
class Rivalry:
    review: Review
    rivals: Sequence[Rival]

    @cached_property
    def _chosen(self) -> tuple[list[Rival], Assessment]:
        """One at a time, the likeliest of those that are significant and lower some misfit materially.

        A dense field makes any law significant, so together they must do twice as well as that.
        """
        fit = self.review.fit
        chosen: list[Rival] = []
        while left := {r.suspect.name: r for r in self.rivals if all(r is not c for c in chosen)}:
            findings = fit.findings([rival.suspect for rival in left.values()])
            if not findings or findings[0].p > LEVEL:
                break
            freed = fit.freeing(findings[0].suspect.effect / 0.1)
            if min(_remaining(freed, fit).values()) > 1 - MATERIAL:
                break
            fit = freed
            chosen.append(left[findings[0].suspect.name])
        enough = min(_remaining(fit, self.review.fit).values()) < 1 - 2 * MATERIAL
        return (chosen, fit) if enough else ([], self.review.fit)

    @property
    def wanted(self) -> list[Rival]:
        return self._chosen[0]

    @property
    def fit(self) -> Assessment:
        """With the wanted laws as further unknowns."""
        return self._chosen[1]

    @cached_property
    def _sizes(self) -> dict[str, float]:
        """Of the wanted ones together, in their steps."""
        steps = self.fit.step[len(self.review.theta) :] / 0.1
        return {rival.suspect.name: float(size) for rival, size in zip(self.wanted, steps, strict=True)}

    def _response(self, rival: Rival) -> np.ndarray:
        """How far each unknown moves for each unit of the rival's value."""
        review = self.review
        return review.slopes * (review.fit.estimator.gain @ rival.suspect.effect) / rival.step

    @cached_property
    def _pivot(self) -> float | None:
        """The temperature at which a wanted slope leaves the conductivity as it is. It is compared there."""
        n, bed = self.review.sought.get("conductivity"), self.review.rig.setups[0].condition.bed
        for rival in self.wanted if n is not None else ():
            if rival.suspect.name == "conductivity_slope":
                return float(bed.reference_temperature - self._response(rival)[n])
        return None

    def _moved(self) -> Iterator[tuple[str, float, float, np.ndarray]]:
        """Each determined unknown's value with the wanted laws, and its relative change with its slopes."""
        review, fit = self.review, self.fit
        for name, n in review.sought.items() if self.wanted else ():
            weights = np.eye(len(fit.step))[n] * review.slopes[n]
            for k, rival in enumerate(self.wanted, len(review.theta)):
                if (name, rival.suspect.name) == ("conductivity", "conductivity_slope"):
                    weights[k] = -self._response(rival)[n] * rival.step / 0.1
            change = weights @ fit.step - review.slopes[n] * review.fit.step[n]
            if not review.weak[n]:
                size = review.slopes[n] / review.relative[n]
                yield name, review.values()[name] + change, abs(change) / size, weights / size

    @property
    def _names(self) -> str:
        return " and ".join(rival.suspect.name for rival in self.wanted)

    def objection(self) -> str | None:
        fit = self.review.fit
        if self.review.rig.measured and not fit.explaining(
            fit.findings([r.suspect for r in self.wanted[:1]])
        ):
            return None
        for name, value, share, slopes in self._moved():
            if share > MATERIAL and share - MATERIAL > 1.96 * np.sqrt(
                slopes @ self.fit.budget.covariance @ slopes
            ):
                return (
                    f"the data want {self._names}, which would move {name} by {share:.0%}, to about "
                    f"{value:.3g} {PARAMETERS[name].unit}{_remedy(self.wanted[0].suspect.name)}"
                )
        return None

    def notes(self) -> Iterator[str]:
        if not self.wanted:
            return
        kind, left = min(_remaining(self.fit, self.review.fit).items(), key=lambda entry: entry[1])
        moved = [
            f"{name} to about {value:.3g} {PARAMETERS[name].unit}"
            + (f" at {self._pivot:.0f} K" if name == "conductivity" and self._pivot else "")
            for name, value, share, _ in self._moved()
            if share > MATERIAL / 10
        ]
        text = f"adding {self._names} to the model would leave {left:.0%} of the misfit of {kind}"
        yield text + (f", and move {' and '.join(moved)}" if moved else "")

    @cached_property
    def _alone(self) -> dict[str, tuple[float, float]]:
        """Each one's size and standard error, in its steps, if the data can show it."""
        findings = self.review.fit.findings([replace(r.suspect, positive=False) for r in self.rivals])
        return {finding.suspect.name: (finding.size, finding.std) for finding in findings}

    @cached_property
    def _inertia(self) -> tuple[Rival, float] | None:
        """Its size as is usual for the permeability, unless the data rule that out."""
        rival = next((r for r in self.rivals if r.suspect.name == "forchheimer"), None)
        if rival is None or not self.review.rig.rows.keys() & {"p", "pressure_drop"}:
            return None
        usual = INERTIA / self.review.rig.setups[0].solution.parameters["permeability"] ** 0.5 / rival.step
        size, std = self._alone.get("forchheimer", (usual, 0.0))
        return rival, max(size, 0.0) if abs(size - usual) > 3 * std and std < usual / 3 else usual

    def inertia(self) -> tuple[np.ndarray, str] | None:
        """The expected shift of the trained variables, and a sentence that says so, if permeability is one.

        A real bed always has inertia. A simulation may have been run without it, so there it has even odds.
        """
        n = self.review.sought.get("permeability")
        if self._inertia is None or n is None or self.review.weak[n]:
            return None
        rival, size = self._inertia
        shift = self.review.fit.estimator.gain @ rival.suspect.effect * size
        more = f"about {shift[n]:.0%}" if shift[n] < 0.5 else "half or more"
        return shift if self.review.rig.measured else shift / 2, (
            f"the case leaves out inertia, which in a usual packing would raise the permeability by {more}"
            + (_remedy("forchheimer") if len(self.review.rig.setups) > 1 else _ONE_FLOW)
        )

    def table(self) -> dict[str, dict[str, Any]]:
        """Each law's value, and the ``shifts`` of the unknowns that go with it. Wanted ones add up."""
        review, found = self.review, {}
        for rival in self.rivals:
            name = rival.suspect.name
            size, std = self._alone.get(name, (0.0, None))
            size = max(size, 0.0) if rival.suspect.positive else size
            size = self._sizes.get(
                name, self._inertia[1] if self._inertia and name == "forchheimer" else size
            )
            response = self._response(rival)
            found[name] = {
                "value": rival.absent + size * rival.step,
                "absent": rival.absent,
                "std": std and std * rival.step,
                "unit": rival.parameter.unit,
                "wanted": name in self._sizes,
                "shifts": {unknown: size * rival.step * response[n] for unknown, n in review.sought.items()},
                "response": {unknown: response[n] for unknown, n in review.sought.items()},
            }
        return found


_ONE_FLOW = ": give parameters.forchheimer, which may be zero, or fit it to drops at several flow rates"


def _remaining(after: Assessment, before: Assessment) -> dict[str, float]:
    """The share of each quantity's misfit that is left."""
    return {
        q.name: rms(after.left[q.rows] / q.scale) / (rms(before.left[q.rows] / q.scale) or np.inf)
        for q in before.quantities
    }
