"""A trained model on new points or new measurements."""

import inspect
import os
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
from pinnbeds.io.portable import without_places
from pinnbeds.io.result_points import writer_for
from pinnbeds.progress import Counted, Progress, silent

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
    tables = _tables(
        trained, sources, _labels(sources, portable=out is not None), options, progress or silent
    )
    if out is None:
        return pd.concat(tables, ignore_index=True)

    path = Path(out)
    write = writer_for(path)
    if path.resolve() in {
        Path(i).resolve() for i in (*sources, *options.values()) if isinstance(i, str | Path)
    }:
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


def _labels(sources: list[Path | pd.DataFrame], portable: bool) -> list[str]:
    """``portable`` ones start from the folder that the files share."""
    labels = [str(source if isinstance(source, Path) else index) for index, source in enumerate(sources)]
    folders = [source.absolute().parent for source in sources if isinstance(source, Path)]
    return without_places(labels, Path(os.path.commonpath(folders))) if portable and folders else labels


def _tables(
    trained: Results,
    sources: list[Path | pd.DataFrame],
    labels: list[str],
    options: dict[str, Any],
    progress: Progress,
) -> Iterator[pd.DataFrame]:
    with trained.in_use():
        tables = trained.problem.predict(trained, sources, **options)
        for done, (table, label) in enumerate(zip(tables, labels, strict=True), 1):
            progress(Counted(f"predicted {done} of {len(labels)}", done, len(labels)))
            yield table.assign(source=label) if len(labels) > 1 else table
