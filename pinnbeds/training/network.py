"""Separable tanh networks of one to three named coordinates.

Each named output is a sum of blocks. A block multiplies one, two or three hidden layers of one variable
each: with two, ``sum_ij W_ij first_i second_j``. The hidden units are spread evenly over their variable
and then frozen, so the outputs are linear in the trained weights ``W``.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import scipy.linalg

from pinnbeds.physics import jet
from pinnbeds.physics.jet import Jet, Order

_gauss = cache(np.polynomial.legendre.leggauss)
Points = Mapping[str, np.ndarray]
"""Each coordinate's values, shape (points,)."""
Function = Callable[..., Any]
"""Of ``(*coordinates, xp)``, where ``xp`` is the module whose ``tanh`` and ``log`` suit them."""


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
        cls,
        variable: Function,
        units: int,
        rng: np.random.Generator,
        gain: Function | None = None,
        sharpness: float = 0.075,
    ) -> "Layer":
        """Units with jittered centres over a ``variable`` in [-1, 1], mixed to be orthonormal there."""
        # The widest units that keep the mixing's condition number near 1e8. The first is constant.
        slope = sharpness * units
        centres = np.linspace(-1, 1, units - 1) + rng.uniform(-0.1, 0.1, units - 1) / units
        kernel, bias = np.r_[0.0, np.full(units - 1, slope)], np.r_[1.0, -slope * centres]
        nodes, weights = _gauss(2 * units)
        triangle = np.linalg.qr(np.tanh(nodes[:, None] * kernel + bias) * np.sqrt(weights / 2)[:, None], "r")
        return cls(variable, kernel, bias, scipy.linalg.solve_triangular(triangle, np.eye(units)), gain)

    def __call__(self, coordinates: Sequence[Any], xp: Any) -> Any:
        units = xp.tanh(self.variable(*coordinates, xp) * self.kernel + self.bias) @ self.mixing
        return units * self.gain(*coordinates, xp) if self.gain else units

    def __len__(self) -> int:
        return len(self.bias)


Block = tuple[Layer, ...]


def block_size(block: Block) -> int:
    return math.prod(map(len, block))


@dataclass(frozen=True)
class Network:
    """The architecture. Its weights are one flat vector, in the order of the outputs and their blocks."""

    outputs: Mapping[str, Sequence[Block]]

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where each output's weights lie in the vector."""
        places, start = {}, 0
        for name, blocks in self.outputs.items():
            places[name] = slice(start, start := start + sum(map(block_size, blocks)))
        return places

    @property
    def size(self) -> int:
        return max((place.stop for place in self.places.values()), default=0)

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
                    tuple(restored(layer, f"{name}.{b}.{side}") for side, layer in enumerate(block))
                    for b, block in enumerate(blocks)
                ]
                for name, blocks in self.outputs.items()
            }
        )


def _outer(first: Jet, rest: Jet) -> Jet:
    product = first.linear(lambda part: part[:, :, None]) * rest.linear(lambda part: part[:, None, :])
    return product.linear(lambda part: part.reshape(len(part), -1))


class Features:
    """A network's hidden layers at fixed points, with their derivatives, each computed once."""

    def __init__(self, network: Network, points: Points) -> None:
        self.network, self.count = network, len(next(iter(points.values())))
        self._columns = list(jet.coordinates(**{axis: at[:, None] for axis, at in points.items()}).values())
        self._known: dict[tuple[int, ...], dict[Order, Any]] = {}
        self._products: dict[tuple[int, ...], Jet] = {}

    def forget_workings(self) -> None:
        """Keep the derivatives found so far. The steps that led to them take ten times the memory."""
        self._products.clear()

    def _product(self, layers: Block) -> Jet:
        """Every product of one unit from each layer, shape (points, products)."""
        key = tuple(map(id, layers))
        if key not in self._products:
            make: Callable[[], Jet]
            if not layers:
                make = partial(jet.constant, partial(np.ones, (self.count, 1)))
            elif len(layers) == 1:
                make = partial(layers[0], self._columns, jet)
            else:
                make = partial(_outer, self._product(layers[:1]), self._product(layers[1:]))
            working = cache(make)
            self._products[key] = Jet(lambda order: working()[order], self._known.setdefault(key, {}))
        return self._products[key]

    def _blocks(self, name: str) -> list[tuple[Jet, Jet]]:
        return [(self._product(block[:1]), self._product(block[1:])) for block in self.network.outputs[name]]

    def factors(self, name: str, order: Order) -> Iterator[tuple[slice, int, np.ndarray, np.ndarray]]:
        """A derivative of an output sums ``count * left_i W_ij right_j``, for these places of ``W``."""
        start = self.network.places[name].start
        for (first, second), layers in zip(self._blocks(name), self.network.outputs[name], strict=True):
            place = slice(start, start := start + block_size(layers))
            for count, mine, theirs in jet.splits(order):
                if first[mine] is not None and second[theirs] is not None:
                    yield place, count, first[mine], second[theirs]

    def evaluate(self, name: str, order: Order, weights: np.ndarray) -> np.ndarray:
        """A derivative of one output. Weights of shape (size, k) give shape (points, k)."""
        total = np.zeros((self.count, weights[0].size))
        for place, count, left, right in self.factors(name, order):
            # With the summed index last, einsum is twice as fast.
            block = weights[place].reshape(left.shape[1], right.shape[1], -1).swapaxes(1, 2)
            half = (left @ block.reshape(len(block), -1)).reshape(self.count, *block.shape[1:])
            total += count * np.einsum("nkj,nj->nk", half, right)
        return total.reshape(self.count, *weights.shape[1:])

    def outputs(self, weights: np.ndarray) -> dict[str, Jet]:
        def output(name: str) -> Jet:
            return Jet(lambda order: self.evaluate(name, order, weights))

        return {name: output(name) for name in self.network.outputs}

    def jacobian(self, name: str, slopes: Mapping[Order, np.ndarray]) -> np.ndarray:
        """Of ``sum(slopes[order] * that derivative of the output)`` by the output's weights."""
        parts = []
        for (first, second), layers in zip(self._blocks(name), self.network.outputs[name], strict=True):
            partners: dict[Order, np.ndarray] = {}
            for order, slope in slopes.items():
                for count, mine, theirs in jet.splits(order):
                    if first[mine] is not None and second[theirs] is not None:
                        partners[mine] = partners.get(mine, 0) + (count * slope)[:, None] * second[theirs]
            if not partners:
                parts.append(np.zeros((self.count, block_size(layers))))
                continue
            left = np.stack([first[mine] for mine in partners], axis=2)
            parts.append((left @ np.stack(list(partners.values()), axis=1)).reshape(self.count, -1))
        return np.hstack(parts) if len(parts) > 1 else parts[0]
