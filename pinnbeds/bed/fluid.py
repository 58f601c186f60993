"""The fluid that a bed case names: the paper's helium, one of CoolProp's, or typed constants."""

from dataclasses import replace
from functools import partial
from typing import Any

from pinnbeds.bed.case import FluidSection
from pinnbeds.io.case import Case, suggestion
from pinnbeds.physics import coolprop
from pinnbeds.physics.fluids import Fluid, helium

_HELIUM = ("helium", "he")


def read_fluid(case: Case, section: FluidSection, temperatures: tuple[float, float], inlet: float) -> Fluid:
    """Laws for the phase found at the ``inlet`` temperature, which hold as far as that phase reaches.

    ``temperatures`` matters only near the critical point, where the laws stop short of the sharpest change.
    """
    typed: dict[str, Any] = {key: partial(_constant, value) for key, value in section.constants.items()}
    if not (wanted := tuple(law for law in coolprop.LAWS if law not in typed)):
        return Fluid(**typed, gas=False)
    assert section.name is not None and section.pressure is not None
    if section.name.strip().lower() in _HELIUM:
        fluid = replace(helium(section.pressure), **typed)
        if not fluid.limits[0] <= inlet <= fluid.limits[1]:
            span = "from {:.0f} to {:.0f} K".format(*fluid.limits)
            remedy = 'check the unit, or name it "R704" for CoolProp\'s helium'
            raise case.error("fluid.name", f"helium's laws hold {span}, not at {inlet:.4g} K: {remedy}")
    else:
        name = _known(case, section.name)
        try:
            laws, limits = coolprop.laws(name, section.pressure, wanted, inlet, temperatures)
        except ValueError as fault:
            raise case.error("fluid", str(fault)) from None
        fluid = Fluid(**laws, **typed, gas=coolprop.is_gas(name, inlet, section.pressure), limits=limits)
    return replace(fluid, gas=fluid.gas and "density" not in typed)


def density_at(case: Case, section: FluidSection, T: float, p: float) -> float:
    """The density of the named gas in the state that a normal or standard volume refers to."""
    if section.name is None:
        fault = "a normal or standard volume needs the gas's name"
        raise case.error("inlet.flow_rate", f"{fault}: add fluid.name, or give a mass or an actual volume")
    if section.name.strip().lower() in _HELIUM:
        return float(helium(p).density(T))
    if not coolprop.is_gas(name := _known(case, section.name), T, p):
        fault = f"{name} is no gas at {T:.5g} K and {p:.6g} Pa"
        raise case.error("inlet.flow_rate", f"{fault}: give a mass or an actual volume, such as L/min")
    return coolprop.density(name, T, p)


def _constant(value: float, T: Any) -> float:
    return value


def _known(case: Case, word: str) -> str:
    if (name := coolprop.names().get(word.lower().replace(" ", ""))) is None:
        remedy = suggestion(word, sorted(coolprop.names()))
        remedy = remedy if remedy.endswith("?") else "name one of CoolProp's, or type its properties"
        raise case.error("fluid.name", f"{word!r} is not a known fluid: {remedy}")
    return name
