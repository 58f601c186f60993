"""Units as engineers type them, in case files and headers, and their conversion to SI at the edge."""

import math
import re
import unicodedata
from functools import cache, lru_cache, partial
from itertools import islice, product
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

if TYPE_CHECKING:
    import pint

ATMOSPHERE = 101325.0
"""The zero of a gauge pressure, and the pressure of a normal or standard volume."""
GAUGE = "(g)"
# Under each SI unit, the common units by their usual spelling, each with a pattern for its other ones.
# Letter case is free. Products and quotients of these are read too, and so is any unit that pint names.
UNITS = {
    "m": {"m": "met(er|re)s?", "cm": "", "mm": "millimet(er|re)s?", "um": "μm|microns?", "in": "inch(es)?"}
    | {"ft": "feet"},
    "s": {"s": "sec(ond)?s?", "ms": "msec", "min": "min(ute)?s?", "h": "h(ou)?rs?", "day": "days"},
    "K": {"K": "kelvin|(°|deg)k", "degC": r"(°|o|deg\.?_?|degrees?)?c(elsius)?"}
    | {"degF": r"(°|deg\.?_?|degrees?)?f(ahrenheit)?"},
    "Pa": {
        "Pa": r"pascals?|n/m\^?2",
        "uPa": "μpa",
        "mPa": "",
        "hPa": "",
        "kPa": "",
        "MPa": "",
        "bar": "",
        "mbar": "",
    }
    | {"psi": "", "atm": "", "torr": "", "mmHg": "", "inHg": "", "cmH2O": ""}
    | {"mmH2O": "mm(w[cgs]|aq)", "inH2O": r"inw\.?[cg]\.?"},
    "m/s": {"m/s": r"m(/sec|_s|ps|_per_s|[*·.]?s\^?-1)", "mm/s": r"mm(_s|ps|[*·.]?s\^?-1)", "cm/s": "cm_s"}
    | {"um/s": "μm/s", "ft/s": ""},
    "m^2": {"m^2": "m2", "darcy": "darc(ys|ies)", "mD": "millidarc(y|ys|ies)"},
    "kg": {"kg": "", "g": "", "lb": "lbm"},
    "kg/m^3": {"kg/m^3": r"kg(/m3|_m3|[*·.]?m\^?-3)", "g/cm^3": "g/c(m3|c)"},
    "kg/s": {"kg/s": "kg_s", "kg/h": "kg_h|kg/hr", "kg/min": "", "g/s": "g_s", "g/min": ""},
    "m^3/s": {"m^3/s": "m3[/_]s", "m^3/h": "m3[/_]hr?", "L/min": "lpm|l_min", "L/h": "lph", "L/s": ""}
    | {"mL/min": "cc/min|ccm", "ft^3/min": "a?cfm", "gal/min": "gpm"},
    "Nm^3/s": {"Nm^3/s": "nm3/s", "Nm^3/h": r"(nm3|m3n|m3\(n\))[/_]hr?", "NL/min": "nlp?m|ln/min|nl_min"}
    | {"NL/h": "ln/h", "NmL/min": "mln/min"},
    "Sm^3/s": {"Sm^3/s": "sm3/s", "Sm^3/h": "sm3[/_]hr?", "SL/min": "slp?m|ls/min", "SmL/min": "sccm|mls/min"}
    | {"Sft^3/min": "scfm", "Sft^3/h": "scfh"},
    "J": {"J": "", "kJ": "", "Btu": ""},
    "W": {"W": "watts?", "mW": "", "kW": "", "MW": ""},
    "W/m": {"W/m": ""},
    "Pa s": {"Pa s": r"ns/m\^?2", "cP": ""},
    "": {"%": "percent"},
}
_COMMON = {usual: si for si, units in UNITS.items() for usual in units}
_QUANTITY = re.compile(r"\s*([-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_UNIT = re.compile(r"(?:[^\W\d]|[\s/*·.()°%-]|(?:\^|\*\*)?-?\d(?![\d^]|\*\*)){,40}")
_WORD = re.compile(r"([^\W\d]+(?:2O)?)")


def _plain(unit: str) -> str:
    """Without typographic signs, such as raised digits and the single sign for °C."""
    return unicodedata.normalize("NFKC", re.sub("[º˚]", "°", unit)).replace("\N{MINUS SIGN}", "-").strip()


@lru_cache(maxsize=4096)
def spelt(unit: str) -> str | None:
    """The usual spelling of a common unit. That of a gauge pressure ends in ``GAUGE``."""
    typed = re.sub(r"\s", "", _plain(unit))
    if typed in _COMMON:
        return typed
    found = [
        usual
        for units in UNITS.values()
        for usual, others in units.items()
        if typed and (typed.lower() == usual.lower() or re.fullmatch(others, typed.lower()))
    ]
    if len(found) > 1:  # milli or mega: one who types no capitals may mean either
        found = [usual for usual in found if usual[0] == typed[0] and not typed.islower()]
    marked = re.fullmatch(r"(?i)(\w{2,5}?)[-_,(]?(?:(g|gauge)|a|abs)\)?", typed)
    if not found and marked and _COMMON.get(pressure := spelt(marked[1]) or "") == "Pa":
        return pressure + (GAUGE if marked[2] else "")
    return next(iter(found), None)


def si_unit(unit: str | None) -> str | None:
    """The key of ``UNITS`` that a common unit is listed under."""
    return _COMMON.get((spelt(unit or "") or "").removesuffix(GAUGE))


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint

    registry: pint.UnitRegistry[Any] = pint.UnitRegistry()
    for state in ("normal", "standard"):  # such a volume is an amount of gas, so a dimension of its own
        registry.define(f"{state} = [{state}]")
    return registry


def _meanings(word: str) -> list[str]:
    """What a run of letters may stand for: one unit, or several typed without spaces, as in ``kgK``."""
    if (usual := "darcy" if word == "D" else spelt(word)) and word != "ms":
        return [{"mD": "millidarcy"}.get(usual, usual)]
    splits = [parts for parts in _splits(word, 3) if len({*parts}) == len(parts) > 1]
    products = [" ".join(parts) for parts in splits if len(parts) == min(map(len, splits))]
    return products if word.endswith("Pas") else [word, *products]  # to pint, Pas is the plural of Pa


def _splits(word: str, most: int) -> list[list[str]]:
    if not (word and most):
        return [] if word else [[]]
    return [
        [first, *rest]
        for cut in range(1, len(word) + 1)
        if word[:cut] not in ("c", "f") and (first := spelt(word[:cut]))
        for rest in _splits(word[cut:], most - 1)
    ]


def _readings(unit: str) -> list[str]:
    """Each way to read a unit, spelt for pint."""
    unit = re.sub(r"(?:°|\bdeg(?:rees?|\.)?)\s*([CFKRcfk])\b", lambda sign: f" deg{sign[1].upper()}", unit)
    unit = re.sub(r"(?<=[^\W\d])(-?\d)(?!O)", r"^\1 ", unit)  # m3, s-1
    unit = re.sub(r"[-.·](?=\s*[^\W\d])", " ", unit)  # kg-K, Pa.s
    for letter, state in (("N", "normal"), ("S", "standard")):
        unit = re.sub(rf"(?i)^{letter}(?=(m?l|[cd]?m\^3|ft\^3)\b)", f"{state} ", unit)
    unit = f"1{unit}" if unit.startswith("/") else unit
    unit = re.sub(r"^([^/()]+)/([^/()]+)$", r"\1/(\2)", unit)  # W/m K is W/(m K)
    parts = [_meanings(part) if i % 2 else [part] for i, part in enumerate(_WORD.split(unit))]
    return ["".join(reading) for reading in islice(product(*parts), 64)]


def _parsed(unit: str) -> list[Any]:
    found = []
    for reading in _readings(unit) if _UNIT.fullmatch(unit) else []:
        registry = _registry()
        try:
            parsed = registry.parse_units(reading)
            registry.Quantity(1.0, parsed).to_base_units()  # a product with decibels fails only here
            found.append(parsed)
        except Exception:  # pint's parser raises a dozen unrelated types
            continue
    return found


@cache
def conversion(unit: str, si: str) -> tuple[float, float]:
    """Return ``(factor, offset)`` such that a value in ``unit`` is ``factor * value + offset`` in ``si``."""
    usual = spelt(unit) or _plain(unit)
    if usual.removesuffix(GAUGE) != usual and si == "Pa":
        return conversion(usual.removesuffix(GAUGE), si)[0], ATMOSPHERE
    if si in (unit, usual):
        return 1.0, 0.0
    if not (readings := _parsed(usual.removesuffix(GAUGE))):
        raise ValueError(f"{unit!r} is not a known unit: use one such as {si!r}")
    target = _parsed(si)[0]
    if (parsed := next((one for one in readings if one.is_compatible_with(target)), None)) is None:
        raise ValueError(f"{unit!r} has the wrong dimension: use a unit such as {si!r}")
    zero, one = (float(_registry().Quantity(value, parsed).m_as(target)) for value in (0.0, 1.0))
    return (round(one - zero, 12) if zero else one), zero


def to_si(text: object, si: str, *, difference: bool = False) -> float:
    """Read a string such as ``"12.5 mm"``. A ``difference`` of 1 degC is 1 K, and of 1 barg is 1 bar."""
    match = _QUANTITY.fullmatch(text.replace("\N{MINUS SIGN}", "-")) if isinstance(text, str) else None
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
