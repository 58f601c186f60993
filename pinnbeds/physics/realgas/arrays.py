"""The few functions that operators cannot express, for whichever library holds the values."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

Array = Any
"""A float, a NumPy array or a TensorFlow tensor."""

_NUMPY = SimpleNamespace(log=np.log, exp=np.exp, cos=np.cos, acos=np.acos, where=np.where, frozen=np.asarray)


def functions(value: Array) -> SimpleNamespace:
    """``log``, ``exp``, ``cos``, ``acos``, ``where``, and ``frozen``, which no gradient passes."""
    tf = sys.modules.get("tensorflow")
    if tf is None or not tf.is_tensor(value):
        return _NUMPY
    return SimpleNamespace(
        log=tf.math.log, exp=tf.exp, cos=tf.cos, acos=tf.acos, where=tf.where, frozen=tf.stop_gradient
    )


def at_least(value: Array, floor: float) -> Array:
    return functions(value).where(value > floor, value, floor + 0 * value)
