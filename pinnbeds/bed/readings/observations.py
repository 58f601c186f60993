"""A bed's observations, from users' files to weighted points in the bed's own frame."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.conditions import Operating
from pinnbeds.bed.readings import weights
from pinnbeds.bed.readings.file import Readings, read_readings
from pinnbeds.bed.readings.section import COORDINATES, KEYS, DataSection
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.ordering import matching
from pinnbeds.io.outputs import file_hash, written_hash
from pinnbeds.io.stated import Accuracy
from pinnbeds.io.tables import Table, limits, read_with
from pinnbeds.io.tables.quantities import QUANTITIES
from pinnbeds.io.tables.table import SI

MAX_FILES = 200


@dataclass(frozen=True)
class Samples:
    """Readings of one kind. ``x`` runs from the left wall or the axis, and ``y`` from the inlet face."""

    x: np.ndarray
    y: np.ndarray
    value: np.ndarray
    weight: np.ndarray
    """The volume that each point stands for, with mean 1."""
    accuracy: np.ndarray | None
    source: np.ndarray
    """The index of each point's file. Each file has its own zero of pressure."""
    scans: np.ndarray
    """How many scans each row is the mean of."""
    t: np.ndarray | None = None
    """Seconds from the first scan. None in a steady case."""
    sensor: np.ndarray | None = None
    """The name of each row's sensor, the same in every scan, condition and file.

    None for a field, and "" in the rows of a field that is read beside sensors.
    """

    def taken(self, rows: np.ndarray) -> "Samples":
        columns = {one.name: getattr(self, one.name) for one in fields(self)}
        return replace(self, **{name: all_[rows] for name, all_ in columns.items() if all_ is not None})


@dataclass(frozen=True)
class Observations:
    samples: dict[str, Samples]
    """Of ``p``, ``T``, ``u`` across the flow and ``v`` along it, those that were observed."""
    pressure_drop: float | None
    """As the gauge showed it, so perhaps zero or negative."""
    pressure_drop_accuracy: Accuracy | None
    max_temperature: float | None
    """Over every row in the bed, before thinning."""
    files: list[Path]
    description: list[tuple[str, str]]
    notes: list[str]
    axes: tuple[tuple[str, ...], ...] = ()
    """Each distinct set of axes that a file was read with: the flow's, then those across it."""
    measured: bool = False
    """Whether instruments gave the data, or a simulation."""
    position_accuracy: float | None = None
    labels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The user's own name and unit for those of ``x``, ``y``, ``t``, ``p``, ``T``, ``pressure_drop`` and
    ``flow`` that have one."""


def read_observations(operating: Operating, data: DataSection, bed: BedSection) -> Observations:
    case = operating.case
    files = _files(case, data)
    readings, unread = _read_files(files, case, data, bed)
    description = [line for one in readings for line in one.description]
    notes = [note for one in readings for note in one.notes]
    samples, hottest = {}, None
    for kind in ("p", "T", "u", "v"):
        if (found := _gathered(kind, readings, files, data)) is None:
            if kind in unread:
                raise unread[kind]
            continue
        every, depth = found
        rows, weight = weights.choose(every.x, every.y, depth, every.source, bed)
        samples[kind] = kept = replace(every.taken(rows), weight=weight)
        hottest = float(every.value.max()) if kind == "T" else hottest
        text = f"{len(every.x):,} readings from {every.value.min():.6g} to {every.value.max():.6g} {SI[kind]}"
        text += f", thinned evenly to {len(kept.x):,}" if len(kept.x) < len(every.x) else ""
        description.append((kind, text + (", weighted by volume" if np.ptp(kept.weight) else "")))
    if files and not samples:
        raise case.error("data.file", "no reading lies in the bed: check axes, origin and columns")
    if data.pressure_drop is not None:
        description.append(("pressure drop", f"{data.pressure_drop:.6g} Pa"))
    axes = tuple(dict.fromkeys((one.placement.flow, *one.placement.across) for one in readings))
    drop, position = data.pressure_drop, data.accuracy.position
    sensors = not samples or any(one.sensor is not None for one in samples.values())
    return Observations(
        samples,
        None if drop is None else float(drop),
        (None if drop is None else drop.accuracy) or data.accuracy.pressure_drop,
        hottest,
        files,
        description,
        notes,
        axes,
        measured=data.kind == "measured" if data.kind else sensors,
        position_accuracy=position.size if position else None,
    )


def _files(case: Case, data: DataSection) -> list[Path]:
    found: dict[Path, Path] = {}
    for pattern in data.file:
        if not (paths := matching(pattern, case.folder)):
            raise case.error("data.file", f"no file {pattern!r} in {case.folder}: correct the name")
        if paths != [case.folder / pattern]:
            paths = [path for path in paths if _is_data(path, case)]
            if not paths:
                raise case.error("data.file", f"{pattern!r} matches only outputs and lock files: correct it")
        found |= {path.resolve(): path for path in paths}
    if len(found) > MAX_FILES:
        raise case.error("data.file", f"{len(found)} files are past the limit of {MAX_FILES}: list fewer")
    return list(found.values())


def _is_data(path: Path, case: Case) -> bool:
    """A pattern also matches the lock file of an open workbook, and pinnbeds' own predictions and results."""
    if path.name.startswith("~$"):
        return False
    if not path.is_file() or (written := written_hash(path, "results", "sweep")) is None:
        return True
    if written != file_hash(path):
        raise case.error(
            "data.file",
            f"matches {path.name}, an output of pinnbeds that was changed since: "
            "move it, or list the files by name",
        )
    return False


def _read_files(
    files: list[Path], case: Case, data: DataSection, bed: BedSection
) -> tuple[list[Readings], dict[str, InputError]]:
    """Each file's readings, and an error for each kind that seems to be there under an unknown name."""
    readings, rows = [], 0
    unread: dict[str, InputError] = {}
    unused: dict[str, list[str]] = {}
    for file in files:
        table = read_with(file, KEYS, data.settings)
        limits.check_shape(f"{case.path}: data.file", rows=(rows := rows + len(table)))
        for setting, message in table.unused.items():
            unused.setdefault(setting, []).append(message)
            if len(unused[setting]) == len(files):
                raise InputError(unused[setting][0])
        unread |= (lookalikes := _lookalikes(table))
        if lookalikes and not table.columns.keys() & {"p", "T"} and table.columns.keys() & {*COORDINATES}:
            raise next(iter(lookalikes.values()))
        readings.append(read_readings(table, case, data, bed))
    return readings, unread


def _lookalikes(table: Table) -> dict[str, InputError]:
    found = {}
    for kind in ("p", "T"):
        if (headers := table.lookalikes(kind)) and table.settings.columns.get(kind) != "":
            remedy = table.settings.remedy(f"columns.{kind}", headers[0], "")
            found[kind] = InputError(
                f"{table.name}: no column is named as {QUANTITIES[kind].title}: if {headers[0]!r} is, "
                f'{remedy}; if none is, set it to ""'
            )
    return found


def _gathered(
    kind: str, readings: list[Readings], files: list[Path], data: DataSection
) -> tuple[Samples, np.ndarray] | None:
    """Every file's readings of one kind, and their third coordinate."""
    parts, stated = [], getattr(data.accuracy, kind)
    for source, one in enumerate(readings):
        if kind in one.values and (rows := np.isfinite(one.values[kind])).any():
            own = one.accuracy[kind][rows] if kind in one.accuracy else np.full(rows.sum(), np.nan)
            depth = np.zeros(len(own)) if one.depth is None else one.depth[rows]
            x, y, value = one.x[rows], one.y[rows], one.values[kind][rows]
            own = np.where(np.isnan(own), np.abs(stated.of(value)), own) if stated else own
            parts.append((x, y, value, own, np.full(len(own), source), depth, _named(x, y, depth)))
    if not parts:
        return None
    x, y, value, accuracy, sources, depth, names = (
        np.concatenate(column) for column in zip(*parts, strict=True)
    )
    if (lacking := np.isnan(accuracy)).any() and not lacking.all():
        raise InputError(
            f"{files[sources[lacking][0]]}: only some readings of {kind} have an accuracy: "
            f"set accuracy.{kind} for the others under [data] in case.toml"
        )
    ones, sensor = np.ones(len(x)), names if (names != "").any() else None
    return Samples(x, y, value, ones, None if lacking.all() else accuracy, sources, ones, None, sensor), depth


def _named(x: np.ndarray, y: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """A sensor without a name is known by its place."""
    if weights.is_mesh(x, y):
        return np.full(len(x), "")
    places, index = np.unique(np.column_stack([x, y, depth]).round(7) + 0.0, axis=0, return_inverse=True)
    return np.array([f"({x:g}, {y:g}, {depth:g})" for x, y, depth in places])[index]
