"""Real-gas thermophysics in SI, as arithmetic that serves NumPy arrays and TensorFlow tensors alike."""

from pinnbeds.physics.realgas.chung import conductivity, viscosity
from pinnbeds.physics.realgas.peng_robinson import (
    density,
    enthalpy,
    heat_capacities,
    pressure,
    sound_speed,
    temperature,
)
from pinnbeds.physics.realgas.regimes import REGIMES, Regimes, regimes
from pinnbeds.physics.realgas.state import PROPERTY_UNITS, properties
from pinnbeds.physics.realgas.substances import CARBON_DIOXIDE, NITROGEN, SUBSTANCES, Substance

__all__ = [
    "CARBON_DIOXIDE",
    "NITROGEN",
    "PROPERTY_UNITS",
    "REGIMES",
    "SUBSTANCES",
    "Regimes",
    "Substance",
    "conductivity",
    "density",
    "enthalpy",
    "heat_capacities",
    "pressure",
    "properties",
    "regimes",
    "sound_speed",
    "temperature",
    "viscosity",
]
