"""Separable tanh networks of two coordinates.

Each named output is a sum of blocks. A block multiplies two hidden layers of one variable each,
``sum_ij W_ij first_i(x, y) second_j(x, y)``. The hidden units are spread evenly over their variable
and then frozen, so the outputs are linear in the trained weights ``W``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import scipy.linalg

from pinnbeds.physics import jet
from pinnbeds.physics.jet import Jet, Order

_gauss = cache(np.polynomial.legendre.leggauss)
Function = Callable[[Any, Any, Any], Any]
"""Of ``x``, ``y`` and the module whose ``tanh`` and ``log`` suit them."""


@dataclass(frozen=True)
class Layer:
    """``tanh(variable * kernel + bias) @ mixing``, times an optional ``gain``; shape (points, units)."""

    variable: Function
    kernel: np.ndarray
    bias: np.ndarray
    mixing: np.ndarray
    gain: Function | None = None

    @classmethod
    def spread(
        cls, variable: Function, units: int, rng: np.random.Generator, gain: Function | None = None
    ) -> "Layer":
        """Units with jittered centres over a ``variable`` in [-1, 1], mixed to be orthonormal there."""
        # The widest units that keep the mixing's condition number near 1e8. The first is constant.
        slope = 0.075 * units
        centres = np.linspace(-1, 1, units - 1) + rng.uniform(-0.1, 0.1, units - 1) / units
        kernel, bias = np.r_[0.0, np.full(units - 1, slope)], np.r_[1.0, -slope * centres]
        nodes, weights = _gauss(2 * units)
        triangle = np.linalg.qr(np.tanh(nodes[:, None] * kernel + bias) * np.sqrt(weights / 2)[:, None], "r")
        return cls(variable, kernel, bias, scipy.linalg.solve_triangular(triangle, np.eye(units)), gain)

    def __call__(self, x: Any, y: Any, xp: Any) -> Any:
        units = xp.tanh(self.variable(x, y, xp) * self.kernel + self.bias) @ self.mixing
        return units * self.gain(x, y, xp) if self.gain else units

    def __len__(self) -> int:
        return len(self.bias)


Block = tuple[Layer, Layer]


@dataclass(frozen=True)
class Network:
    """The architecture. Its weights are one flat vector, in the order of the outputs and their blocks."""

    outputs: Mapping[str, Sequence[Block]]

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where each output's weights lie in the vector."""
        places, start = {}, 0
        for name, blocks in self.outputs.items():
            places[name] = slice(start, start := start + sum(len(a) * len(b) for a, b in blocks))
        return places

    @property
    def size(self) -> int:
        return max(place.stop for place in self.places.values())

    def hidden(self) -> dict[str, np.ndarray]:
        """The frozen weights, as plain arrays."""
        return {
            f"{name}.{b}.{side}": np.vstack([layer.kernel, layer.bias, layer.mixing])
            for name, blocks in self.outputs.items()
            for b, block in enumerate(blocks)
            for side, layer in enumerate(block)
        }

    def with_hidden(self, arrays: Mapping[str, np.ndarray]) -> "Network":
        def restored(layer: Layer, key: str) -> Layer:
            return replace(layer, kernel=arrays[key][0], bias=arrays[key][1], mixing=arrays[key][2:])

        return Network(
            {
                name: [
                    (restored(a, f"{name}.{n}.0"), restored(b, f"{name}.{n}.1"))
                    for n, (a, b) in enumerate(blocks)
                ]
                for name, blocks in self.outputs.items()
            }
        )


class Features:
    """A network's hidden layers at fixed points, with their derivatives, each computed once."""

    def __init__(self, network: Network, x: np.ndarray, y: np.ndarray) -> None:
        self.network, self.count = network, len(x)
        self._columns = jet.coordinates(x[:, None], y[:, None])
        self._layers: dict[int, Jet] = {}

    def _blocks(self, name: str) -> list[tuple[Jet, Jet]]:
        for layer in (layer for block in self.network.outputs[name] for layer in block):
            if id(layer) not in self._layers:
                self._layers[id(layer)] = layer(*self._columns, jet)
        return [(self._layers[id(a)], self._layers[id(b)]) for a, b in self.network.outputs[name]]

    def evaluate(self, name: str, order: Order, weights: np.ndarray) -> np.ndarray:
        """A derivative of one output. Weights of shape (size, k) give shape (points, k)."""
        own = weights[self.network.places[name]]
        total = np.zeros((self.count, own[0].size))
        for (first, second), (a, b) in zip(self._blocks(name), self.network.outputs[name], strict=True):
            block, own = own[: len(a) * len(b)].reshape(len(a), -1), own[len(a) * len(b) :]
            for count, mine, theirs in jet.splits(order):
                if first[mine] is not None and second[theirs] is not None:
                    half = (first[mine] @ block).reshape(self.count, len(b), -1)
                    total += count * np.einsum("njk,nj->nk", half, second[theirs])
        return total.reshape(self.count, *weights.shape[1:])

    def outputs(self, weights: np.ndarray) -> dict[str, Jet]:
        def output(name: str) -> Jet:
            return Jet(lambda order: self.evaluate(name, order, weights))

        return {name: output(name) for name in self.network.outputs}

    def jacobian(self, name: str, slopes: Mapping[Order, np.ndarray]) -> np.ndarray:
        """Of ``sum(slopes[order] * that derivative of the output)`` by the output's weights."""
        parts = []
        for first, second in self._blocks(name):
            partners: dict[Order, np.ndarray] = {}
            for order, slope in slopes.items():
                for count, mine, theirs in jet.splits(order):
                    if first[mine] is not None and second[theirs] is not None:
                        partners[mine] = partners.get(mine, 0) + (count * slope)[:, None] * second[theirs]
            left = np.stack([first[mine] for mine in partners], axis=2)
            parts.append((left @ np.stack(list(partners.values()), axis=1)).reshape(self.count, -1))
        return np.hstack(parts) if len(parts) > 1 else parts[0]
