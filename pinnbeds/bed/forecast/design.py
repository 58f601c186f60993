"""The bed to forecast: a fitted condition with the user's changes, and the parameters that go with it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from pinnbeds.bed.build import given_parameters, read_bed, require_parameters
from pinnbeds.bed.case import END_NAMES, RATES, WALL_NAMES, BedCase
from pinnbeds.bed.forecast import packing
from pinnbeds.bed.forecast.fitted import Fitted
from pinnbeds.bed.forecast.restored import bare_condition
from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.stored import Stored
from pinnbeds.bed.study import Condition
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.case import Case, suggestion

MOST_DESIGNS = 200
DRAG = ("permeability", "forchheimer", "wall_drag")
_OF_THE_FIT = ("data", "unknowns", "training", "pores", "plan", "conditions", "problem")
_SIZES = ("width", "depth", "radius", "inner_radius", "outer_radius")
_WALL_KINDS = ("temperature", "heat_flux", "power", "ambient", "symmetry")
_FLUID_LAWS = ("density", "viscosity", "conductivity", "heat_capacity")


@dataclass(frozen=True)
class Design:
    base: Stored
    """The fitted condition that it starts from."""
    changes: Mapping[str, Any]
    condition: Condition
    parameters: dict[str, float]
    carried: Mapping[str, packing.Carried]
    notes: list[str]

    def states(self, key: str) -> bool:
        """Whether the user gave this dotted key, or the table that holds it."""
        return _stated(key, self.changes)


def _stated(key: str, changes: Mapping[str, Any]) -> bool:
    return any(f"{key}.".startswith(f"{own}.") for own in changes)


def combinations(overrides: Mapping[str, Any]) -> tuple[list[str], list[dict[str, Any]]]:
    """The keys that have a list of values, and the changes for each combination of those."""
    changes: dict[str, Any] = {}
    for key, value in overrides.items():
        whole = isinstance(value, Mapping) and "." not in key
        changes |= {f"{key}.{inner}": own for inner, own in value.items()} if whole else {key: value}
    lists = {
        key: list(value) for key, value in changes.items() if isinstance(value, list | tuple | np.ndarray)
    }
    for key in changes:
        if key.partition(".")[0] in _OF_THE_FIT or key in (
            "bed.unknown_ends",
            "bed.start",
            "parameters.reference_temperature",
        ):
            raise InputError(f"{key}: belongs to the fit, and a forecast cannot change it: leave it out")
        if key in lists and not lists[key]:
            raise InputError(f"{key}: the list is empty: give it a value")
    if (count := math.prod(map(len, lists.values()))) > MOST_DESIGNS:
        raise InputError(f"the lists make {count} designs, past the limit of {MOST_DESIGNS}: shorten them")
    return list(lists), [changes | dict(zip(lists, row, strict=True)) for row in product(*lists.values())]


def read_design(fitted: Fitted, changes: Mapping[str, Any], name: str | None = None) -> Design:
    """``name`` is that of the condition to start from, by default the first that has a flow."""
    if name is not None and name not in fitted.conditions:
        raise InputError(f"condition: {name!r} was not fitted: {suggestion(name, list(fitted.conditions))}")
    first = min(fitted.conditions.values(), key=lambda stored: stored.bed.stagnant)
    base = fitted.conditions[name] if name else first
    case = _changed(fitted, base, changes)
    settings = case.validate(BedCase)
    if settings.entry("initial.temperature") == "data":
        raise case.error("initial.temperature", "the fit started from its first readings: give a temperature")
    measured = fitted.summary["conditions"][base.name]["measured_temperatures"]
    # A liquid's range would be refused for a gas, so the fit's temperatures go only with its own fluid.
    measured = None if any(key.startswith("fluid") for key in changes) else measured
    bed = replace(read_bed(case, settings, measured), reference_temperature=base.bed.reference_temperature)
    if settings.initial and not bed.duration:
        raise case.error("initial.duration", "missing: add the time for which to forecast")
    require_parameters(case, settings, bed, ", since the fit never had it", pressure=False)

    found = {key: fitted.values[key] for key in settings.sought}
    for key in (key for key, value in found.items() if value is None and PARAMETERS[key].acts(bed)):
        raise UntrustedError(
            f"the fit left {key} undetermined, and this bed needs it: give it with its standard error, "
            f"as --set '{PARAMETERS[key].key}=VALUE +- ERROR'"
        )
    parameters = given_parameters(settings) | {key: v for key, v in found.items() if v is not None}
    notes = [*_of_base(fitted, base, changes, name)]
    notes += [
        f"this bed has no use for the fitted {key}" + (f": to use it, {p.remedy}" if p.remedy else "")
        for key, p in PARAMETERS.items()
        if key in found and not p.acts(bed) and key not in DRAG
    ]
    notes += _refit(fitted, base, settings, changes, parameters)
    condition = bare_condition(Stored(base.name, case, settings, bed, parameters), measured)
    carried = {
        key: one
        for key, one in packing.carried(base, settings, bed).items()
        if key in parameters and not _stated(PARAMETERS[key].key, changes)
    }
    notes += [
        f"{key} is taken {one.factor:.3g} times as large for these pebbles and this fluid, by {one.basis}"
        for key, one in carried.items()
    ]
    parameters |= {key: parameters[key] * one.factor for key, one in carried.items()}
    return Design(base, changes, condition, parameters, carried, notes)


def _changed(fitted: Fitted, base: Stored, changes: Mapping[str, Any]) -> Case:
    """Each change also removes what it takes the place of."""
    document = base.case.document
    gone = [key for key in _OF_THE_FIT if key not in ("unknowns", "problem")] + ["bed.unknown_ends"]
    gone += [rival for key, value in changes.items() for rival in (key, *_replaced(key, value, document))]
    gone += [f"unknowns.{name}" for name, p in PARAMETERS.items() if _stated(p.key, changes)]
    kept = Case(base.case.path, (("the fitted case", _without(document, gone)),))
    for key in (key for key, value in changes.items() if value is None):
        if _without(document, [key, f"unknowns.{key.rpartition('.')[2]}"]) == document:
            raise InputError(f"{key}: is not in the fitted case, so cannot be removed")
    changed = kept.overridden({key: value for key, value in changes.items() if value is not None})
    transient, gone = "initial" in changed.document, []
    if transient:
        gone += ["bed.inlet_section", "bed.outlet_section"]
    if transient or any(fitted.values.get(n, 0) is None and f"parameters.{n}" not in changes for n in DRAG):
        gone += [f"{table}.{name}" for table in ("unknowns", "parameters") for name in DRAG]
    if "inlet" in changed.document and not changed.validate(BedCase).stagnant:
        gone += [f"walls.{end}" for end in END_NAMES if not _stated(f"walls.{end}", changes)]
    layers = [(source, _without(layer, gone)) for source, layer in changed.layers]
    if transient and base.bed.duration and not changed.validate(BedCase).entry("initial.duration"):
        histories = any(isinstance(value, Mapping) and "time" in str(value) for value in changes.values())
        layers += (
            [] if histories else [("the fitted case", {"initial": {"duration": f"{base.bed.duration} s"}})]
        )
    return replace(changed, layers=tuple(layers))


def _replaced(key: str, value: Any, document: Mapping[str, Any]) -> list[str]:
    table, _, last = key.rpartition(".")
    if value is None:
        return []
    if table == "inlet" and last in RATES:
        return [f"inlet.{other}" for other in (*RATES, *["standard_temperature"] * (not _standard(value)))]
    if table.startswith("walls.") and last in _WALL_KINDS:
        return [f"{table}.{other}" for other in (*_WALL_KINDS, *["coefficient"] * (last != "ambient"))]
    if key == "fluid.name":
        return [f"fluid.{law}" for law in _FLUID_LAWS]
    if key == "bed.shape" and (shape := str(value).lower()) != document["bed"].get("shape", "slab").lower():
        sides = {side for sides in WALL_NAMES.values() for side in sides} - {*WALL_NAMES.get(shape, ())}
        return [*(f"bed.{size}" for size in _SIZES), *(f"walls.{side}" for side in sides)]
    return []


def _standard(rate: Any) -> bool:
    return any(unit in str(rate).lower() for unit in ("slpm", "sccm", "slm", "sm^3", "sm3"))


def _without(node: Mapping[str, Any], keys: list[str]) -> dict[str, Any]:
    def inner(name: str, value: Any) -> Any:
        below = [key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")]
        return _without(value, below) if below and isinstance(value, Mapping) else value

    return {name: inner(name, value) for name, value in node.items() if name not in keys}


def _of_base(fitted: Fitted, base: Stored, changes: Mapping[str, Any], name: str | None) -> Iterator[str]:
    if base.bed.unknown_ends:
        crop = f"a crop with unknown ends, {1e3 * base.bed.length:.4g} mm long"
        yield f"the fit was of {crop}, but this bed has an even inlet and a free outlet"
    own, others = base.settings.quantities(), [s.settings.quantities() for s in fitted.conditions.values()]
    flow = any(f"inlet.{rate}" in changes for rate in RATES)
    taken = [
        f"{key} = {value:g} {value.unit}".strip()
        for key, value in own.items()
        if any(other.get(key) != value for other in others)
        and not (_stated(key, changes) or (flow and key.rpartition(".")[2] in RATES))
    ]
    if taken and name is None:
        yield f"the fitted conditions differ, and condition {base.name} gives {' and '.join(taken)}"


def _refit(
    fitted: Fitted, base: Stored, settings: BedCase, changes: Mapping[str, Any], parameters: dict[str, float]
) -> Iterator[str]:
    """Move the unknowns for a law that the user adds, since the fit made them stand in for it."""
    for name in (n for n, p in PARAMETERS.items() if p.section == "parameters" and _stated(p.key, changes)):
        if name in base.settings.named:
            yield f"{name} is not as in the fit, and the other parameters stay as they were fitted"
        elif name in settings.values and (rival := fitted.rivals.get(name)):
            size, moved = settings.values[name] - rival["absent"], []
            for key in (key for key in settings.sought if key in parameters):
                step, value = size * rival["response"][key], parameters[key]
                if PARAMETERS[key].sign == "positive" and abs(step) > value / 2:
                    raise UntrustedError(
                        f"that {name} would change {key} too far: fit the case again with it"
                    )
                parameters[key] = max(value + step, PARAMETERS[key].bounds[0])
                moved += [f"{key} by {step / value:+.1%}"] if abs(step) > 1e-3 * abs(value) > 0 else []
            if moved:
                yield f"the fit had no {name}, and to match its data with one moves {' and '.join(moved)}"
