"""Models side by side, over several seeds."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pinnbeds.channel.case import ChannelCase, PaperSection
from pinnbeds.channel.models import evaluation
from pinnbeds.channel.models import kinds as models
from pinnbeds.channel.models.metrics import Truth
from pinnbeds.channel.study import ChannelStudy, read_channel_study
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case, suggestion
from pinnbeds.problems.base import Progress

DEFAULT_MODELS = ("profile:one", "profile", "forest", "network", "tinn", "unet")
_KINDS = ("profile", "forest", "network", "tinn", "unet")


def _ablations(paper: PaperSection) -> dict[str, dict[str, Any]]:
    """Each departs in one way from Table 1, whose rate is fixed."""
    last_weight = paper.physics_weight * paper.amplification ** (paper.stages - 1)
    changes: dict[str, dict[str, Any]] = {
        "tinn-fixed-rate": {},
        "tinn-no-eos": {"equation_of_state": False},
        "tinn-no-walls": {"wall_transform": False},
        "tinn-no-localisation": {"localised_weighting": False},
        "tinn-half-stages": {"stages": max(paper.stages // 2, 1)},
        "tinn-first-weight": {"penalty_method": False},
        "tinn-last-weight": {"penalty_method": False, "physics_weight": last_weight},
    }
    return {name: change | {"rate_decay": 0} for name, change in changes.items()}


def variant(settings: ChannelCase, label: str) -> ChannelCase:
    """``label`` is a kind of model or an ablation, and may end in ``:one`` or ``:all`` for the planes."""
    name, _, planes = label.partition(":")
    ablations = _ablations(settings.paper)
    if name not in (names := [*_KINDS, *ablations]):
        raise InputError(f"--models: {name!r} is not a model: {suggestion(name, names)}")
    if planes not in ("", "one", "all"):
        raise InputError(f"--models: {label!r}: after the colon comes one or all")
    model = settings.model.model_copy(update={"kind": name.split("-")[0], "planes": planes or None})
    paper = settings.paper.model_copy(update=ablations.get(name, {}))
    return settings.model_copy(update={"model": model, "paper": paper})


def compare(
    cases: Sequence[Case],
    labels: Sequence[str] = DEFAULT_MODELS,
    seeds: int = 5,
    progress: Progress = lambda message: None,
) -> pd.DataFrame:
    """A row of scores for each case, model and seed. Cases that differ only in tests share models."""
    groups: dict[str, dict[str, ChannelStudy]] = {}
    for case in cases:
        inputs = read_channel_study(case)
        study = inputs.study
        if not study.test:
            raise case.error("data.test", "missing: models are compared on held-out planes")
        for label in labels:
            variant(study.settings, label)
        key = study.settings.model_dump_json(exclude={"data": {"train", "test"}})
        name = case.name if sum(other.name == case.name for other in cases) == 1 else str(case.path)
        groups.setdefault(key + repr([file.resolve() for file in study.train_files]), {})[name] = study
    rows = [row for group in groups.values() for row in _scored(group, labels, seeds, progress)]
    return pd.DataFrame(rows).sort_values("case", kind="stable", ignore_index=True)


def _scored(
    studies: Mapping[str, ChannelStudy], labels: Sequence[str], seeds: int, progress: Progress
) -> Iterator[dict[str, Any]]:
    truths = {name: Truth(study.settings, study.test) for name, study in studies.items()}
    shared = replace(next(iter(studies.values())), test=[p for s in studies.values() for p in s.test])
    for label in dict.fromkeys(labels):
        study = replace(shared, settings=variant(shared.settings, label))
        kind, planes = study.settings.model.kind, study.training_planes
        for seed in range(1 if kind == "profile" else seeds):
            started = time.process_time()
            trained = models.train(study.settings, planes, seed, _headed(progress, f"{label}, seed {seed}"))
            run = {
                "model": label,
                "planes": len(planes),
                "seed": seed,
                "cpu_time": time.process_time() - started,
            }
            model = models.ChannelModel(study.settings, trained.arrays)
            for name, truth in truths.items():
                piv = evaluation.planar_piv_scores(model, truth, planes) if kind == "unet" else {}
                yield {"case": name} | run | truth.scores(evaluation.estimates(model, truth, planes)) | piv


def _headed(progress: Progress, heading: str) -> Progress:
    return lambda message: progress(f"{heading}: {message}")


def summarised(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean and the standard deviation over seeds, with a row for each case, model and score."""
    long = scores.melt(["case", "model", "planes", "seed"], var_name="score").dropna()
    grouped = long.groupby(["case", "model", "planes", "score"], sort=False)["value"]
    return grouped.agg(mean="mean", std="std", seeds="count").reset_index()
