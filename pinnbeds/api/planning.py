"""From a rig that is yet to be built, or a fit that could be better, to what to measure."""

import numbers
import time
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from pinnbeds.api import StrPath
from pinnbeds.api.forecasting import bed_fit, delivered, require_free
from pinnbeds.api.results import Results
from pinnbeds.errors import InputError
from pinnbeds.io.case import CaseSource, read_case
from pinnbeds.process import one_blas_thread
from pinnbeds.report.formats import checked_formats

MOST_SENSORS = 100


def plan(
    case: CaseSource | Results,
    sensors: int | None = None,
    out: StrPath | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    report: bool = True,
    formats: str | Sequence[str] = (),
) -> Results:
    """The errors that a packed-bed rig would give, and where to put its thermometers.

    A ``case`` gives each unknown a guessed value, and needs no data. The answer's ``parameters`` hold the
    errors and budgets for its sensor map, or for so many ``sensors`` in their best places, which are then in
    ``tables["sensors"]``. The results of a fit may stand for the case: without ``sensors``, they give the one
    further sensor or condition that would help most. Files are written only if ``out`` is given.
    """
    from pinnbeds.bed.plan import intended, result

    started, formats = time.perf_counter(), checked_formats(formats)
    if sensors is not None and not (isinstance(sensors, numbers.Integral) and 1 <= sensors <= MOST_SENSORS):
        raise InputError(f"sensors: should be a whole number from 1 to {MOST_SENSORS}, not {sensors!r}")
    require_free(out, "plan")
    count = None if sensors is None else int(sensors)
    with one_blas_thread():
        if isinstance(case, Results) or (isinstance(case, str | PathLike) and _holds_results(Path(case))):
            fit = bed_fit(case)
            with fit.in_use():
                name, rig = fit.summary.get("name"), intended.of_fit(fit, overrides or {})
                made = result.layout_plan(rig, count) if count else result.further_plan(rig, fit)
        else:
            parsed = read_case(case, overrides)
            name, made = parsed.name, result.layout_plan(intended.of_case(parsed), count)
    return delivered(made, f"plan for {name}", started, out, report, formats)


def _holds_results(path: Path) -> bool:
    return path.name == "summary.json" or (
        (path / "summary.json").exists() and not (path / "case.toml").exists()
    )
