"""The unknowns and their errors as a summary stores them, with what a forecast needs without the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.observables import KINDS
from pinnbeds.bed.trust import accuracies
from pinnbeds.bed.trust.estimates import Estimate, own_values
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.rig import ZERO
from pinnbeds.bed.trust.verdict import Verdict
from pinnbeds.inference.assessment import FALSE_ALARMS
from pinnbeds.physics.norms import rms

_OF_EACH_CONDITION = ("conductivity", "wall_coefficient")


def bare(values: Mapping[str, float]) -> dict[str, Any]:
    """For a method that gives no errors."""
    entries = {
        name: {"value": value, "std": None, "unit": PARAMETERS[name].unit, "determined": True}
        for name, value in values.items()
    }
    return {"parameters": entries, "correlation": {}}


def entries(review: Review, verdict: Verdict) -> dict[str, Any]:
    found, study = verdict.estimates, review.rig.study
    stds = [estimate.std for estimate in found.values()]

    def named(matrix: np.ndarray) -> dict[str, dict[str, float]]:
        return {
            name: dict(zip(found, row.tolist(), strict=True)) for name, row in zip(found, matrix, strict=True)
        }

    return {
        "parameters": {name: _entry(name, estimate) for name, estimate in found.items()},
        "correlation": named(verdict.correlation),
        "covariance": named(verdict.correlation * np.outer(stds, stds)),
        "data_kind": "measured" if review.rig.measured else "simulated",
        "accuracies": [list(line) for line in accuracies.listed(study)],
        "false_alarm_rate": FALSE_ALARMS,
        "gauge_zero": _gauge_zero(review),
        "rivals": verdict.rivals,
        "own_values": own_values(review, _OF_EACH_CONDITION) if len(study.fitted) > 1 else {},
        "scatter": _scatter(review),
    }


def _entry(name: str, estimate: Estimate) -> dict[str, Any]:
    """An undetermined unknown gets no value, so that none can be copied into a design."""
    value, std = (estimate.value, estimate.std) if estimate.determined else (None, None)
    return {
        "value": value,
        "std": std,
        "unit": PARAMETERS[name].unit,
        "determined": estimate.determined,
        "budget": estimate.budget if estimate.determined else {},
    } | ({"interval": list(estimate.interval)} if estimate.interval else {})


def _gauge_zero(review: Review) -> float | None:
    """What the gauge reads at no flow, in Pa."""
    fit = review.fit
    for source in (source for source in fit.errors.sources if source.name == ZERO):
        column = source.columns.toarray()[:, 0]
        return float(-column.max() * fit.errors.whiten(column) @ fit.errors.whiten(fit.left))
    return None


def _scatter(review: Review) -> dict[str, dict[str, Any]]:
    """Of the readings about the model's smooth field."""
    residual = review.fit.residual
    return {
        q.name: {
            "rms": rms(residual[q.rows]),
            "share": rms(residual[q.rows] / q.scale),
            "unit": KINDS[q.name].unit,
        }
        for q in review.fit.quantities
    }
