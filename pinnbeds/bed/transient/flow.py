"""The error of a transient's flow meter, in which a moving front is far from linear.

The error model takes each input's error as linear. So a rough fit lets the flow move, and the rest works
about the flow that it finds. The residuals are then carried back to the stated flow along their slope: the
error model can undo that exactly, and still sees how far the meter is off.
"""

from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.bed.study import Condition, Study
from pinnbeds.bed.trust import accuracies
from pinnbeds.bed.trust.setup import Setup, halves
from pinnbeds.io.stated import Accuracy
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Group, Term, Unknown

FLOW = "flow"
"""Among a trained network's parameters, its flow over the stated one."""


@dataclass(frozen=True)
class Meter:
    condition: Condition
    key: str
    accuracy: Accuracy

    @classmethod
    def of(cls, condition: Condition, study: Study) -> "Meter | None":
        """None if the flow is exact, or if an unknown heat capacity sets the front's speed anyway."""
        inlet = condition.settings.inlet
        if inlet is None or "heat_capacity" in study.bounds:
            return None
        key = f"inlet.{inlet.rate[0]}"
        accuracy = accuracies.doubted(condition, accuracies.is_measured(study)).get(key)
        return cls(condition, key, accuracy) if accuracy else None

    @property
    def factor(self) -> Unknown:
        """The true flow over the stated one."""
        return Unknown(f"{self.condition.name}/{FLOW}", 1.0, bounds=(0.5, 2.0))

    @property
    def _share(self) -> float:
        stated = self.condition.inputs[self.key]
        return self.accuracy.of(float(stated)) / stated

    def prior(self) -> Term:
        def residuals(t: Jet, fields: dict[str, Jet], parameters: dict[str, Jet]) -> list[Jet]:
            return [(parameters[self.factor.name] - 1) / self._share]

        return Term.at("flow", {"t": np.zeros(1)}, residuals, group=Group(self.factor.name, 1.0, 0.0))

    def corrected(self, factor: float) -> Condition:
        flow = self.condition.inputs[self.key].shifted(self.accuracy, (factor - 1) / self._share)
        bed, _ = self.condition.shifted({self.key: flow})
        return replace(self.condition, settings=self.condition.settings_with({self.key: flow}), bed=bed)

    def back(self, setup: Setup) -> np.ndarray:
        """What the stated flow would add to the readings of a ``corrected`` setup, were they linear in it."""
        slope, _ = halves(*(setup.effect(self.key, self.accuracy, errors) for errors in (1, -1)))
        return -slope * self.change(setup.condition) / self._share

    def change(self, corrected: Condition) -> float:
        """As a share of the stated flow."""
        return corrected.inputs[self.key] / self.condition.inputs[self.key] - 1
