"""Fits of transient conditions, by the optimiser and the error model of the steady ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pinnbeds.bed.network.data_terms import Series, series
from pinnbeds.bed.network.tuned import Inversion
from pinnbeds.bed.study import Condition, Study
from pinnbeds.bed.transient.course import Course, Sizes
from pinnbeds.bed.transient.errors import widened
from pinnbeds.bed.transient.formulate import evolution_of, space_of
from pinnbeds.bed.transient.solution import ROUGH, phase, within
from pinnbeds.bed.transient.trained import Marched
from pinnbeds.bed.trust.rig import weighting
from pinnbeds.bed.unknowns import shared_unknowns
from pinnbeds.physics.jet import Jet
from pinnbeds.progress import Progress
from pinnbeds.training.formulation import Term
from pinnbeds.training.levenberg_marquardt import RIGID, levenberg_marquardt
from pinnbeds.training.marching.model import MarchingModel
from pinnbeds.training.model import new_variables

_FINE = (1.0, 3e-4), (1.35, 1e-4), (1.8, 3e-5)
"""Resolutions in space, each with its tolerance in time."""
_MOST_ROWS = 60_000


def _term(condition: Condition, readings: Series, names: Sequence[str]) -> Term:
    field = phase(condition.bed, dict.fromkeys(names), readings.kind)

    def residuals(*arguments: dict[str, Jet]) -> list[Jet]:
        *_, fields, _ = arguments
        return [fields[field] - readings.value]

    points = within(condition.bed, readings.points)
    return Term.at(f"readings of {readings.kind}", points, residuals, readings.weight, readings.group)


def inversions(study: Study, seed: int, progress: Progress) -> Iterator[Inversion]:
    """A rough fit finds the unknowns. Then come ever finer ones, for as long as the caller wants another."""
    rng, conditions, unknowns = np.random.default_rng(seed), study.fitted, shared_unknowns(study)
    courses, variables = [Course.of(c.bed) for c in conditions], new_variables(unknowns)
    data = [[s.thinned(_MOST_ROWS // len(conditions)) for s in series(c)] for c in conditions]
    values, history = {u.name: u.start for u in unknowns}, list[dict[str, float]]()

    def report(row: dict[str, float]) -> None:
        history.append(row)
        progress(f"step {len(history)}: " + ", ".join(f"{name} {row[name]:.4g}" for name in values))

    def models(resolution: float, tolerance: float) -> Iterator[MarchingModel]:
        for condition, course, own in zip(conditions, courses, data, strict=True):
            sizes = Sizes(course, condition.given | values)
            evolution = evolution_of(course, sizes, space_of(sizes, resolution, rng))
            terms = [_term(condition, readings, [*sizes.parameters]) for readings in own]
            yield MarchingModel(evolution, terms, unknowns, condition.given, variables, tolerance)

    fit = levenberg_marquardt([*models(*ROUGH)], RIGID, 0.02, report, draft=True)
    rig = weighting(study, data, fit)
    rig = rig and widened(rig, fit)
    for resolution, tolerance in _FINE:
        values = fit.values
        fine = [*models(resolution, tolerance)]
        fit = levenberg_marquardt(fine, RIGID, callback=report, whiten=rig.whiten if rig else None)
        trained = [
            Marched(c.bed, model.marched().slabs, c.given | fit.values)
            for c, model in zip(conditions, fine, strict=True)
        ]
        yield Inversion(replace(fit, history=[*history]), trained, data, rig, resolution)
