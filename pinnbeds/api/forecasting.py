"""From a fitted bed to another one."""

import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pinnbeds
from pinnbeds.api import StrPath, UntrustedWarning
from pinnbeds.api.results import Results, load
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io import outputs, result_folder
from pinnbeds.io.portable import without_places
from pinnbeds.io.result import Result
from pinnbeds.progress import Progress, silent
from pinnbeds.report.formats import checked_formats


def forecast(
    results: StrPath | Results,
    overrides: Mapping[str, Any] | None = None,
    out: StrPath | None = None,
    *,
    condition: str | None = None,
    untrusted: bool = False,
    report: bool = True,
    formats: str | Sequence[str] = (),
    progress: Progress | None = None,
) -> Results:
    """Forecast another bed or duty from a packed bed's fit, with standard errors.

    ``overrides`` change the fitted case, as ``{"bed.width": "20 mm"}``. Of a joint fit, that case is the
    named ``condition``, or else the first with a flow. The answer is in ``summary["forecast"]``. Where
    values are lists, each combination is a design: see ``summary["designs"]`` and ``tables["forecast"]``.
    Files are written only if ``out`` is given. A fit that did not converge is refused unless ``untrusted``
    is set.
    """
    from pinnbeds.bed.forecast import result

    started, formats, fit = time.perf_counter(), checked_formats(formats), bed_fit(results)
    if not isinstance(overrides or {}, Mapping):
        raise InputError(f'overrides: should be a dictionary, as {{"bed.width": "20 mm"}}, not {overrides!r}')
    if not (fit.converged or untrusted):
        raise UntrustedError(f"{fit.distrust()}; to forecast from it anyway, add --untrusted")
    require_free(out, "forecast")
    changes = dict(overrides or {})
    named = changes.pop("condition", condition)
    with fit.in_use():
        made = result.forecast(fit, changes, None if named is None else str(named), progress or silent)
    made.summary["fit"] = {key: fit.summary.get(key) for key in ("name", "data_hash", "model_hash")}
    found = delivered(made, f"forecast of {fit.summary.get('name')}", started, out, report, formats)
    if not found.converged:
        warnings.warn(found.distrust(), UntrustedWarning, stacklevel=2)
    return found


def bed_fit(results: StrPath | Results) -> Results:
    fit = results if isinstance(results, Results) else load(results)
    if fit.summary["problem"] != "packed-bed" or fit.summary.keys() & {"forecast", "plan"}:
        raise InputError(
            f"{fit.folder or 'results'}: is not a packed bed's fit: give one that pinnbeds run wrote"
        )
    return fit


def require_free(out: StrPath | None, kind: str) -> None:
    """Only results of the same ``kind`` may be replaced: a fit takes far longer to make again."""
    if out is None:
        return
    outputs.check_destination(Path(out), result_folder.GROUP, result_folder.FIXED_NAMES)
    if Path(out, "summary.json").exists() and kind not in result_folder.read_summary(Path(out)):
        raise InputError(f"{out}: holds other results, which this {kind} would replace: choose another --out")


def delivered(
    made: Result, name: str, started: float, out: StrPath | None, report: bool, formats: Sequence[str]
) -> Results:
    seconds = time.perf_counter() - started
    summary = {"format": result_folder.FORMAT, "problem": "packed-bed", "name": name} | made.summary
    summary |= {
        "versions": {"pinnbeds": pinnbeds.__version__},
        "timings": {"solve": seconds, "total": seconds},
    }
    found = Results(**vars(replace(made, summary=without_places(result_folder.plain(summary), Path.cwd()))))
    return found if out is None else found.save(out, report=report, formats=formats)
