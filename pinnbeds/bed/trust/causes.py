"""What can be wrong with a rig: an input, a sensor, the bed's shape or its inlet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pinnbeds.bed.observables import KINDS
from pinnbeds.bed.study import PRESSURE_PLACE
from pinnbeds.bed.trust import accuracies
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.rig import Rig
from pinnbeds.bed.trust.setup import Setup
from pinnbeds.errors import UntrustedError
from pinnbeds.inference.suspects import Suspect
from pinnbeds.io.stated import Accuracy, Stated

INPUT, SENSOR, MODEL = "input", "sensor", "model"


def inputs(rig: Rig, others: bool = False) -> Iterator[Suspect]:
    """Flows, heats, temperatures and whatever has an accuracy; or the ``others``, such as sizes."""
    found: dict[str, dict[Setup, Accuracy]] = {}
    for setup in rig.setups:
        doubted = accuracies.doubted(setup.condition, rig.measured)
        for key, value in setup.condition.inputs.items():
            accuracy = doubted.get(key) or accuracies.usual(key)
            if value and key != PRESSURE_PLACE and others == (accuracy is None):
                found.setdefault(key, {})[setup] = accuracy or accuracies.METER
    for key, own in found.items():
        try:
            column = rig.by_setup(lambda s: s.effect(key, own[s]) if s in own else None)  # noqa: B023
        except UntrustedError:
            continue
        first = next(iter(own))
        says = partial(_input_says, key, own[first], first.condition.inputs[key])
        # The readings are linear in a heat or a temperature, even one that is in the wrong unit.
        linear = not own[first].relative or key.endswith(accuracies.HEATS)
        largest = np.inf if linear else 1 / own[first].size
        yield replace(Suspect.of_all(key, INPUT, column, says), largest=largest)
        if len(own) > 1:
            for number, setup in enumerate(rig.setups):
                rows = np.flatnonzero(rig.owner == number)
                if setup in own and len(rows) > 1:
                    name = f"{key} of condition {setup.condition.name}"
                    says = partial(_input_says, name, own[setup], setup.condition.inputs[key])
                    yield Suspect(name, "input of a condition", rows, column[rows], says, largest=largest)


def _input_says(name: str, accuracy: Accuracy, value: Stated, size: float) -> str:
    side = "higher" if size > 0 else "lower"
    return f"{name} seems to be {accuracies.amount(accuracy, value, size)} {side} than stated: check it"


def sensors(rig: Rig) -> Iterator[Suspect]:
    names, sensor = rig.sensors
    accuracy = np.where(np.isnan(rig.accuracy), rig.errors.noise, np.maximum(rig.accuracy, 1e-9))
    for kind, every in rig.rows.items():
        if kind == "pressure_drop":
            for row in every[:, None] if len(every) > 1 else ():
                name = f"the pressure_drop of condition {rig.setups[rig.owner[row[0]]].condition.name}"
                says = partial(_reading_says, name, accuracy[row[0]], "Pa", "check it, or leave it out")
                yield Suspect(name, SENSOR, row, -accuracy[row], says)
            continue
        order = every[np.argsort(sensor[every], kind="stable")]
        order = order[sensor[order] < len(names)]
        for rows in np.split(order, np.flatnonzero(np.diff(sensor[order])) + 1) if len(order) else ():
            name, place = (
                names[sensor[rows[0]]],
                f"({rig.points['x'][rows[0]]:g}, {rig.points['y'][rows[0]]:g}) m",
            )
            name = f"the reading at {place}" if name.startswith("(") else f"sensor {name}"
            remedy = "check that sensor and its position, or leave it out"
            says = partial(_reading_says, name, accuracy[rows[0]], KINDS[kind].unit, remedy)
            yield Suspect(name, SENSOR, rows, -accuracy[rows], says)
            for axis, column in zip(("across", "along"), rig.displacements, strict=False):
                if len(rows) > 1 and column[rows].any():
                    error = accuracies.position(rig.setups[0].condition, rig.measured)
                    yield Suspect(
                        name, SENSOR, rows, column[rows], partial(_position_says, name, axis, error)
                    )


def _reading_says(name: str, accuracy: float, unit: str, remedy: str, size: float) -> str:
    return f"{name} is {abs(size) * accuracy:.3g} {unit} too {'high' if size > 0 else 'low'}: {remedy}"


def _position_says(name: str, axis: str, accuracy: float, size: float) -> str:
    return f"{name} seems to lie {1e3 * abs(size) * accuracy:.2g} mm off {axis} the bed: check its position"


def shape(review: Review) -> Iterator[Suspect]:
    """A flat bed for a round one, or the reverse, with the unknowns refitted to it."""
    rig, beds = review.rig, [setup.condition.bed for setup in review.rig.setups]
    if "T" not in rig.rows or not all(
        bed.thermal and "x" in bed.axes and (bed.radial or not bed.walls[0].passes_heat) for bed in beds
    ):
        return
    step = np.zeros(len(review.theta))
    try:
        for _ in range(4):
            values = review.values(step)
            change = rig.by_setup(
                lambda s: s.changed(values, replace(s.solution.bed, radial=not s.solution.bed.radial))  # noqa: B023
            )
            column, further = change - review.fit.slopes @ step, review.fit.estimator.gain @ change
            if np.abs(further := np.where(review.weak, 0, further)).max() < 0.2:
                break
            step = np.clip(step + np.clip(further, -1, 1), *review.room)
    except UntrustedError:
        return
    other = "slab" if beds[0].radial else "tube"
    says = f"the readings are those of a {other}, and not of a {beds[0].shape}: check bed.shape"
    yield Suspect.of_all("bed.shape", MODEL, column / 10, lambda _: says, positive=True)


def inlet_profile(rig: Rig) -> Iterator[Suspect]:
    """Heat that leaks upstream through a hot wall warms the rim of the entering flow."""
    beds = [setup.condition.bed for setup in rig.setups]
    if "T" not in rig.rows or rig.points["t"].any():
        return
    if any(
        b.stagnant or b.unknown_ends or b.inlet_section or not b.thermal or "x" not in b.axes for b in beds
    ):
        return
    column = rig.by_setup(
        lambda s: s.changed(
            {f"inlet_temperature_{k}": 0.005 * s.condition.temperature_scale for k in (0, 1)},
            replace(s.solution.bed, unknown_ends=("inlet",)),
        )
    )
    says = (
        "the flow seems to enter with an uneven temperature, as from a warm rim: take the first depth as "
        'the inlet, with bed.start = "first sensors"'
    )
    yield Suspect.of_all("inlet profile", MODEL, column, lambda _: says)
