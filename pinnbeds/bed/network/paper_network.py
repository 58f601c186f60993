"""The paper's one network for u, v, p and T (Wang et al., Eqs. 1 and 2), once trained."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pinnbeds.io.arrays import prefixed, under

OUTPUTS = ("u", "v", "p", "T")


@dataclass(frozen=True)
class PaperNetwork:
    layers: list[np.ndarray]
    """Kernels and biases in turn."""
    inputs: np.ndarray
    outputs: np.ndarray
    """Like ``inputs``, a row of centres and a row of scales."""
    parameters: dict[str, float]

    def at(self, points: Mapping[str, np.ndarray], *kinds: str) -> dict[str, np.ndarray]:
        x, y = points["x"], points["y"]
        found = self._forward(x, y)
        found["pressure_drop"] = (
            self._forward(x, 0 * y)["p"] - self._forward(x, 0 * y + 2 * self.inputs[0, 1])["p"]
        )
        return {kind: found[kind] for kind in kinds if kind in found}

    def _forward(self, x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
        signal = (np.column_stack([x, y]) - self.inputs[0]) / self.inputs[1]
        for kernel, bias in zip(self.layers[:-2:2], self.layers[1:-2:2], strict=True):
            signal = np.tanh(signal @ kernel + bias)
        signal = self.outputs[0] + self.outputs[1] * (signal @ self.layers[-2] + self.layers[-1])
        return dict(zip(OUTPUTS, signal.T, strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {f"layers.{n}": layer for n, layer in enumerate(self.layers)}
        arrays |= prefixed("parameters", self.parameters)
        return arrays | {"inputs": self.inputs, "outputs": self.outputs}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "PaperNetwork":
        layers = [arrays[f"layers.{n}"] for n in range(len(under("layers", arrays)))]
        parameters = {name: float(value) for name, value in under("parameters", arrays).items()}
        return cls(layers, arrays["inputs"], arrays["outputs"], parameters)
