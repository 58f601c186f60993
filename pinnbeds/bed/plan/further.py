"""After a fit: what one further sensor, or one further condition, would do for its errors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.bed.case import RATES
from pinnbeds.bed.plan.information import Information, simulated
from pinnbeds.bed.plan.intended import Intended
from pinnbeds.bed.plan.room import Room
from pinnbeds.bed.study import Condition, with_entry
from pinnbeds.errors import PinnbedsError
from pinnbeds.io.stated import Accuracy

_WHOLE = Accuracy(1.0, relative=True)
_FREEZING = 273.15
_NOWHERE = np.zeros((0, 2))


@dataclass(frozen=True)
class Addition:
    what: str
    stds: np.ndarray
    """Of the unknowns, with it."""
    place: np.ndarray | None = None


def additions(intended: Intended, room: Room, fitted: Mapping[str, float | None]) -> list[Addition]:
    """The fit as it stands, then the best sensor and each further condition, the most useful first.

    What the ``fitted`` errors have beyond those of the instruments, such as a misfit's, stays as it is.
    """
    study, values = intended.study, intended.values
    places = room.candidates() if any(c.bed.thermal for c in study.conditions) else _NOWHERE
    if len(taken := own_places(intended)):
        places = places[~room.crowded(places, taken).any(axis=1)]
    sensors = Information(study, [simulated(c, values, places) for c in study.conditions], len(places))
    planned = sensors.budget(sensors.rows([], own=True)).std
    now = np.array([fitted[name] or std for name, std in zip(study.bounds, planned, strict=True)])

    def after(ratio: np.ndarray) -> np.ndarray:
        return np.sqrt(now**2 - np.minimum(planned, now) ** 2 * (1 - np.minimum(ratio, 1) ** 2))

    found = []
    if len(places):
        fixed, each = sensors.matrices(own=True)
        best = int(sensors.score(fixed + each).argmin())
        stds = after(sensors.budget(sensors.rows([best], own=True)).std / planned)
        found.append(Addition(f"a sensor at {room.described(places[best])}", stds, places[best]))
    setups, others = [simulated(c, values, _NOWHERE) for c in study.conditions], {}
    for what, condition in _variations(study.conditions):
        try:
            others[what] = simulated(condition, values, _NOWHERE)
        except PinnbedsError:  # the fluid could not take it
            continue
    runs = Information(study, [*setups, *others.values()], 0)
    before = runs.rig.owner < len(setups)
    without = runs.budget(before).std
    for number, what in enumerate(others, len(setups)):
        found.append(Addition(what, after(runs.budget(before | (runs.rig.owner == number)).std / without)))
    return [Addition("the fit as it stands", now), *sorted(found, key=lambda one: np.log(one.stds).sum())]


def own_places(intended: Intended) -> np.ndarray:
    """Of the rig's thermometers."""
    found = [T for c in intended.study.conditions if (T := c.observations.samples.get("T"))]
    return np.unique(np.vstack([_NOWHERE, *(np.column_stack([T.x, T.y]) for T in found)]), axis=0)


def _variations(conditions: list[Condition]) -> Iterator[tuple[str, Condition]]:
    """Twice the highest and half the lowest flow, twice the heat, and each wall further from the rest."""
    for key in conditions[0].inputs:
        holders = sorted((c for c in conditions if c.inputs.get(key)), key=lambda c: abs(c.inputs[key]))
        last, changes = key.rpartition(".")[2], []
        if holders and last in (*RATES, "heat_flux", "power", "heat_source"):
            changes = [(holders[-1], _WHOLE, 1.0), *[(holders[0], _WHOLE, -0.5)] * (last in RATES)]
        elif holders and key.startswith("walls") and last in ("temperature", "ambient"):
            hottest = holders[-1]
            cools = not hottest.bed.stagnant and hottest.inputs[key] < hottest.bed.inlet_temperature
            spread = max(np.ptp([c.inputs[key] for c in holders]), hottest.temperature_scale)
            changes = [
                (holders[0] if cools else hottest, Accuracy(float(spread) / 2), -1.0 if cools else 1.0)
            ]
        for condition, accuracy, times in changes:
            value = condition.inputs[key].shifted(accuracy, times)
            if value.unit == "K" and times < 0 and value < _FREEZING:
                continue
            try:
                bed = condition.shifted({key: value})[0]
            except PinnbedsError:
                continue
            what = f"a run with {key} {'up to' if value.curve else 'at'} {value:.4g} {value.unit}"
            settings = with_entry(condition.settings, key.split("."), value)
            yield what, replace(condition, name=what, bed=bed, settings=settings)
