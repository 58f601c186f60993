"""``bed.start = "first sensors"``: the bed from its first depth of thermometers on."""

from dataclasses import replace

import numpy as np

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.conditions import Operating
from pinnbeds.bed.readings.axes import sign
from pinnbeds.bed.readings.observations import Observations

_ONE_DEPTH = 0.02
"""Of the bed's length."""


def from_first_sensors(operating: Operating, settings: BedCase, observations: Observations) -> Operating:
    """The condition as a crop, whose inlet profile is unknown and so follows those readings."""
    case, bed, T = operating.case, settings.bed, observations.samples.get("T")
    if T is None or settings.stagnant or settings.data is None:
        return replace(operating, case=case.overridden({"bed.start": None}))
    if settings.initial or bed.dimensions == 1:
        raise case.error(
            "bed.start", "is for a steady profile across the bed: take inlet.temperature from a column"
        )
    if observations.pressure_drop is not None or bed.source_axis == "y":
        fault = "a table of heat_source" if bed.source_axis == "y" else "data.pressure_drop"
        raise case.error("bed.start", f"shortens the bed, but {fault} is of all of it: remove one")
    first = float(T.y.min())
    at_first = T.y <= first + _ONE_DEPTH * bed.length
    if len(np.unique(T.x[at_first].round(6))) < 3 or at_first.all():
        needs = "three positions across the bed at the first depth, and another depth"
        raise case.error("bed.start", f"needs {needs}: add readings, or remove this line")
    if len(flows := {axes[0] for axes in observations.axes}) > 1:
        raise case.error("bed.start", "the files differ in their axis along the flow: give them all the same")
    flow = flows.pop()
    origin = (getattr(settings.data.origin, flow[-1]) or 0.0) + sign(flow) * first
    crop = {
        "bed.start": None,
        "bed.length": f"{bed.length - first:.10g} m",
        "bed.inlet_section": None,
        "bed.unknown_ends": sorted({"inlet", *bed.unknown_ends}),
        f"data.origin.{flow[-1]}": f"{origin:.10g} m",
    }
    return replace(operating, case=case.overridden(crop, f"{case.path} (from the first sensors on)"))
