"""What a header means: the quantity that it names and the unit that it states."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from pinnbeds.io.units import si_unit, spelt

PIXELS = "px"
LOSS = "pressure(loss|drop|difference)|differentialpressure|(d|delta|δ)p"
_PEBBLE = "(particle|pebble|sphere|grain)?"
ACCURACY = "(sigma|σ|std(dev|ev)?|sd|standarddeviation|accuracy|uncertainty|err(or)?)"  # noqa: RUF001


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
    "z": _axis("z", 2, "axial(pos(ition)?|distance)", "height"),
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
        ("p|(static)?pres(s(ure)?)?", "(gauge|relative)pressure", "absolutepressure|pabs", "prgh", LOSS),
    ),
    "T": Quantity("the temperature T", "K", ("t|(static)?temp(erature?)?",)),
    "rho": Quantity("the density rho", "kg/m^3", ("rho|ρ|density",)),  # noqa: RUF001
    "time": Quantity("the time", None, ("(solution|flow|elapsed|date|clock)?time(step|stamp)?|elapsed", "t")),
    "date": Quantity("the date", None, ("date",)),
    "sensor": Quantity(
        "the sensor", None, ("(sensor|tc|thermocouple|probe|tap|channel|tag)(n[or]|number|id|name)?",)
    ),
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
    label: str
    """The name as it was typed."""


@lru_cache(maxsize=4096)
def parse_header(text: str) -> Header:
    label, _, step = (
        part.strip() for part in unicodedata.normalize("NFKC", text.replace("º", "°")).partition("@")
    )
    name, unit = _name_and_unit(label)
    return Header(letters(name), unit, step or None, name)


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def header_unit(text: str) -> str | None:
    """The usual spelling of a common unit, or of pixels in any time. A length a frame is a displacement."""
    is_pixels = re.fullmatch(r"(?i)(px|pix|pixels?)(/\w+)?", text.strip())
    return PIXELS if is_pixels else spelt(text.removesuffix("/frame"))


def rank(text: str, key: str) -> tuple[int, int] | None:
    """How surely a header names the quantity, lowest first, or None if it does not."""
    header, quantity = parse_header(text), QUANTITIES[key]
    tier = next((i for i, names in enumerate(quantity.names) if re.fullmatch(names, header.name)), None)
    if tier is None or "|" in text:  # |V| is a magnitude
        return None
    if key == "sensor" and header.unit:  # its readings, not its name
        return None
    if header.name == "prgh":  # OpenFOAM's pressure less its hydrostatic part, as in Darcy's law here
        return -1, 0
    if header.name == "t":
        is_time = si_unit(header.unit) == "s" or (text.strip() == "t" and key == "time")
        if is_time != (key == "time"):
            return None
        tier += text.strip() == "t"
    # PIV programs write a quantity several times: as an index, in pixels and in a true unit.
    doubt = 0 if si_unit(header.unit) == (quantity.si or "s") else 2 if header.unit else 1
    return doubt, tier


def is_known(text: str) -> bool:
    return _is_name(parse_header(text).name)


@lru_cache(maxsize=4096)
def _is_name(name: str) -> bool:
    return any(re.fullmatch(names, name) for quantity in QUANTITIES.values() for names in quantity.names)


def _name_and_unit(label: str) -> tuple[str, str | None]:
    bracketed = re.fullmatch(r"(.*)\[([^\[\]]*)\]", label) or re.fullmatch(
        r"(.*?)\(((?:[^()]|\([^()]*\))*)\)", label
    )
    is_component = re.search(r"(?i)(velocity|position|centroid)\[[ijkxyz]\]$", label)
    if bracketed and not is_component:
        (name, before), unit = _name_and_unit(bracketed[1].strip()), bracketed[2].strip()
        return name, header_unit(unit) or before or unit or None
    for cut in re.finditer(r"\s+in\s+|[\s_/,]+", label[:80]):
        name, rest = label[: cut.start()], label[cut.end() :]
        is_subscript = name == "T" and rest in ("c", "f")  # the centre's or the fluid's
        if (unit := header_unit(rest)) and not is_subscript and _suits(letters(name), unit):
            return name, unit
    return label, None


def _suits(name: str, unit: str) -> bool:
    """Whether a word after a name can be its unit, as in ``x_in`` but not ``T_in``."""
    named = [one.si or "s" for one in QUANTITIES.values() if re.fullmatch("|".join(one.names), name)]
    kind = "m" if unit == PIXELS else si_unit(unit)
    return kind in named or (kind == "m" and "m/s" in named)  # PIV gives displacements
