"""A trained model on new points or new measurements."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from pinnbeds.api import StrPath, UntrustedWarning, expanded
from pinnbeds.api.results import Results, load
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.outputs import replacing_file
from pinnbeds.io.result_points import writer_for
from pinnbeds.progress import Progress

Source: TypeAlias = StrPath | pd.DataFrame


def predict(
    results: StrPath | Results,
    source: Source | Iterable[Source],
    out: StrPath | None = None,
    *,
    untrusted: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> pd.DataFrame | Path:
    """Apply a trained model to a file, a pattern, a DataFrame or several of these.

    Return a table with a row for each input row, in order. With several inputs, its ``source``
    column tells them apart. With ``out`` (.csv, .nc or .vtu) write the table and return its path:
    a .csv is written one input at a time. ``options`` go to the problem. A result that did not
    converge is refused unless ``untrusted`` is set.
    """
    trained = results if isinstance(results, Results) else load(results)
    if not trained.converged:
        if not untrusted:
            raise UntrustedError(f"{trained.distrust()}; to predict from it anyway, add --untrusted")
        warnings.warn(trained.distrust(), UntrustedWarning, stacklevel=2)
    sources = _listed(source)
    try:
        inspect.signature(trained.problem.predict).bind(trained, sources, **options)
    except TypeError as error:
        raise InputError(f"predict for the problem {trained.problem.name!r} {error}: drop it") from None
    tables = _labelled(trained.problem.predict(trained, sources, **options), sources, progress)
    if out is None:
        return pd.concat(tables, ignore_index=True)

    path = Path(out)
    write = writer_for(path)
    if path.resolve() in {item.resolve() for item in sources if isinstance(item, Path)}:
        raise InputError(f"{path}: is also an input: choose another --out")
    with replacing_file(path) as staged:
        write(tables, staged)
    return path


def _listed(source: Source | Iterable[Source]) -> list[Path | pd.DataFrame]:
    sources: list[Path | pd.DataFrame] = []
    for item in [source] if isinstance(source, str | PathLike | pd.DataFrame) else source:
        if isinstance(item, pd.DataFrame):
            sources.append(item)
        elif isinstance(item, str | PathLike):
            sources.extend(expanded(item))
        else:
            raise InputError(f"cannot predict on a {type(item).__name__}: give files or DataFrames")
    if not sources:
        raise InputError("nothing to predict on: give at least one file")
    for item in sources:
        if isinstance(item, Path) and not item.is_file():
            raise InputError(f"{item}: no such file: check the path")
    return sources


def _labelled(
    tables: Iterator[pd.DataFrame], sources: list[Path | pd.DataFrame], progress: Progress | None
) -> Iterator[pd.DataFrame]:
    for index, (table, source) in enumerate(zip(tables, sources, strict=True)):
        if progress:
            progress(f"predicted {index + 1} of {len(sources)}")
        label = str(source if isinstance(source, Path) else index)
        yield table.assign(source=label) if len(sources) > 1 else table
