"""Train a case's model and verify it on the test planes."""

import time
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.models import evaluation, profile
from pinnbeds.channel.models import kinds as models
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.metrics import Scores, Truth
from pinnbeds.channel.piv.screening import screened
from pinnbeds.channel.study import ChannelStudy
from pinnbeds.errors import UntrustedError
from pinnbeds.io.result import Result
from pinnbeds.physics import realgas
from pinnbeds.problems.base import Progress

_BULK_NAMES = {"T": "bulk_temperature", "rho": "bulk_density", "P": "bulk_pressure"}
_COVERAGE = (0.85, 0.95)


def solve(study: ChannelStudy, seed: int, progress: Progress) -> Result:
    settings, started = study.settings, time.perf_counter()
    trained = models.train(settings, study.training_planes, seed, progress)
    summary: dict[str, Any] = {
        "model": {"kind": settings.model.kind, "planes": len(study.training_planes)},
        "validation": trained.validation,
        "timings": {"training": time.perf_counter() - started},
        "reasons": list(trained.reasons),
        "notes": [],
        "parameters": {},
        "verification": {},
    }
    progress("testing the model")
    model = models.ChannelModel(settings, trained.arrays)
    truth = Truth(settings, study.test or study.training_planes[-1:])
    estimated = evaluation.estimates(model, truth)
    tables = {}
    if study.test:
        scores = truth.scores(estimated)
        if settings.model.kind == "unet":
            scores |= evaluation.planar_piv_scores(model, truth)
        mean_profile = profile.load(settings, model.profile, {})
        baseline = truth.scores([mean_profile(VelocityField.of(plane)) for plane in truth.planes])
        state = truth.state_of(estimated)
        summary |= {
            "scores": scores,
            "mean_profile_scores": baseline,
            "headline": _headline(scores, baseline),
        }
        for name, key in _BULK_NAMES.items():
            bulk = {"model": truth.bulk(state[name]).mean(), "data": truth.bulk(truth.state[name]).mean()}
            summary["verification"][key] = bulk | {"unit": realgas.PROPERTY_UNITS[name]}
        _judge(summary, scores, baseline)
        summary["notes"] += _refusals(model, truth)
        tables["scores"] = evaluation.quantity_table(scores)
        tables["mean_profile_scores"] = evaluation.quantity_table(baseline)
    else:
        summary["notes"].append(
            "the case has no data.test, so the figures show a plane that the model learnt"
        )
    summary["converged"] = not summary["reasons"]
    history = trained.history if len(trained.history) else pd.DataFrame({"step": [], "loss": []})
    return Result(summary, history, evaluation.fields(truth, estimated), trained.arrays, tables)


def _judge(summary: dict[str, Any], scores: Scores, baseline: Scores) -> None:
    if not scores["T_rmse"] <= baseline["T_rmse"] * (1 + 1e-9):
        summary["reasons"].append(
            f"on the test planes the error in T ({scores['T_rmse']:.3g} K) exceeds that of the mean profile "
            f"({baseline['T_rmse']:.3g} K), which uses no velocity: train on more planes of the same flow"
        )
    if "coverage" in scores and not _COVERAGE[0] <= scores["coverage"] <= _COVERAGE[1]:
        summary["notes"].append(
            f"the 90 % intervals cover {100 * scores['coverage']:.0f} % of the test points: "
            "the test flow differs from the end of the training data, or there are few planes"
        )


def _refusals(model: models.ChannelModel, truth: Truth) -> list[str]:
    reasons = []
    for plane in truth.planes:
        try:
            screened(VelocityField.of(plane), model.profile)
        except UntrustedError as error:
            reasons.append(f"{plane.source}: {error}")
    return [f"predict would refuse {len(reasons)} of the test planes, first {reasons[0]}"] if reasons else []


def _headline(scores: Scores, baseline: Scores) -> list[list[str]]:
    rows = [
        [f"Error in {name}, rms", f"{scores[key]:.3g} {unit} (mean profile: {baseline[key]:.3g} {unit})"]
        for name, key, unit in (("T", "T_rmse", "K"), ("density", "rho_rmse", "kg/m^3"))
    ]
    rows += [
        ["R2 of T's fluctuations", f"{scores['T_fluctuation_r2']:z.3f}"],
        ["Largest relative error in pressure", f"{scores['P_largest_error']:.1e}"],
        ["Regimes", f"accuracy {scores['regime_accuracy']:.3f}, mean Dice {scores['regime_dice']:.3f}"],
    ]
    if np.isfinite(scores.get("coverage", np.nan)):
        rows += [
            ["Points within the 90 % interval", f"{100 * scores['coverage']:.1f} %"],
            [
                "Error in T from planar PIV",
                f"{scores['piv_T_rmse']:.3g} K (no w, noise, gaps, half the resolution)",
            ],
        ]
    return rows
