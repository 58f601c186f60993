"""Peng and Robinson's equation of state (Masclans et al. 2023, Eq. 12) and its departure functions.

Everything is by the kilogram: ``v`` is ``1 / rho``.
"""

import math

from pinnbeds.physics.realgas import ideal
from pinnbeds.physics.realgas.arrays import Array, at_least, functions
from pinnbeds.physics.realgas.substances import Substance

_ROOT2 = math.sqrt(2)


def covolume(fluid: Substance) -> float:
    """``b``. No state is denser than ``1 / b``."""
    return 0.077796 * fluid.gas_constant * fluid.critical_temperature / fluid.critical_pressure


def _attraction_line(fluid: Substance) -> tuple[float, float]:
    """``(m, n)`` such that ``a(T) = (m - n sqrt(T))^2``."""
    omega, Tc = fluid.acentric_factor, fluid.critical_temperature
    if omega > 0.49:  # the 1978 fit for heavy molecules
        slope = 0.379642 + 1.48503 * omega - 0.164423 * omega**2 + 0.016666 * omega**3
    else:
        slope = 0.37464 + 1.54226 * omega - 0.26992 * omega**2
    critical = fluid.gas_constant * Tc * math.sqrt(0.457236 / fluid.critical_pressure)
    return critical * (1 + slope), critical * slope / math.sqrt(Tc)


def _attraction(fluid: Substance, T: Array) -> tuple[Array, Array, Array]:
    """``a`` and its first two derivatives."""
    m, n = _attraction_line(fluid)
    root = T**0.5
    return (m - n * root) ** 2, n * n - m * n / root, m * n / (2 * T * root)


def _denominator(v: Array, b: float) -> Array:
    return v * v + 2 * b * v - b * b


def pressure(fluid: Substance, rho: Array, T: Array) -> Array:
    v, b = 1 / rho, covolume(fluid)
    return fluid.gas_constant * T / (v - b) - _attraction(fluid, T)[0] / _denominator(v, b)


def temperature(fluid: Substance, rho: Array, P: Array) -> Array:
    """Exact: at a given density the equation of state is a quadratic in ``sqrt(T)``."""
    v, b = 1 / rho, covolume(fluid)
    m, n = _attraction_line(fluid)
    d = _denominator(v, b)
    square, half_linear, constant = fluid.gas_constant / (v - b) - n * n / d, m * n / d, P + m * m / d
    return (constant / (half_linear + (half_linear**2 + square * constant) ** 0.5)) ** 2


def density(fluid: Substance, T: Array, P: float) -> Array:
    """The one physical root of the cubic in the compressibility ``Z``, at a supercritical pressure."""
    fluid.require_supercritical(P)
    RT = fluid.gas_constant * T
    A, B = _attraction(fluid, T)[0] / RT * (P / RT), covolume(fluid) * P / RT
    c2, c1, c0 = B - 1, A - B * (3 * B + 2), B * (B * (B + 1) - A)
    Z = functions(T).frozen(_largest_root(c2, c1, c0))
    # Newton's steps restore the digits that the closed form loses, and carry exact derivatives.
    for _ in range(2):
        Z = Z - (((Z + c2) * Z + c1) * Z + c0) / ((3 * Z + 2 * c2) * Z + c1)
    return P / (Z * RT)


def _largest_root(c2: Array, c1: Array, c0: Array) -> Array:
    """Of ``Z^3 + c2 Z^2 + c1 Z + c0``: Cardano's form for one real root, Viete's for three."""
    f, tiny = functions(c0), 1e-20
    p, q = c1 / 3 - c2 * c2 / 9, c2 * c1 / 6 - c0 / 2 - c2 * c2 * c2 / 27
    discriminant = q * q + p * p * p
    u = (abs(q) + at_least(discriminant, tiny) ** 0.5) ** (1 / 3)
    single = f.where(q > 0, u - p / u, p / u - u)
    radius = at_least(-p, tiny) ** 0.5
    triple = 2 * radius * f.cos(f.acos(q / f.where(abs(q) > radius**3, abs(q), radius**3)) / 3)
    return f.where(discriminant > 0, single, triple) - c2 / 3


def _departure_integral(fluid: Substance, rho: Array) -> Array:
    """The integral of ``1 / (v^2 + 2 b v - b^2)`` from infinite volume."""
    b = covolume(fluid)
    ratio = (1 + (1 - _ROOT2) * b * rho) / (1 + (1 + _ROOT2) * b * rho)
    return functions(ratio).log(ratio) / (2 * _ROOT2 * b)


def enthalpy(fluid: Substance, rho: Array, T: Array) -> Array:
    a, da, _ = _attraction(fluid, T)
    flow_work = pressure(fluid, rho, T) / rho - fluid.gas_constant * T
    return ideal.enthalpy(fluid, T) + flow_work + (a - T * da) * _departure_integral(fluid, rho)


def _pressure_slopes(fluid: Substance, rho: Array, T: Array) -> tuple[Array, Array]:
    """``dP/dT`` at constant density, and ``dP/drho`` at constant temperature."""
    v, b, R = 1 / rho, covolume(fluid), fluid.gas_constant
    a, da, _ = _attraction(fluid, T)
    d = _denominator(v, b)
    return R / (v - b) - da / d, R * T * (v / (v - b)) ** 2 - 2 * a * (v + b) * (v / d) ** 2


def heat_capacities(fluid: Substance, rho: Array, T: Array) -> tuple[Array, Array]:
    """``(cp, cv)``."""
    departure = -T * _attraction(fluid, T)[2] * _departure_integral(fluid, rho)
    cv = ideal.heat_capacity(fluid, T) - fluid.gas_constant + departure
    by_T, by_rho = _pressure_slopes(fluid, rho, T)
    return cv + T * (by_T / rho) ** 2 / by_rho, cv


def sound_speed(fluid: Substance, rho: Array, T: Array) -> Array:
    cp, cv = heat_capacities(fluid, rho, T)
    return (cp / cv * _pressure_slopes(fluid, rho, T)[1]) ** 0.5
