"""A fitted transient as a live ``dde.Model``, rebuilt from its results alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pinnbeds.bed.transient.course import Course, Sizes
from pinnbeds.bed.transient.flow import FLOW
from pinnbeds.bed.transient.formulate import evolution_of, space_over
from pinnbeds.bed.transient.inversion import readings_term
from pinnbeds.bed.transient.trained import Marched
from pinnbeds.training.formulation import Group, Unknown
from pinnbeds.training.live import live
from pinnbeds.training.marching.model import MarchingModel
from pinnbeds.training.model import new_variables


def restored(
    trained: Marched, unknowns: Sequence[Unknown], theta: Mapping[str, float], rows: pd.DataFrame
) -> Any:
    """Its inputs are the bed's axes and then the time. Its outputs are each phase's temperature."""
    bed, slabs, parameters = trained.bed, trained.slabs, trained.parameters
    sizes = Sizes(Course.of(bed), parameters)
    evolution = evolution_of(sizes.course, sizes, space_over(bed, slabs.space.lines), FLOW)
    points = {axis: rows[axis].to_numpy() for axis in "xyt"}
    term = readings_term(bed, parameters, points, rows["data"].to_numpy(), 1 / sizes.rise, Group("T"))
    model = MarchingModel(evolution, [term], unknowns, parameters, new_variables(unknowns, theta))
    model.hold(slabs)
    model.axes, model.fields = (*bed.axes, "t"), ("T",) if len(slabs.fields) == 1 else ("T_fluid", "T_solid")
    return live(model, model.variables.values())
