"""Train a case's model and verify it on the test planes."""

import time
from typing import Any

import pandas as pd

from pinnbeds.channel.models import evaluation, profile
from pinnbeds.channel.models import kinds as models
from pinnbeds.channel.models.doubt import Doubts
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.metrics import Scores, Truth
from pinnbeds.channel.study import ChannelStudy, with_simulated_planes
from pinnbeds.errors import UntrustedError
from pinnbeds.io.result import Result
from pinnbeds.physics import realgas
from pinnbeds.problems.base import Progress

_BULK_NAMES = {"T": "bulk_temperature", "rho": "bulk_density", "P": "bulk_pressure"}
_SIMULATED = ("bulk_velocity", "bulk_temperature", "flow_through_time", "cold_wall", "hot_wall")
_LEAST_COVERAGE = 0.85


def solve(study: ChannelStudy, seed: int, progress: Progress) -> Result:
    begun, simulation = time.perf_counter(), {}
    if study.rig:
        simulation = study.rig.simulated(progress)
        study = with_simulated_planes(study, study.rig.folder)
    settings, started = study.settings, time.perf_counter()
    trained = models.train(settings, study.training_planes, seed, progress)
    summary: dict[str, Any] = {
        "model": {"kind": settings.model.kind, "planes": len(study.training_planes)},
        "validation": trained.validation,
        "timings": {"training": time.perf_counter() - started},
        "reasons": list(trained.reasons),
        "notes": [],
        "next": ["Turn PIV frames into temperatures: pinnbeds predict RESULTS FRAME... --out T.csv"],
        "parameters": {},
        "verification": {},
    }
    if simulation:
        summary["simulation"] = {key: simulation[key] for key in _SIMULATED}
        summary["timings"]["simulation"] = started - begun
        summary["reasons"] += [f"the simulation: {reason}" for reason in simulation["reasons"]]
    progress("testing the model")
    model = models.ChannelModel(settings, trained.arrays)
    truth = Truth(settings, study.test or study.training_planes[-1:])
    estimated = evaluation.estimates(model, truth, study.training_planes)
    summary["notes"] += _drift(model.doubts)
    tables = {}
    if study.test:
        scores = truth.scores(estimated)
        if settings.model.kind == "unet":
            scores |= evaluation.planar_piv_scores(model, truth, study.training_planes)
            scores |= evaluation.series_scores(model, truth)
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
    if scores.get("coverage", 1) < _LEAST_COVERAGE:
        summary["notes"].append(
            f"the 90 % intervals cover {100 * scores['coverage']:.0f} % of the test points: "
            "the test flow differs from the end of the training data, or there are few planes"
        )


def _drift(doubts: Doubts) -> list[str]:
    remedy = "give predict a --bulk-temperature or --probes, or train on a steady flow"
    if (distance := doubts.to_equilibrium) is None:
        return [f"the training flow's temperature was drifting, so frames alone are refused: {remedy}"]
    if not distance.any():
        return []
    furthest = max(distance, key=abs)
    return [
        f"the training flow was not at thermal equilibrium, where it is about {abs(furthest):.2g} K "
        f"{'warmer' if furthest > 0 else 'colder'}. The intervals on measured frames span both: {remedy}"
    ]


def _refusals(model: models.ChannelModel, truth: Truth) -> list[str]:
    reasons = []
    for plane in truth.planes:
        try:
            model.screen(VelocityField.of(plane), walls_given=True)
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
    if "coverage" in scores:
        rows.append(["Points within the 90 % interval", f"{100 * scores['coverage']:.1f} %"])
    for key, heading, how in (
        ("piv_T_rmse", "planar PIV", "no w, noise, gaps, half the resolution"),
        ("series_T_rmse", "a time-resolved series", "no w"),
    ):
        if key in scores:
            rows.append([f"Error in T from {heading}", f"{scores[key]:.3g} K ({how})"])
    return rows
