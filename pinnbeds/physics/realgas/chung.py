"""Chung's dense-fluid transport, as in Poling, Prausnitz and O'Connell, Tables 9-6 and 10-3.

The correlations take g/mol and cm^3/mol. Each table row multiplies 1, the acentric factor, the fourth
power of the reduced dipole moment, and the association factor.
"""

from pinnbeds.physics.realgas import ideal
from pinnbeds.physics.realgas.arrays import Array, functions
from pinnbeds.physics.realgas.substances import Substance

Coefficients = tuple[tuple[float, float, float, float], ...]

_VISCOSITY: Coefficients = (
    (6.324, 50.412, -51.680, 1189.0),
    (1.210e-3, -1.154e-3, -6.257e-3, 0.03728),
    (5.283, 254.209, -168.48, 3898.0),
    (6.623, 38.096, -8.464, 31.42),
    (19.745, 7.630, -14.354, 31.53),
    (-1.900, -12.537, 4.985, -18.15),
    (24.275, 3.450, -11.291, 69.35),
    (0.7972, 1.117, 0.01235, -4.117),
    (-0.2382, 0.06770, -0.8163, 4.025),
    (0.06863, 0.3479, 0.5926, -0.727),
)
_CONDUCTIVITY: Coefficients = (
    (2.4166, 0.74824, -0.91858, 121.72),
    (-0.50924, -1.5094, -49.991, 69.983),
    (6.6107, 5.6207, 64.760, 27.039),
    (14.543, -8.9139, -5.6379, 74.344),
    (0.79274, 0.82019, -0.69369, 6.3173),
    (-5.8634, 12.801, 9.5893, 65.529),
    (91.089, 128.11, -54.217, 523.81),
)


def _polarity(fluid: Substance) -> float:
    return (131.3 * fluid.dipole_moment) ** 4 / (
        1e6 * fluid.critical_volume * fluid.critical_temperature
    ) ** 2


def _coefficients(fluid: Substance, table: Coefficients) -> list[float]:
    omega, polarity, association = fluid.acentric_factor, _polarity(fluid), fluid.association_factor
    return [a + b * omega + c * polarity + d * association for a, b, c, d in table]


def _crowding(fluid: Substance, rho: Array, c: list[float]) -> tuple[Array, Array]:
    """Chung's ``y`` and ``G2``."""
    y = rho / (6 * fluid.critical_density)
    exp, G1 = functions(y).exp, (1 - y / 2) / (1 - y) ** 3
    G2 = c[0] * (1 - exp(-c[3] * y)) / y + c[1] * G1 * exp(c[4] * y) + c[2] * G1
    return y, G2 / (c[0] * c[3] + c[1] + c[2])


def _viscosity_unit(fluid: Substance) -> float:
    root = (1e3 * fluid.molar_mass * fluid.critical_temperature) ** 0.5
    return 36.344e-7 * root / (1e6 * fluid.critical_volume) ** (2 / 3)


def _dilute(fluid: Substance, T: Array) -> tuple[Array, Array]:
    """Chung's ``T*``, and the low-pressure viscosity in units of ``_viscosity_unit``."""
    t, exp = 1.2593 * T / fluid.critical_temperature, functions(T).exp
    collision = 1.16145 * t**-0.14874 + 0.52487 * exp(-0.77320 * t) + 2.16178 * exp(-2.43787 * t)
    shape = 1 - 0.2756 * fluid.acentric_factor + 0.059035 * _polarity(fluid) + fluid.association_factor
    return t, shape * t**0.5 / collision


def viscosity(fluid: Substance, rho: Array, T: Array) -> Array:
    c = _coefficients(fluid, _VISCOSITY)
    y, G2 = _crowding(fluid, rho, c)
    t, dilute = _dilute(fluid, T)
    dense = c[6] * y * y * G2 * functions(t).exp(c[7] + c[8] / t + c[9] / (t * t))
    return _viscosity_unit(fluid) * (dilute * (1 / G2 + c[5] * y) + dense)


def conductivity(fluid: Substance, rho: Array, T: Array) -> Array:
    c = _coefficients(fluid, _CONDUCTIVITY)
    y, G2 = _crowding(fluid, rho, c)
    omega, reduced = fluid.acentric_factor, T / fluid.critical_temperature
    alpha = ideal.heat_capacity(fluid, T) / fluid.gas_constant - 2.5
    beta, collisions = 0.7862 - 0.7109 * omega + 1.3168 * omega**2, 2 + 10.5 * reduced**2
    psi = 1 + alpha * (0.215 + 0.28288 * alpha - 1.061 * beta + 0.26665 * collisions) / (
        0.6366 + beta * collisions + 1.061 * alpha * beta
    )
    dilute = 31.2 * _viscosity_unit(fluid) * _dilute(fluid, T)[1] * psi / fluid.molar_mass
    q = 3.586e-3 * (fluid.critical_temperature / fluid.molar_mass) ** 0.5
    q /= (1e6 * fluid.critical_volume) ** (2 / 3)
    return dilute * (1 / G2 + c[5] * y) + q * c[6] * y * y * reduced**0.5 * G2
