"""The declared balances as an evolution that the networks can march."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any

import numpy as np

from pinnbeds.bed.equations import Balance, Held, Side, heat_balances
from pinnbeds.bed.model import Bed, Points, State
from pinnbeds.bed.parameters import Parameters
from pinnbeds.bed.transient.course import Course, Sizes, initial_temperature
from pinnbeds.physics.grading import Grading
from pinnbeds.physics.jet import Jet, Order
from pinnbeds.training.marching.slab import Evolution, Form, Integrands
from pinnbeds.training.marching.units import Face, Line, Space

_CONTACT = 1e-5
"""A held wall acts through a layer of the bed, whose thickness is this share of the finest resolved."""


def _state(
    bed: Bed, points: Points, fields: Mapping[str, Jet], parameters: Parameters, slopes: bool
) -> State:
    values = {name: field.value for name, field in fields.items()}
    gradients = {name: {a: field.d(a).value for a in bed.axes} for name, field in fields.items() if slopes}
    return State.of(bed, parameters, points, values, gradients)


def _inside(
    bed: Bed, balances: Sequence[Balance], points: Points, fields: Mapping[str, Jet], parameters: Parameters
) -> Integrands:
    """storage dT/dt + div(flux) = source, with the divergence integrated by parts."""
    s, found = _state(bed, points, fields, parameters, True), dict[tuple[str, Order], Any]()
    for balance in balances:
        name = balance.field
        found[name, ()] = balance.storage(s) * fields[name].dt.value - balance.source(s)
        found |= {(name, (axis,)): -part for axis, part in balance.flux(s).items()}
    return found


def _across(
    bed: Bed,
    balances: Sequence[Balance],
    side: Side,
    contact: float,
    points: Points,
    fields: Mapping[str, Jet],
    parameters: Parameters,
) -> Integrands:
    s, found = _state(bed, points, fields, parameters, False), dict[tuple[str, Order], Any]()
    for balance in balances:
        condition = balance.boundary(s, side)
        if isinstance(condition, Held):
            resistance = 0.0 if condition.resistance is None else condition.resistance
            condition = Held(condition.value, resistance + contact)
        found[balance.field, ()] = -condition.influx(s.fields[balance.field])
    return found


def _with_flow(
    name: str, form: partial[Integrands], points: Points, fields: Mapping[str, Jet], parameters: Parameters
) -> Integrands:
    bed, *others = form.args
    return form.func(
        replace(bed, mass_flux=bed.mass_flux * parameters[name]), *others, points, fields, parameters
    )


def space_over(bed: Bed, lines: Mapping[str, Line]) -> Space:
    return Space(lines, lambda points: bed.metric(points.get("x", 1.0)))


def space_of(sizes: Sizes, resolution: float, rng: np.random.Generator) -> Space:
    bed = sizes.course.bed
    return space_over(
        bed, {a: Line.spread(sizes.grading(a), sizes.units(a, resolution), rng) for a in bed.axes}
    )


def stretched(space: Space, old: Bed, new: Bed) -> Space:
    """The same units over a bed of slightly different sizes, or of another shape."""
    if (old.span, old.length, old.radial) == (new.span, new.length, new.radial):
        return space
    spans, lines = {"x": new.span, "y": (0.0, new.length)}, {}
    for axis, line in space.lines.items():
        grading = Grading(*spans[axis], line.grading.first, line.grading.last)
        lines[axis] = Line(grading, replace(line.layer, variable=grading))
    return space_over(new, lines)


def evolution_of(course: Course, sizes: Sizes, space: Space, flow: str = "") -> Evolution:
    """``sizes`` may be those of a similar course, with the same phases.

    ``flow`` may name a parameter that multiplies the mass flux.
    """
    bed, balances = course.bed, heat_balances(course.bed, sizes.parameters)
    # The flow may enter at either end, and nothing passes a side that is insulated.
    walls = {"x": bed.walls, "y": bed.ends}
    sides = [
        side
        for _, side in balances[0].sides(bed)
        if walls[side.axis][side.end].passes_heat or (side.axis == "y" and not bed.stagnant)
    ]
    contacts = {
        axis: _CONTACT
        / line.grading.nearness(np.array(astuple(line.grading)[:2])).max()
        / (sum(sizes.conductivities(axis)) or 1.0)
        for axis, line in space.lines.items()
    }

    def forms(t: np.ndarray) -> Mapping[Face | None, Form]:
        now = course.at(t)
        faces: dict[Face | None, partial[Integrands]] = {
            side: partial(_across, now, balances, side, contacts[side.axis]) for side in sides
        }
        found = faces | {None: partial(_inside, now, balances)}
        return {face: partial(_with_flow, flow, form) for face, form in found.items()} if flow else found

    initial = np.stack([space.fitted(partial(initial_temperature, bed))] * len(balances))
    fields = tuple(balance.field for balance in balances)
    return Evolution(space, fields, forms, initial, course.breaks, sizes.rise, sizes.shortest)
