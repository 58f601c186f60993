"""What a header means: the quantity that it names and the unit that it states."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

PIXELS = "px"
_PEBBLE = "(particle|pebble|sphere|grain)?"
ACCURACY = "(sigma|σ|std(dev|ev)?|sd|standarddeviation|accuracy|uncertainty|err(or)?)"  # noqa: RUF001
UNITS = {
    "m": ["m", "cm", "mm", "um", "in", "ft"],
    "m/s": ["m/s", "cm/s", "mm/s", "um/s", "ft/s"],
    "Pa": ["Pa", "hPa", "kPa", "MPa", "bar", "mbar", "psi", "atm", "torr", "mmHg", "mmH2O", "inH2O"],
    "K": ["K", "degC", "degF"],
    "kg/m^3": ["kg/m^3", "g/cm^3"],
    "s": ["s", "ms", "min", "h"],
}
_SPELLINGS = {
    "m": "met(er|re)s?",
    "mm": "millimet(er|re)s?",
    "um": "[µμ]m|microns?",
    "in": "inch(es)?",
    "m/s": r"m(/sec|_s|ps|_per_s|[*·.]?s\^?-1)",
    "mm/s": r"mm(_s|ps|[*·.]?s\^?-1)",
    "Pa": r"pascals?|n/m\^?[2²]",
    "K": "kelvin|(°|deg)k",
    "degC": r"(°|º|o|deg\.?_?|degrees?)?c(elsius)?|℃",
    "degF": r"(°|º|deg\.?_?|degrees?)?f(ahrenheit)?",
    "kg/m^3": r"kg(/m[3³]|_m3|[*·.]?m\^?-3)",
    "s": "sec(onds?)?",
    PIXELS: r"(px|pix|pixels?)(/\w+)?",
}


@dataclass(frozen=True)
class Quantity:
    """``names`` are patterns for a header's letters and digits in lower case, the most certain first."""

    title: str
    si: str | None
    names: tuple[str, ...]


def _axis(axis: str, number: int, *others: str) -> Quantity:
    word = "(coord(inate)?|pos(ition)?|centroid|cent(er|re)|points?)"
    return Quantity(
        f"the coordinate {axis}", "m", (axis, f"{axis}{word}|{word}{axis}|points{number}", *others)
    )


def _component(name: str, axis: str, index: str) -> Quantity:
    word = "vel(ocity)?"
    names = f"{name}|[uv]{axis}|[{name}{axis}]{word}|{word}[{name}{axis}{index}]"
    return Quantity(f"the velocity {name}", "m/s", (names, f"superficialvelocity[{axis}{index}]"))


def _accuracy(of: Quantity) -> Quantity:
    word, name = ACCURACY, f"({of.names[0]})"
    return Quantity(f"the accuracy of {of.title}", of.si, (f"{word}{name}|{name}{word}",))


QUANTITIES = {
    "x": _axis("x", 0),
    "y": _axis("y", 1),
    "z": _axis("z", 2, "axial(pos(ition)?|distance)"),
    "r": Quantity("the radius r", "m", ("r|radius|radii|(r|radial)(coord(inate)?|pos(ition)?|distance)",)),
    "radius": Quantity("the radius", "m", (f"{_PEBBLE}(rp?|rad|radius|radii)",)),
    "d": Quantity("the diameter d", "m", (f"{_PEBBLE}(dp?|dia(m(eters?)?)?)",)),
    "u": _component("u", "x", "i"),
    "v": _component("v", "y", "j"),
    "w": _component("w", "z", "k"),
    "axial": Quantity("the axial velocity", "m/s", ("axialvelocity|[uv]axial",)),
    "radial": Quantity("the radial velocity", "m/s", ("radialvelocity|[uv](r|radial)",)),
    "p": Quantity(
        "the pressure p",
        "Pa",
        ("p|(static)?pres(s(ure)?)?", "(gauge|relative)pressure", "absolutepressure|pabs"),
    ),
    "T": Quantity("the temperature T", "K", ("t|(static)?temp(erature?)?",)),
    "rho": Quantity("the density rho", "kg/m^3", ("rho|ρ|density",)),  # noqa: RUF001
    "time": Quantity("the time", None, ("(solution|flow)?time(step|stamp)?", "t")),
    "run": Quantity("the run", None, ("(run|test|trial|experiment|case|condition)(n[or]|number|id|name)?",)),
    "frame": Quantity("the frame", None, ("frame(n(o|umber)|id|index)?|zone",)),
}
QUANTITIES |= {f"{key}_accuracy": _accuracy(QUANTITIES[key]) for key in ("p", "T", "u", "v", "w")}
GROUPS = {"m": "length", "m/s": "velocity"}
"""Keys of ``units`` that state the unit of every quantity with this SI unit."""


@dataclass(frozen=True)
class Header:
    """``T (degC) @ t=5`` has the name ``t``, the unit ``degC`` and the step ``t=5``."""

    name: str
    unit: str | None
    step: str | None


@lru_cache(maxsize=4096)
def parse_header(text: str) -> Header:
    label, _, step = (part.strip() for part in unicodedata.normalize("NFKC", text).partition("@"))
    name, unit = _name_and_unit(label)
    return Header(letters(name), unit, step or None)


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def spelt(unit: str) -> str | None:
    """The usual spelling of a common unit, in whichever letter case it was typed."""
    typed = re.sub(r"\s", "", unit)
    if typed.lower() == "mpa" and typed not in ("MPa", "Mpa"):
        return None  # milli or mega
    known = (usual for units in UNITS.values() for usual in units if usual.lower() == typed.lower())
    other = (usual for usual, pattern in _SPELLINGS.items() if re.fullmatch(pattern, typed.lower()))
    return next(known, None) or next(other, None) or _pressure_unit(typed)


def _pressure_unit(typed: str) -> str | None:
    """``barg`` or ``kPa(abs)`` without its zero, which is fitted."""
    marked = re.fullmatch(r"(?i)([a-z2]{2,5}?)[-_,(]?(g|a|abs|gauge)\)?", typed)
    unit = spelt(marked[1]) if marked else None
    return unit if unit in UNITS["Pa"] else None


def rank(text: str, key: str) -> tuple[int, int] | None:
    """How surely a header names the quantity, lowest first, or None if it does not."""
    header, quantity = parse_header(text), QUANTITIES[key]
    tier = next((i for i, names in enumerate(quantity.names) if re.fullmatch(names, header.name)), None)
    if tier is None or "|" in text:  # |V| is a magnitude
        return None
    if header.name == "t":
        is_time = header.unit in UNITS["s"] or (text.strip() == "t" and key == "time")
        if is_time != (key == "time"):
            return None
        tier += text.strip() == "t"
    # PIV programs write a quantity several times: as an index, in pixels and in a true unit.
    doubt = 0 if header.unit in UNITS.get(quantity.si or "s", ()) else 2 if header.unit else 1
    return doubt, tier


def is_known(text: str) -> bool:
    return _is_name(parse_header(text).name)


@lru_cache(maxsize=4096)
def _is_name(name: str) -> bool:
    return any(re.fullmatch(names, name) for quantity in QUANTITIES.values() for names in quantity.names)


def _name_and_unit(label: str) -> tuple[str, str | None]:
    bracketed = re.fullmatch(r"(.*)\[([^\[\]]*)\]", label) or re.fullmatch(r"(.*?)\((.*)\)", label)
    is_component = re.search(r"(?i)(velocity|position|centroid)\[[ijkxyz]\]$", label)
    if bracketed and not is_component:
        name, unit = bracketed[1], bracketed[2].strip()
        return _name_and_unit(name.strip())[0], spelt(unit) or unit or None
    for cut in re.finditer(r"\s+in\s+|[\s_/,]+", label[:80]):
        name, rest = label[: cut.start()], label[cut.end() :]
        if (unit := spelt(rest)) and _is_name(letters(name)):
            return name, unit
    return label, None
