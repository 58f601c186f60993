"""Many cases, and one table of their results."""

import contextlib
import importlib
import itertools
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pinnbeds.api import StrPath, UntrustedWarning, expanded
from pinnbeds.api.running import check_seed, problem_of
from pinnbeds.errors import InputError
from pinnbeds.io.case import read_case
from pinnbeds.io.outputs import check_destination, file_name, replacing
from pinnbeds.io.portable import without_places
from pinnbeds.process import environment
from pinnbeds.progress import Counted, Progress, silent

with environment():  # joblib's import sets a variable of OpenMP's
    from pinnbeds.api.cluster import on_cluster
    from pinnbeds.api.fingerprint import object_hash
    from pinnbeds.api.jobs import Job, Outcome, failure
    from pinnbeds.api.processes import on_processes

if TYPE_CHECKING:
    import pandas as pd

_GROUP = "sweep"


def sweep(
    cases: StrPath | Iterable[StrPath],
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    reports: bool = False,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Run cases, given as paths or patterns, in parallel. Return a row for each, in order and in SI.

    ``out`` (by default ``results/sweep``) gets ``sweep.csv``, a report and a results folder for each
    case. A case whose folder holds the same run is skipped. ``jobs`` limits the cases under way, on
    this machine or on the dask ``scheduler``. ``overrides`` applies to every case, and ``vary`` runs
    each with every combination of the values listed for some keys. ``reports`` also draws each
    case's own page. A case that fails gets its ``status`` and ``reason``, and a warning.
    """
    check_seed(seed)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs: should be at least 1, not {jobs}")
    folder = Path("results/sweep" if out is None else out).absolute()
    paths = _named(cases)
    variants = _variants(vary or {})
    check_destination(folder, _GROUP, ["sweep.csv", "report.html"])

    settings: dict[str, dict[str, Any]] = {}
    outcomes: dict[str, Outcome] = {}
    work, homes = [], {}
    for (stem, path), variant in itertools.product(paths, variants):
        name = file_name("_".join([stem, *(f"{key}={value}" for key, value in variant.items())]), "")
        if name.casefold() in map(str.casefold, settings):
            raise InputError(f"{path}: two runs would share the folder {name}: rename one, or drop a value")
        settings[name], laid = variant, {**(overrides or {}), **variant}
        homes[name] = path
        try:
            problem = problem_of(read_case(path, laid))
            work.append(
                Job(name, path.absolute(), laid, folder / name, seed, reports, problem, object_hash(problem))
            )
        except Exception as error:  # such as a user's problem that cannot be sent to a worker
            outcomes[name] = failure(name, error)

    earlier = {name: _written(folder / name) for name in settings}
    running = (
        on_cluster(work, scheduler, jobs)
        if scheduler
        else on_processes(work, jobs, meanwhile=lambda: importlib.import_module("pinnbeds.report.sweep"))
    )
    progress = progress or silent
    progress(f"starting {len(work)} cases")
    with contextlib.closing(running):
        for outcome in running:
            outcomes[outcome.name] = outcome
            state = "unchanged" if outcome.skipped else outcome.status
            message = f"{len(outcomes)} of {len(settings)}: {outcome.name} {state}"
            progress(Counted(message, len(outcomes), len(settings)))

    for name, outcome in outcomes.items():
        reason = without_places(outcome.reason, homes[name].absolute().parent, [folder / name])
        if not outcome.summary and earlier[name] and earlier[name] == _written(folder / name):
            reason += f"; the results in the folder {name} are from an earlier run"
        outcomes[name] = replace(outcome, reason=reason)
    table = _write([outcomes[name] for name in settings], settings, folder)
    if not table["converged"].all():
        names = table["case"][~table["converged"]]
        message = f"{len(names)} of {len(table)} cases have no verified result: {', '.join(names)}"
        warnings.warn(message, UntrustedWarning, stacklevel=2)
    return table


def _written(folder: Path) -> int | None:
    """When the results in a case's folder were written, if it holds any."""
    try:
        return (folder / "summary.json").stat().st_mtime_ns
    except OSError:
        return None


def _write(outcomes: list[Outcome], settings: dict[str, dict[str, Any]], folder: Path) -> "pd.DataFrame":
    from pinnbeds.io.result_csv import write_csv
    from pinnbeds.report.sweep import write_sweep_page
    from pinnbeds.report.sweep_table import sweep_table

    table = sweep_table([vars(outcome) | {"varied": settings[outcome.name]} for outcome in outcomes])
    table.attrs["folder"] = str(folder)
    with replacing(folder, _GROUP) as stage:
        write_csv(table, stage.path("sweep.csv"))
        write_sweep_page(table, folder, stage)
    return table


def _named(cases: StrPath | Iterable[StrPath]) -> list[tuple[str, Path]]:
    """Each case once, under its own name, with as many parent folders as tell it from the others."""
    found = {(path.parent if path.name == "case.toml" else path).resolve(): path for path in expanded(cases)}
    if not found:
        raise InputError("nothing to sweep: give at least one case")
    depths = dict.fromkeys(found, 1)
    for _ in range(max(len(home.parts) for home in found)):
        names = {home: "_".join(home.parts[-depth:]).removesuffix(".toml") for home, depth in depths.items()}
        counts = Counter(name.casefold() for name in names.values())
        depths = {home: depth + (counts[names[home].casefold()] > 1) for home, depth in depths.items()}
    return [(names[home], path) for home, path in found.items()]


def _variants(vary: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    for key, values in vary.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or len(values) == 0:
            raise InputError(f"vary: {key}: should be a list of values, not {values!r}")
    return [dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values())]
