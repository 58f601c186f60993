"""Many cases, and one table of their results."""

import contextlib
import importlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pinnbeds.api import StrPath, UntrustedWarning
from pinnbeds.api.running import check_seed, problem_of
from pinnbeds.api.sweep_runs import plan_runs
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case, CaseSource
from pinnbeds.io.outputs import check_destination, replacing
from pinnbeds.io.portable import without_places
from pinnbeds.process import environment
from pinnbeds.progress import Counted, Progress, silent
from pinnbeds.report.formats import checked_formats

with environment():  # joblib's import sets a variable of OpenMP's
    from pinnbeds.api.cluster import on_cluster
    from pinnbeds.api.fingerprint import object_hash
    from pinnbeds.api.jobs import Job, Outcome, failure
    from pinnbeds.api.processes import on_processes

if TYPE_CHECKING:
    import pandas as pd

_GROUP = "sweep"


def sweep(
    cases: CaseSource | Iterable[CaseSource],
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    reports: bool = False,
    formats: str | Sequence[str] = (),
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Run cases in parallel. Return a row for each, in order and in SI.

    Cases are paths, patterns or dictionaries. A dictionary of cases gives them its names. ``out``
    (by default ``results/sweep``, and for dictionaries alone nowhere) gets ``sweep.csv``, a report and
    a results folder for each case. A case whose folder holds the same run is skipped. ``jobs`` limits
    the cases under way, on this machine or on the dask ``scheduler``. ``overrides`` applies to every
    case, and ``vary`` runs each with every combination of the values listed for some keys. ``reports``
    also draws each case's own page, and ``formats`` saves the sweep's figures as ``"pdf"`` or ``"svg"``
    too. A case that fails gets its ``status`` and ``reason``, and a warning.
    """
    check_seed(seed)
    formats = checked_formats(formats)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs: should be at least 1, not {jobs}")
    runs = plan_runs(cases, overrides or {}, vary or {})
    in_memory = out is None and all(isinstance(run.source, Mapping) for run in runs)
    folder = None if in_memory else Path("results/sweep" if out is None else out).absolute()
    if folder:
        check_destination(folder, _GROUP, ["sweep.csv", "report.html"])
    folders = {run.name: folder / run.name if folder else None for run in runs}
    earlier = {name: _written(own) for name, own in folders.items()}

    outcomes: dict[str, Outcome] = {}
    read: dict[str, Case] = {}
    for run in runs:
        try:
            read[run.name] = run.read()
        except InputError as error:
            outcomes[run.name] = failure(run.name, error)

    def work() -> Iterator[Job]:
        for name, case in read.items():
            try:
                problem = problem_of(case)
                job = Job(name, case, folders[name], seed, reports, problem, object_hash(problem))
            except Exception as error:  # such as a user's problem that cannot be sent to a worker
                outcomes[name] = failure(name, error)
            else:
                yield job

    if scheduler:
        running = on_cluster(list(work()), scheduler, jobs)
    else:
        # A case that has no results is sure to be trained, so what it needs is worth loading ahead.
        sample = next((case for name, case in read.items() if not earlier[name]), None)
        running = on_processes(work(), len(read), jobs, sample, meanwhile=_load_figures)
    progress = progress or silent
    progress(f"starting {len(read)} cases")
    with contextlib.closing(running):
        for outcome in running:
            outcomes[outcome.name] = outcome
            state = "unchanged" if outcome.skipped else outcome.status
            progress(
                Counted(f"{len(outcomes)} of {len(runs)}: {outcome.name} {state}", len(outcomes), len(runs))
            )

    rows = []
    for run in runs:
        outcome, own = outcomes[run.name], folders[run.name]
        reason = without_places(outcome.reason, run.home, [own] if own else [])
        if not outcome.summary and earlier[run.name] and earlier[run.name] == _written(own):
            reason += f"; the results in the folder {run.name} are from an earlier run"
        rows.append(vars(outcome) | {"reason": reason, "varied": run.varied})
    table = _gather(rows, folder, formats)
    if not table["converged"].all():
        names = table["case"][~table["converged"]]
        message = f"{len(names)} of {len(table)} cases have no verified result: {', '.join(names)}"
        warnings.warn(message, UntrustedWarning, stacklevel=2)
    return table


def _written(folder: Path | None) -> int | None:
    """When the results in a case's folder were written, if it holds any."""
    try:
        return (folder / "summary.json").stat().st_mtime_ns if folder else None
    except OSError:
        return None


def _load_figures() -> None:
    importlib.import_module("pinnbeds.report.sweep")


def _gather(rows: list[dict[str, Any]], folder: Path | None, formats: Sequence[str]) -> "pd.DataFrame":
    from pinnbeds.io.result_csv import write_csv
    from pinnbeds.report.sweep import write_sweep_page
    from pinnbeds.report.sweep_table import sweep_table

    table = sweep_table(rows)
    if folder:
        table.attrs["folder"] = str(folder)
        with replacing(folder, _GROUP) as stage:
            write_csv(table, stage.path("sweep.csv"))
            write_sweep_page(table, folder, stage, formats)
    return table
