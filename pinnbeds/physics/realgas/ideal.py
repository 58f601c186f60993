"""The ideal gas, from NASA-7 polynomials. Below their range the heat capacity keeps its last value."""

from pinnbeds.physics.realgas.arrays import Array, at_least
from pinnbeds.physics.realgas.substances import Substance

COLDEST, HOTTEST = 200.0, 1000.0


def heat_capacity(fluid: Substance, T: Array) -> Array:
    a, t = fluid.nasa, at_least(T, COLDEST)
    return fluid.gas_constant * (a[0] + t * (a[1] + t * (a[2] + t * (a[3] + t * a[4]))))


def enthalpy(fluid: Substance, T: Array) -> Array:
    a, t = fluid.nasa, at_least(T, COLDEST)
    in_range = a[5] + t * (a[0] + t * (a[1] / 2 + t * (a[2] / 3 + t * (a[3] / 4 + t * a[4] / 5))))
    return fluid.gas_constant * in_range + heat_capacity(fluid, T) * (T - t)
