"""One case of a sweep, as a worker runs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pinnbeds
from pinnbeds.api.fingerprint import module_hashes, source_hash
from pinnbeds.api.running import Checked, read_inputs, solve
from pinnbeds.errors import InputError, PinnbedsError
from pinnbeds.io.case import Case
from pinnbeds.io.outputs import is_intact
from pinnbeds.problems import Problem, register
from pinnbeds.progress import silent
from pinnbeds.report.text import whereabouts

if TYPE_CHECKING:
    from pinnbeds.report.sweep_table import SweepColumn


@dataclass(frozen=True)
class Job:
    name: str
    case: Case
    folder: Path | None
    seed: int
    report: bool
    problem: Problem[Any]
    """Sent along, since a worker has not run the script that registered it."""
    problem_hash: str


@dataclass(frozen=True)
class Outcome:
    name: str
    status: str
    """``verified``, ``untrusted``, ``bad input`` or ``failed``."""
    reason: str = ""
    summary: dict[str, Any] = field(default_factory=dict)
    skipped: bool = False
    columns: Sequence["SweepColumn"] = ()


def failure(name: str, error: BaseException) -> Outcome:
    reason = str(error) if isinstance(error, PinnbedsError) else f"{type(error).__name__}: {error}"
    return Outcome(name, "bad input" if isinstance(error, InputError) else "failed", " ".join(reason.split()))


def perform(job: Job) -> Outcome:
    """Run the case, unless its folder already holds the same run."""
    try:
        register(job.problem)
        checked = read_inputs(job.case)
        earlier = _same_run(checked, job)
        summary = (
            earlier
            or solve(checked, job.folder, job.seed, job.report, silent, record=lambda: _code(job)).summary
        )
        if job.folder and job.report and not (job.folder / "report.html").exists():
            pinnbeds.load(job.folder).write_report()
        columns = list(job.problem.sweep_columns(summary))
    except Exception as error:  # whatever goes wrong costs only this case
        return failure(job.name, error)
    status = "verified" if summary["converged"] else "untrusted"
    return Outcome(
        job.name,
        status,
        "; ".join(summary["reasons"] + whereabouts(summary)),
        summary,
        bool(earlier),
        columns,
    )


def _same_run(checked: Checked, job: Job) -> dict[str, Any] | None:
    from pinnbeds.io.result_folder import GROUP, read_summary

    if not (job.folder and job.folder.is_dir() and is_intact(job.folder, GROUP)):
        return None
    summary = read_summary(job.folder)
    same = all(summary.get(key) == value for key, value in checked.identity(job.seed).items())
    code = summary.get("code", {})
    same = same and code.get("problem") == job.problem_hash
    return (
        summary
        if same and all(source_hash(name) == code["modules"][name] for name in code["modules"])
        else None
    )


def _code(job: Job) -> dict[str, Any]:
    """Asked for after the solve, which may import more."""
    return {"code": {"problem": job.problem_hash, "modules": module_hashes(job.problem)}}
