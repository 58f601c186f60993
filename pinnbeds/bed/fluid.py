"""The fluid that a bed case names: the paper's helium, one of CoolProp's, or typed constants."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pinnbeds.bed.case import FluidSection
from pinnbeds.errors import require
from pinnbeds.io.case import Case, suggestion
from pinnbeds.physics.fluids import Fluid, fitted, helium

_COOLPROP_KEYS = {"density": "D", "viscosity": "V", "conductivity": "L", "heat_capacity": "C"}


def read_fluid(case: Case, section: FluidSection, temperatures: tuple[float, float], inlet: float) -> Fluid:
    """Laws for the phase found at the ``inlet`` temperature, over as much of ``temperatures`` as it spans."""
    laws: dict[str, Any] = {key: partial(_constant, value) for key, value in section.constants.items()}
    if len(laws) == len(_COOLPROP_KEYS):
        return Fluid(**laws, gas=False)
    assert section.name is not None and section.pressure is not None
    if section.name.strip().lower() in ("helium", "he"):
        fluid = helium(section.pressure)
    else:
        fluid = _from_coolprop(case, section.name, section.pressure, temperatures, inlet, laws)
    return replace(fluid, **laws, gas=fluid.gas and "density" not in laws)


def _constant(value: float, T: Any) -> float:
    return value


def _from_coolprop(
    case: Case, word: str, pressure: float, span: tuple[float, float], inlet: float, typed: dict[str, Any]
) -> Fluid:
    coolprop = require("CoolProp.CoolProp", "fluids")
    names = {
        alias.lower(): name for name in coolprop.FluidsList() for alias in (name, *coolprop.get_aliases(name))
    }
    if (name := names.get(word.lower().replace(" ", ""))) is None:
        remedy = suggestion(word, sorted(names))
        remedy = remedy if remedy.endswith("?") else "name one of CoolProp's, or type its properties"
        raise case.error("fluid.name", f"{word!r} is not a known fluid: {remedy}")

    def sample(key: str, T: Any) -> np.ndarray:
        return coolprop.PropsSI(key, "T", T, "P", pressure, name)

    low = max(span[0], coolprop.PropsSI("Tmin", name) + 0.5)
    high = min(span[1], coolprop.PropsSI("Tmax", name))
    if coolprop.PropsSI("ptriple", name) < pressure < coolprop.PropsSI("pcrit", name):
        bubble, dew = (coolprop.PropsSI("T", "P", pressure, "Q", quality, name) for quality in (0, 1))
        low, high = (low, min(high, bubble - 0.05)) if inlet < bubble else (max(low, dew + 0.05), high)
    if not low <= inlet <= high:
        raise case.error("inlet.temperature", f"{name} is not a single fluid phase there: check the unit")
    laws = dict(typed)
    for law in (law for law in _COOLPROP_KEYS if law not in typed):
        try:
            sample(_COOLPROP_KEYS[law], inlet)
            laws[law], error = fitted(partial(sample, _COOLPROP_KEYS[law]), low, high)
        except (ValueError, np.linalg.LinAlgError):
            raise case.error("fluid", f"CoolProp has no {law} for {name} here: type it as {law}") from None
        if not error < 5e-3:
            raise case.error(
                "fluid.pressure",
                f"the {law} of {name} changes too sharply between {low:.0f} and {high:.0f} K for the bed "
                "model: move away from the critical point, or type constant properties",
            )
    return Fluid(**laws, gas=abs(sample("Z", inlet) - 1) < 0.2, limits=(low, high))
