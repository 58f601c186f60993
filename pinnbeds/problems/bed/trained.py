"""One condition's trained network and parameters: evaluated anywhere, and stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pinnbeds.physics import jet
from pinnbeds.physics.bed import Bed
from pinnbeds.physics.jet import Jet
from pinnbeds.problems.bed.fields import inside, observable
from pinnbeds.problems.bed.networks import Layout
from pinnbeds.training.network import Features, Network

_CHUNK = 20_000


@dataclass(frozen=True)
class Trained:
    layout: Layout
    network: Network
    weights: np.ndarray
    parameters: dict[str, float]

    def jets(self, x: np.ndarray, y: np.ndarray) -> tuple[Jet, dict[str, Jet]]:
        """The coordinate ``x`` and the fields, at points in the bed."""
        x, y = inside(self.layout.bed, x, y)
        raw, (across, along) = Features(self.network, x, y).outputs(self.weights), jet.coordinates(x, y)
        return across, self.layout.transform(across, along, raw, self.parameters)

    def at(self, x: np.ndarray, y: np.ndarray, *kinds: str) -> dict[str, np.ndarray]:
        found = {kind: np.empty(len(x)) for kind in kinds}
        for start in range(0, len(x), _CHUNK):
            part = slice(start, start + _CHUNK)
            jets = self.jets(x[part], y[part])
            for kind in kinds:
                found[kind][part] = observable(kind, self.layout.bed, *jets, self.parameters).value
        return found

    def arrays(self) -> dict[str, np.ndarray]:
        layout = self.layout
        groups: dict[str, Mapping[str, Any]] = {
            "hidden": self.network.hidden(),
            "parameters": self.parameters,
            "estimate": layout.estimate,
        }
        arrays = {
            f"{group}.{name}": np.asarray(v) for group, values in groups.items() for name, v in values.items()
        }
        return arrays | {
            "weights": self.weights,
            "layout": np.array([layout.temperature_scale, layout.resolution]),
        }

    @classmethod
    def restore(cls, bed: Bed, arrays: Mapping[str, np.ndarray]) -> "Trained":
        parameters, estimate = (
            {name: float(value) for name, value in within(arrays, group).items()}
            for group in ("parameters", "estimate")
        )
        layout = Layout(bed, estimate, *map(float, arrays["layout"]))
        network = layout.network(np.random.default_rng(0)).with_hidden(within(arrays, "hidden"))
        return cls(layout, network, arrays["weights"], parameters)


def within(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(f"{prefix}."): value
        for name, value in arrays.items()
        if name.startswith(f"{prefix}.")
    }
