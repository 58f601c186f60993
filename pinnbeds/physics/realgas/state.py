"""Every property of a state at once."""

from pinnbeds.physics.realgas import chung, peng_robinson
from pinnbeds.physics.realgas.arrays import Array
from pinnbeds.physics.realgas.substances import Substance

PROPERTY_UNITS = {
    "rho": "kg/m^3",
    "T": "K",
    "P": "Pa",
    "h": "J/kg",
    "cp": "J/(kg K)",
    "cv": "J/(kg K)",
    "c": "m/s",
    "mu": "Pa s",
    "kappa": "W/(m K)",
}


def properties(fluid: Substance, rho: Array, T: Array) -> dict[str, Array]:
    """The properties that ``PROPERTY_UNITS`` names."""
    cp, cv = peng_robinson.heat_capacities(fluid, rho, T)
    return {
        "rho": rho,
        "T": T,
        "P": peng_robinson.pressure(fluid, rho, T),
        "h": peng_robinson.enthalpy(fluid, rho, T),
        "cp": cp,
        "cv": cv,
        "c": peng_robinson.sound_speed(fluid, rho, T),
        "mu": chung.viscosity(fluid, rho, T),
        "kappa": chung.conductivity(fluid, rho, T),
    }
