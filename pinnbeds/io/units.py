"""Quantities as users type them, turned into SI numbers at the edge."""

import math
import re
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

if TYPE_CHECKING:
    import pint

_QUANTITY = re.compile(r"\s*([-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_UNIT = re.compile(r"(?:[^\W\d]|[\s/*·.()°%²³⁻¹]|(?:\^|\*\*)?-?\d(?![\d^]|\*\*))*")


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint

    return pint.UnitRegistry()


def _spelt_for_pint(unit: str) -> str:
    unit = re.sub(r"(?:°|º|\bdeg\.?)\s*([CFcf])\b", lambda m: f"deg{m[1].upper()}", unit)
    unit = re.sub(r"\b([CF])\b", r"deg\1", unit)  # never coulomb or farad here
    unit = re.sub(r"(?<=[^\W\d])(-?\d)\b", r"^\1", unit)  # m3, s-1
    unit = re.sub(r"\bmK\b", "m K", unit) if "/" in unit else unit
    unit = re.sub(r"(?<=\d)K\b", " K", re.sub(r"\bm2K\b", "m^2 K", unit))
    unit = f"1{unit}" if unit.startswith("/") else unit
    # Engineers write W/m K for W/(m K).
    return re.sub(r"^([^/()]+)/([^/()]+)$", r"\1/(\2)", unit)


@cache
def conversion(unit: str, si: str) -> tuple[float, float]:
    """Return ``(factor, offset)`` such that a value in ``unit`` is ``factor * value + offset`` in ``si``."""
    if unit == si:
        return 1.0, 0.0
    registry = _registry()
    try:
        if not _UNIT.fullmatch(unit):
            raise ValueError(unit)
        parsed = registry.parse_units(_spelt_for_pint(unit))
    except Exception as error:  # pint's parser raises a dozen unrelated types
        raise ValueError(f"{unit!r} is not a known unit: use one such as {si!r}") from error
    if not parsed.is_compatible_with(si):
        raise ValueError(f"{unit!r} has the wrong dimension: use a unit such as {si!r}")
    zero, one = (float(registry.Quantity(value, parsed).m_as(si)) for value in (0.0, 1.0))
    return (round(one - zero, 12) if zero else one), zero


def to_si(text: object, si: str, *, difference: bool = False) -> float:
    """Read a string such as ``"12.5 mm"``. A ``difference`` of 1 degC is 1 K."""
    match = _QUANTITY.fullmatch(text) if isinstance(text, str) else None
    if not match or not match[2]:
        raise ValueError(f'{text!r} is not a quantity: write a number and a unit in quotes, as "1.5 {si}"')
    number, unit = match.groups()
    if "," in number or number.count(".") > 1:
        raise ValueError(f"{text!r} is ambiguous: write a decimal point and no thousands separator")
    factor, offset = conversion(unit, si)
    value = float(number) * factor + (0.0 if difference else offset)
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is too large: check its exponent")
    return value


def quantity(si: str, *, difference: bool = False) -> BeforeValidator:
    """Annotate a ``float`` field of a case section as a quantity with the SI unit ``si``."""
    return BeforeValidator(partial(to_si, si=si, difference=difference))


Length = Annotated[float, quantity("m"), Field(gt=0)]
Temperature = Annotated[float, quantity("K"), Field(gt=0)]
Pressure = Annotated[float, quantity("Pa"), Field(gt=0)]
Velocity = Annotated[float, quantity("m/s"), Field(gt=0)]
Position = Annotated[float, quantity("m")]
TemperatureDifference = Annotated[float, quantity("K", difference=True), Field(gt=0)]
Density = Annotated[float, quantity("kg/m^3"), Field(gt=0)]
Conductivity = Annotated[float, quantity("W/(m K)"), Field(gt=0)]
