"""The operating conditions of a packed-bed case, each as a case of its own."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pinnbeds.bed.readings.logger.logged import FLOWS, Logged
from pinnbeds.bed.readings.logger.rig import read_rig
from pinnbeds.bed.readings.logger.states import read_states
from pinnbeds.bed.readings.logger.transient import read_histories
from pinnbeds.io.case import Case, read_case
from pinnbeds.io.ordering import matching

MAX_CONDITIONS = 1000
_SHARED = ("unknowns", "parameters", "training")


@dataclass(frozen=True)
class Operating:
    """One operating condition's own case."""

    name: str
    case: Case
    held_out: bool = False
    borrowed: tuple[Path, ...] = ()
    """The files of another case that it was read from."""
    logged: Logged | None = None
    """Its share of the logs, if the case has a sensor map or takes a value from a column."""


def read_operating(case: Case) -> list[Operating]:
    """Every condition of the case, with a value or a history in place of each ``{ column = ... }``."""
    found = [one for stated in _stated(case) for one in _from_logs(stated, "conditions" in case.document)]
    if len(found) > MAX_CONDITIONS:
        raise case.error("conditions", f"{len(found)} is past the limit of {MAX_CONDITIONS}: split the fit")
    if twice := [name for name, count in Counter(one.name for one in found).items() if count > 1]:
        raise case.error("conditions", f"{twice[0]!r} is there twice: remove or rename one")
    return found


def _from_logs(stated: Operating, is_named: bool) -> list[Operating]:
    case = stated.case
    if (rig := read_rig(case)) is None:
        return [stated]
    parts = [read_histories(case, rig)] if "initial" in case.document else read_states(case, rig)
    if beyond := [number for number in rig.data.hold_out if number > len(parts)]:
        raise case.error("data.hold_out", f"there are {len(parts)} conditions, so no {beyond[0]}: correct it")
    return [
        replace(
            stated,
            name=stated.name if len(parts) == 1 else f"{stated.name}.{number}" if is_named else str(number),
            case=case.overridden(logged.settings, f"{case.path} ({logged.origin})"),
            held_out=stated.held_out or number in rig.data.hold_out,
            logged=logged,
        )
        for number, logged in enumerate(parts, 1)
    ]


def _stated(case: Case) -> list[Operating]:
    """The case itself, or each of its ``[[conditions]]`` laid over it."""
    if (entries := case.document.get("conditions")) is None:
        return [Operating(case.name, case)]
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise case.error("conditions", "should be tables, each under its own [[conditions]] line")
    base, found = case.overridden({"conditions": None}, str(case.path)), []
    tops = []
    for number, entry in enumerate(entries, 1):
        own: dict[str, Any] = {
            key: value for key, value in entry.items() if key not in ("name", "case", "hold_out")
        }
        source, held_out = f"{case.path}: condition {number}", entry.get("hold_out", False)
        if stated := [key for key in own if key in _SHARED]:
            raise case.error("conditions", f"[{stated[0]}] is shared: move it out of condition {number}")
        if not isinstance(held_out, bool):
            raise case.error("conditions", f"hold_out of condition {number} should be true or false")
        if isinstance(inlet := own.get("inlet"), dict) and inlet.keys() & {*FLOWS}:
            own["inlet"] = dict.fromkeys(FLOWS) | inlet
        tops.append(own)
        if "case" not in entry:
            found.append(Operating(str(entry.get("name", number)), base.overridden(own, source), held_out))
            continue
        paths = matching(str(entry["case"]), case.folder)
        if not paths:
            raise case.error("conditions", f"no case matches {entry['case']!r}: correct condition {number}")
        for path in paths:
            other = read_case(path)
            files = tuple(Path(file) for file, _ in other.layers)
            other = (
                other.overridden(dict.fromkeys(_SHARED))
                .overridden(base.document, str(case.path))
                .overridden(own, source)
            )
            found.append(Operating(other.name, other, held_out, files))
    case.require_effect(tops, "every condition")
    return found
