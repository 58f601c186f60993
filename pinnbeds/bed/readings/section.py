"""The ``[data]`` table of a packed-bed case."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pinnbeds.io.case import Section, suggestion
from pinnbeds.io.tables import Settings
from pinnbeds.io.tables.quantities import GROUPS, spelt
from pinnbeds.io.tables.table import SI
from pinnbeds.io.units import (
    Density,
    Position,
    Pressure,
    TemperatureDifference,
    Velocity,
    conversion,
)

COORDINATES = ("x", "y", "z", "r")
VELOCITIES = ("u", "v", "w", "axial", "radial")
MEASURED = ("p", "T", *VELOCITIES)
KEYS = (*COORDINATES, *MEASURED, *(f"{key}_accuracy" for key in ("p", "T", "u", "v", "w")), "time", "run")
KINEMATIC_UNIT = "m^2/s^2"
_UNIT_KEYS = {name: si for si, name in GROUPS.items()} | {key: SI[key] for key in KEYS if key in SI}


def _listed(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


def _axis(word: Any) -> Any:
    return word.replace(" ", "").lower().removeprefix("+") if isinstance(word, str) else word


def _known(keys: dict[str, Any], choices: list[str]) -> dict[str, Any]:
    spelling = {choice.lower(): choice for choice in choices}
    for key in keys:
        if key.lower() not in spelling:
            raise ValueError(f"unknown key {key!r}: {suggestion(key, choices)}")
    return {spelling[key.lower()]: value for key, value in keys.items()}


Axis = Annotated[Literal["x", "y", "z", "-x", "-y", "-z"], BeforeValidator(_axis)]


class AxesSection(Section):
    """The file's axes that point along the flow and away from the left wall."""

    flow: Axis | None = None
    across: Axis | None = None

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.flow and self.across and self.flow[-1] == self.across[-1]:
            raise ValueError("flow and across are the same axis: correct one")
        return self


class OriginSection(Section):
    """Where, in the file's coordinates, the inlet face meets the left wall or the axis."""

    x: Position | None = None
    y: Position | None = None
    z: Position | None = None


class AccuracySection(Section):
    """Standard deviations of single readings."""

    p: Pressure | None = None
    T: TemperatureDifference | None = None
    u: Velocity | None = None
    v: Velocity | None = None
    pressure_drop: Pressure | None = None


class DataSection(Section):
    file: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    pressure_drop: Pressure | None = None
    columns: dict[str, Any] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    axes: AxesSection = Field(default_factory=AxesSection)
    origin: OriginSection = Field(default_factory=OriginSection)
    accuracy: AccuracySection = Field(default_factory=AccuracySection)
    sheet: str | None = None
    step: str | None = None
    where: dict[str, Any] = Field(default_factory=dict)
    density: Density | None = None
    """What a kinematic pressure was divided by."""

    @property
    def settings(self) -> Settings:
        return Settings(self.columns, self.units, "data", self.sheet, self.step, self.where)

    @field_validator("columns")
    @classmethod
    def _columns(cls, columns: dict[str, Any]) -> dict[str, Any]:
        for key, name in columns.items():
            if type(name) not in (str, int):
                raise ValueError(f'{key} should be a header in quotes, a number from 1, or "" for none')
        return _known(columns, list(KEYS))

    @field_validator("units")
    @classmethod
    def _units(cls, units: dict[str, str]) -> dict[str, str]:
        units = _known(units, list(_UNIT_KEYS))
        for key, unit in units.items():
            if not (key == "p" and is_kinematic(unit)):
                conversion(spelt(unit) or unit, _UNIT_KEYS[key])
        return units


def is_kinematic(unit: str | None) -> bool:
    return (unit or "").replace("^", "").replace("²", "2").replace(" ", "") in ("m2/s2", "m2s-2")
