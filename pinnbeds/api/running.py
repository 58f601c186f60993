"""From a case to its results folder."""

import hashlib
import numbers
import platform
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pinnbeds.api import StrPath, UntrustedWarning
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case, CaseSource, read_case
from pinnbeds.io.outputs import check_destination, file_hash
from pinnbeds.io.portable import without_places
from pinnbeds.problems import Inputs, Problem, lookup
from pinnbeds.progress import Progress, silent
from pinnbeds.report.formats import checked_formats

if TYPE_CHECKING:
    import pandas as pd

    from pinnbeds.api.results import Results

_LIBRARIES = ("pinnbeds", "deepxde", "tensorflow", "numpy", "scipy", "pandas", "sklearn")


@dataclass(frozen=True, repr=False)
class Checked:
    """A valid case with its data. Printing it shows how they were read."""

    case: Case
    problem: Problem[Any]
    inputs: Inputs[Any]
    data_hash: str
    seconds: float

    def __repr__(self) -> str:
        lines = [("case", str(self.case.path)), ("problem", self.problem.name), *self.inputs.description]
        width = max(len(label) for label, _ in lines)
        return "\n".join(f"{label:<{width}}  {text}" for label, text in lines)

    def identity(self, seed: int) -> dict[str, Any]:
        """The entries of a summary that say what was run."""
        return self.portable({"case": self.case.document, "data_hash": self.data_hash, "seed": int(seed)})

    def portable(self, summary: dict[str, Any]) -> dict[str, Any]:
        """As strict JSON, and without the places of this case's files."""
        from pinnbeds.io.result_folder import plain

        files = [*map(Path, self.inputs.files), *(Path(source) for source, _ in self.case.layers)]
        return without_places(plain(summary), self.case.folder, files)


def check(case: CaseSource, overrides: Mapping[str, Any] | None = None) -> Checked:
    """Validate a case and read its data, without training. Raise ``InputError`` if either is wrong."""
    return read_inputs(read_case(case, overrides))


def read_inputs(case: Case) -> Checked:
    started = time.perf_counter()
    problem = problem_of(case)
    inputs = problem.read(case)
    hashes = [*(file_hash(Path(file)) for file in inputs.files), *map(_frame_hash, case.frames)]
    digest = hashlib.sha256("".join(hashes).encode())
    return Checked(case, problem, inputs, digest.hexdigest(), time.perf_counter() - started)


def _frame_hash(frame: "pd.DataFrame") -> str:
    from pandas.util import hash_pandas_object

    labels = repr([*frame.index.names, *frame.columns]).encode()
    return hashlib.sha256(labels + hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()


def run(
    case: CaseSource,
    out: StrPath | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    *,
    report: bool = True,
    formats: str | Sequence[str] = (),
    progress: Progress | None = None,
) -> "Results":
    """Train, verify and report a case.

    The case is a path, or a dictionary in which DataFrames may stand for files. Results go to ``out``,
    by default ``results`` in the case's folder, and for a dictionary nowhere. ``overrides`` lays settings
    over the case, as ``{"inlet.velocity": "0.1 m/s"}``. Without ``report`` the figures and the page
    are left for later. ``formats`` saves the figures as ``"pdf"`` or ``"svg"`` too. A result that
    cannot be trusted is returned with ``converged`` false, and an ``UntrustedWarning`` gives why.
    """
    check_seed(seed)
    formats = checked_formats(formats)
    checked = check(case, overrides)
    folder = _default_folder(checked.case) if out is None else Path(out)
    results = solve(checked, folder, seed, report, progress or silent, formats)
    if not results.converged:
        warnings.warn(results.distrust(), UntrustedWarning, stacklevel=2)
    return results


def solve(
    checked: Checked,
    folder: Path | None,
    seed: int,
    report: bool,
    progress: Progress,
    formats: Sequence[str] = (),
    record: Callable[[], dict[str, Any]] = dict,
) -> "Results":
    """``record`` gives further entries for the summary."""
    from pinnbeds.api.results import Results
    from pinnbeds.io import result_folder

    if folder:
        check_destination(folder, result_folder.GROUP, result_folder.FIXED_NAMES)
    progress(f"training {checked.case.name}")
    started = time.perf_counter()
    solved = checked.problem.solve(checked.inputs.study, int(seed), progress)
    seconds = time.perf_counter() - started
    summary = checked.portable(
        {"format": result_folder.FORMAT, "problem": checked.problem.name, "name": checked.case.name}
        | {"converged": False, "reasons": [], "notes": [], "parameters": {}, "verification": {}}
        | solved.summary
    )
    summary |= checked.identity(seed) | record() | {"versions": _versions()}
    summary.setdefault("timings", {}).update(
        read=checked.seconds, solve=seconds, total=checked.seconds + seconds
    )
    results = Results(**vars(replace(solved, summary=summary, folder=None)))
    if folder is None:
        return results
    progress("writing the results")
    return results.save(folder, report=report, formats=formats)


def problem_of(case: Case) -> Problem[Any]:
    name = case.document.get("problem")
    if name is None:
        raise case.error("problem", 'missing: add it above the first table, as problem = "packed-bed"')
    try:
        return lookup(name)
    except InputError as error:
        raise case.error("problem", str(error)) from None


def check_seed(seed: object) -> None:
    if not isinstance(seed, numbers.Integral) or not 0 <= int(seed) < 2**31:
        raise InputError(f"seed: should be a whole number from 0 to {2**31 - 1}, not {seed!r}")


def _default_folder(case: Case) -> Path | None:
    """Case files that share a folder must not replace each other's results."""
    if not case.on_disk:
        return None
    return case.folder / "results" / ("" if case.path.name == "case.toml" else case.name)


def _versions() -> dict[str, str]:
    used = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return used | {"python": platform.python_version()}
