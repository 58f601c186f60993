"""A case's logs, with the channels of the inputs and the sensors that it names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.bed.readings.logger.channels import Channel, Record, is_in, read_channel, unit_in
from pinnbeds.bed.readings.logger.sensor_map import MAP_SHEET, Sensor, SensorMap, read_sensor_map
from pinnbeds.bed.readings.logger.stacked import unstacked
from pinnbeds.bed.readings.section import COORDINATES, DataSection
from pinnbeds.bed.readings.sources import data_sources
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case, Section, suggestion
from pinnbeds.io.tables import Log, read_log
from pinnbeds.io.tables.quantities import rank
from pinnbeds.io.tables.table import listed
from pinnbeds.io.units import conversion, spelt

DROP = "data.pressure_drop"
"""The one logged quantity of a case that is a reading and not an input."""
_PLAIN_NUMBERS = ("bed.porosity",)


@dataclass(frozen=True, eq=False)
class Instrument:
    """What one column measures, in each log that has it."""

    name: str
    channels: list[Channel]

    @property
    def unit(self) -> str:
        return self.channels[0].unit

    def is_in(self, si: str) -> bool:
        return bool(self.unit) and is_in(self.unit, si)

    def values(self, channel: Channel, unit: str | None = None) -> np.ndarray:
        factor, offset = (
            (1, 0) if channel.unit == (unit := unit or self.unit) else conversion(channel.unit, unit)
        )
        return channel.values * factor + offset


@dataclass(frozen=True)
class Rig:
    data: DataSection
    sources: list[Path | pd.DataFrame]
    records: list[Record]
    """One for each source."""
    quantities: dict[str, Instrument]
    """By their dotted keys in the case."""
    accuracies: dict[str, Any]
    sensor_map: SensorMap | None
    sensors: list[tuple[Sensor, Instrument]]
    movers: dict[str, Instrument]
    """The columns that hold a coordinate of a sensor."""
    kept: dict[Any, Any] = field(default_factory=dict)
    """What the first condition worked out for all of them."""

    @property
    def instruments(self) -> list[Instrument]:
        return [*self.quantities.values(), *(one for _, one in self.sensors), *self.movers.values()]

    def used(self, record: Record) -> list[Channel]:
        return [channel for one in self.instruments for channel in one.channels if channel.record is record]

    def holds_points(self, record: Record) -> bool:
        """Whether each row is a point, as in a table without a sensor map."""
        return record in self._of_points

    @cached_property
    def _of_points(self) -> set[Record]:
        return set(filter(self._has_coordinates, self.records))

    def _has_coordinates(self, record: Record) -> bool:
        if any(channel.record is record for _, one in self.sensors for channel in one.channels):
            return False
        log, used = record.log, {channel.column for channel in self.used(record)}
        named = [log.find(name) for key, name in self.data.columns.items() if key in COORDINATES]
        free = [header for column, header in enumerate(log.headers) if column not in used]
        return not used or any(named) or any(rank(header, key) for header in free for key in COORDINATES)


class _Data(Section):
    data: DataSection


def logged_entries(node: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each ``{ column = ... }`` of a case, under its dotted key."""
    for key, value in node.items():
        if isinstance(value, Mapping) and f"{above}{key}" not in ("data.sensors", "data.where"):
            yield from (
                [(f"{above}{key}", value)] if "column" in value else logged_entries(value, f"{above}{key}.")
            )


def read_rig(case: Case) -> Rig | None:
    """None if the case has neither a sensor map nor a value from a column."""
    document = case.document
    entries, section = dict(logged_entries(document)), document.get("data")
    if not entries and not (isinstance(section, dict) and section.get("sensors") is not None):
        return None
    others = dict.fromkeys(key for key in document if key != "data")
    data = (
        case.overridden(others | {DROP: None} if isinstance(section, dict) else others).validate(_Data).data
    )
    if not (sources := data_sources(case, data)):
        raise case.error("data.file", "missing: name the logger's file")
    logs = [read_log(source, data.settings, MAP_SHEET) for source in sources]
    records = [Record(log if data.sensors is None else unstacked(log)) for log in logs]
    quantities = {key: _quantity(case, key, entry, records) for key, entry in entries.items()}
    accuracies = {key: entry["accuracy"] for key, entry in entries.items() if "accuracy" in entry}
    sensor_map = None if data.sensors is None else read_sensor_map(case, data)
    sensors = [(one, _sensor(sensor_map, one, records)) for one in sensor_map.sensors] if sensor_map else []
    movers = {
        name: _found(
            name,
            records,
            f"{sensor_map.name}: the position of {sensor.name}",
            data.units.get("length"),
            "length",
        )
        for sensor, _ in sensors
        for name in sensor.place.values()
        if sensor_map and name and isinstance(name, str)
    }
    rig = Rig(data, sources, records, quantities, accuracies, sensor_map, sensors, movers)
    _require_distinct(rig)
    return rig


def _quantity(case: Case, key: str, entry: Mapping[str, Any], records: list[Record]) -> Instrument:
    for word in entry.keys() - {"column", "accuracy", "unit"}:
        raise case.error(key, f"unknown key {word!r}: {suggestion(word, ['column', 'accuracy', 'unit'])}")
    if key.startswith(("parameters.", "unknowns.", "training.", "initial.")):
        remedy = 'write "data" for the first readings' if key.startswith("initial") else "type its value"
        raise case.error(key, f"has one value for all rows, so cannot come from a column: {remedy}")
    if type(name := entry["column"]) not in (str, int):
        raise case.error(key, "column should be a header in quotes, or a number from 1")
    usual = "T" if key.endswith(("temperature", "ambient")) else "p" if key == DROP else ""
    unit = entry.get("unit") or unit_in(name) or records[0].log.settings.units.get(usual)
    try:
        found = _found(name, records, "", "" if key in _PLAIN_NUMBERS else unit, "")
    except _UnmatchedError as fault:
        raise case.error(key, str(fault)) from None
    if "unit" in entry and not _is_same(str(entry["unit"]), found.unit):
        raise case.error(key, f"column {found.channels[0].header!r} is not in {entry['unit']}: correct one")
    if not any(np.isfinite(channel.values).any() for channel in found.channels):
        raise case.error(key, f"column {found.channels[0].header!r} has no values: type the value instead")
    return found


def _is_same(unit: str, other: str) -> bool:
    return is_in(unit, other) and conversion(unit, other) == (1, 0) if other else False


def _sensor(sensor_map: SensorMap, sensor: Sensor, records: list[Record]) -> Instrument:
    units = records[0].log.settings.units
    key = "p" if sensor.column.lower().startswith("p") and "p" in units else "T"
    unit = sensor.unit or unit_in(sensor.column) or units.get(key)
    found = _found(sensor.column, records, f"{sensor_map.name}: sensor {sensor.name}", unit, key)
    if not (found.is_in("K") or found.is_in("Pa")):
        raise InputError(
            f"{sensor_map.name}: sensor {sensor.name}: column {found.channels[0].header!r} is in "
            f"{found.unit}, neither a temperature nor a pressure: remove it from the map"
        )
    return found


class _UnmatchedError(InputError):
    """A name that does not lead to a column with a unit."""


def _found(name: str | int, records: list[Record], who: str, unit: str | None, unit_key: str) -> Instrument:
    """``unit`` holds where the header states none, and ``units.<unit_key>`` would state it."""
    channels: list[Channel] = []
    who = f"{who}: " if who else ""
    for record in records:
        if (column := record.find(name)) is None:
            continue
        log = record.log
        if (own := _unit(log, column, unit)) is None:
            remedy = log.settings.remedy(f"units.{unit_key}", "mm" if unit_key == "length" else "degC", "")
            remedy = (
                f"if it is so, {remedy}" if unit_key else 'add it, as in { column = "...", unit = "degC" }'
            )
            raise _UnmatchedError(f"{who}column {log.headers[column]!r} of {log.name} has no unit: {remedy}")
        if channels and own != channels[0].unit and not is_in(own, channels[0].unit):
            raise _UnmatchedError(
                f"{who}{log.name} has {name!r} in {own}, unlike the other files: correct it"
            )
        channels.append(read_channel(record, column, own))
    if not channels:
        headers = list(dict.fromkeys(header for record in records for header in record.log.headers if header))
        raise _UnmatchedError(f"{who}no column {name!r} among {listed(headers, 12)}: correct the name")
    return Instrument(str(name), channels)


def _unit(log: Log, column: int, otherwise: str | None) -> str | None:
    """Brackets may also hold a label, as in ``TC1 (centre)``."""
    if otherwise == "":
        return ""
    unit = log.unit(column)
    return unit if unit and (spelt(unit) or ("/" in unit and ":" not in unit)) else otherwise


def _require_distinct(rig: Rig) -> None:
    taken: dict[tuple[Record, int], str] = {}
    for sensor, instrument in rig.sensors:
        for channel in instrument.channels:
            if (other := taken.setdefault((channel.record, channel.column), sensor.name)) != sensor.name:
                raise InputError(
                    f"{channel.record.log.name}: the sensors {other!r} and {sensor.name!r} both match the "
                    f"column {channel.header!r}: give each its whole header"
                )
