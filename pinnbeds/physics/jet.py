"""Fields that know their own derivatives, so that an equation can be written as it is printed.

A ``Jet`` does only arithmetic on its arrays, which may be NumPy's or TensorFlow's. Derivatives are
worked out when asked for, so an expression costs no more than the orders that it uses.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

Order = tuple[int, int]
"""How many times to differentiate by x and by y."""


def splits(order: Order) -> Iterator[tuple[int, Order, Order]]:
    """Leibniz's rule: each way to share ``order`` between two factors, with its multiplicity."""
    i, j = order
    for a in range(i + 1):
        for b in range(j + 1):
            yield math.comb(i, a) * math.comb(j, b), (a, b), (i - a, j - b)


def _plus(a: Any, b: Any) -> Any:
    return b if a is None else a if b is None else a + b


class Jet:
    """A function of (x, y) at some points. ``jet[i, j]`` is a derivative, or None if identically zero."""

    __array_ufunc__ = None

    def __init__(self, derivative: Callable[[Order], Any]) -> None:
        self._derivative = derivative
        self._known: dict[Order, Any] = {}

    def __getitem__(self, order: Order) -> Any:
        if order not in self._known:
            self._known[order] = self._derivative(order)
        return self._known[order]

    @property
    def value(self) -> Any:
        value = self[0, 0]
        return 0.0 if value is None else value

    @property
    def dx(self) -> "Jet":
        return Jet(lambda order: self[order[0] + 1, order[1]])

    @property
    def dy(self) -> "Jet":
        return Jet(lambda order: self[order[0], order[1] + 1])

    def _linear(self, operation: Callable[[Any], Any]) -> "Jet":
        return Jet(lambda order: None if (part := self[order]) is None else operation(part))

    def __add__(self, other: Any) -> "Jet":
        if isinstance(other, Jet):
            return Jet(lambda order: _plus(self[order], other[order]))
        return Jet(lambda order: _plus(self[order], other) if order == (0, 0) else self[order])

    def __mul__(self, other: Any) -> "Jet":
        if not isinstance(other, Jet):
            return self._linear(lambda part: part * other)

        def leibniz(order: Order) -> Any:
            total = None
            for count, mine, theirs in splits(order):
                if (a := self[mine]) is not None and (b := other[theirs]) is not None:
                    total = _plus(total, a * b if count == 1 else count * a * b)
            return total

        return Jet(leibniz)

    __radd__ = __add__
    __rmul__ = __mul__

    def __matmul__(self, matrix: Any) -> "Jet":
        return self._linear(lambda part: part @ matrix)

    def __neg__(self) -> "Jet":
        return self._linear(lambda part: -part)

    def __sub__(self, other: Any) -> "Jet":
        return self + -other

    def __rsub__(self, other: Any) -> "Jet":
        return -self + other

    def __truediv__(self, other: Any) -> "Jet":
        return self * (1 / other)

    def __rtruediv__(self, other: Any) -> "Jet":
        return _Composed(self, lambda u: 1 / u, lambda f: -f * f) * other

    def __pow__(self, n: float) -> "Jet":
        return self * self if n == 2 else _Composed(self, lambda u: u**n, lambda f: n * f / self)

    def __rpow__(self, base: float) -> "Jet":
        return _Composed(self, lambda u: base**u, lambda f: math.log(base) * f)


class _Composed(Jet):
    """The chain rule for ``function(inner)``, given its ``slope`` in terms of the result."""

    def __init__(self, inner: Jet, function: Callable[[Any], Any], slope: Callable[[Jet], Jet]) -> None:
        super().__init__(self._chain)
        self._inner, self._function, self._slope = inner, function, slope

    @cached_property
    def _gradient(self) -> tuple[Jet, Jet]:
        slope = self._slope(self)
        return self._inner.dx * slope, self._inner.dy * slope

    def _chain(self, order: Order) -> Any:
        i, j = order
        if order == (0, 0):
            return self._function(self._inner.value)
        return self._gradient[0][i - 1, j] if i else self._gradient[1][i, j - 1]


def constant(value: Callable[[], Any]) -> Jet:
    """A quantity that does not vary in space, fetched only if it is used."""
    return Jet(lambda order: value() if order == (0, 0) else None)


def coordinates(x: Any, y: Any) -> tuple[Jet, Jet]:
    return Jet({(0, 0): x, (1, 0): 1.0}.get), Jet({(0, 0): y, (0, 1): 1.0}.get)


def tanh(u: Jet) -> Jet:
    return _Composed(u, np.tanh, lambda f: 1 - f * f)


def log(u: Jet) -> Jet:
    return _Composed(u, np.log, lambda _: 1 / u)
