"""The verbs. The package exposes each under its own name, as ``pinnbeds.run``."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pinnbeds.process  # noqa: F401 - first, since SciPy would import threadpoolctl without its care
from pinnbeds.io.ordering import matching

StrPath = str | PathLike[str]


class UntrustedWarning(UserWarning):
    """A result whose ``converged`` is false was made or used."""


def expanded(patterns: StrPath | Iterable[StrPath]) -> list[Path]:
    """The paths that one or more patterns match. A pattern that matches nothing stays."""
    paths = map(Path, [patterns] if isinstance(patterns, str | PathLike) else patterns)
    return [match for path in paths for match in _unlocked(matching(str(path))) or [path]]


def _unlocked(paths: list[Path]) -> list[Path]:
    """Excel keeps a lock file beside an open workbook."""
    return [path for path in paths if not path.name.startswith("~$")]
