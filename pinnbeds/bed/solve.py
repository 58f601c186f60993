"""Train, substitute back, judge, and gather the result."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pinnbeds.bed import summary
from pinnbeds.bed.network import paper, tuned
from pinnbeds.bed.network.data_terms import series
from pinnbeds.bed.study import Study
from pinnbeds.bed.trust import adequacy, verdict
from pinnbeds.bed.trust.estimates import Estimate, estimates
from pinnbeds.bed.trust.substitution import Substitution, held_out, substitute
from pinnbeds.io.arrays import prefixed
from pinnbeds.io.result import Result
from pinnbeds.process import one_blas_thread
from pinnbeds.progress import Progress

_REFINE, _DISTRUST = 7e-4, 3e-3
"""Disagreements with the solver past which the network is refined, and past which the answer is refused."""


def solve(study: Study, seed: int, progress: Progress) -> Result:
    started = time.perf_counter()
    method = study.conditions[0].settings.training.method
    # These matrices are too small to gain from a second thread, and the sums then come in one order.
    with one_blas_thread():
        outcome = (_by_paper if method == "paper" else _tuned)(study, seed, progress)
        checks = outcome.checks
        values = {name: checks[0].solution.parameters[name] for name in study.bounds}
        unseen = [held_out(condition, values) for condition in study.conditions if condition.held_out]
    reasons = list(dict.fromkeys(outcome.reasons))
    return Result(
        summary={"converged": not reasons, "reasons": reasons, "method": method}
        | summary.parameters(values, outcome.estimates)
        | summary.substituted(study, checks, unseen)
        | {"timings": {"train": time.perf_counter() - started}},
        history=outcome.history,
        fields=summary.fields(checks),
        model=outcome.model,
        tables=summary.tables(checks, unseen),
    )


@dataclass(frozen=True)
class _Outcome:
    checks: list[Substitution]
    reasons: list[str]
    history: pd.DataFrame
    model: dict[str, np.ndarray]
    estimates: dict[str, Estimate]


def _tuned(study: Study, seed: int, progress: Progress) -> _Outcome:
    for inversion in tuned.inversions(study, seed, progress):
        progress("substituting into the finite-element model")
        checks = [
            substitute(condition, trained, data, trained.layout.resolution)
            for condition, trained, data in zip(study.fitted, inversion.trained, inversion.data, strict=True)
        ]
        every = estimates(inversion.fit, checks)
        found = {name: every[name] for name in study.bounds}
        reasons = [*_of_data(checks, every), *verdict.bounded(found), *verdict.undetermined(found)]
        if reasons or (inversion.fit.settled and not any(verdict.discord(found, checks, _REFINE))):
            break
    if not (reasons or inversion.fit.settled):
        reasons.append("the parameters have not settled as the physics weight rose: check the case's values")
    history = pd.DataFrame(inversion.fit.history)[
        ["physics_weight", "loss_physics", "loss_data", *study.bounds]
    ]
    model: dict[str, np.ndarray] = {}
    for number, trained in enumerate(inversion.trained):
        model |= prefixed(str(number), trained.arrays())
    reasons = reasons or list(verdict.discord(found, checks, _DISTRUST))
    return _Outcome(checks, reasons, history.rename_axis("step").reset_index(), model, found)


def _by_paper(study: Study, seed: int, progress: Progress) -> _Outcome:
    condition = study.conditions[0]
    trained, history = paper.train(study, seed, progress)
    # The recipe fits the pressures as they are, above their value at the outlet.
    data = [replace(s, gain=None) for s in series(condition)]
    trained = replace(
        trained, parameters=trained.parameters | {s.offset.name: s.offset.start for s in data if s.offset}
    )
    checks = [substitute(condition, trained, data)]
    reasons = [*verdict.discord({}, checks, _DISTRUST), *_of_data(checks, {})]
    recent = history[list(study.bounds)].iloc[-max(len(history) // 10, 2) :]
    if (recent.max() / recent.min()).max() > 1.01:
        reasons.append("the parameters have not settled: raise training.steps, or use the tuned method")
    return _Outcome(checks, reasons, history, prefixed("0", trained.arrays()), {})


def _of_data(checks: list[Substitution], every: dict[str, Estimate]) -> Iterator[str]:
    for check in checks:
        label = f"condition {check.condition.name}: " if len(checks) > 1 else ""
        for reason in adequacy.objections(check, every):
            yield label + reason
