"""The verbs. The package exposes each under its own name, as ``pinnbeds.run``."""

import atexit
import gc
import glob
from os import PathLike
from pathlib import Path

from pinnbeds.io.ordering import by_number

StrPath = str | PathLike[str]


class UntrustedWarning(UserWarning):
    """A result whose ``converged`` is false was made or used."""


def expanded(pattern: StrPath) -> list[Path]:
    """The paths that match, with frame 2 before frame 10. A path that matches nothing stays."""
    path = Path(pattern)
    matches = [] if path.exists() else glob.glob(str(path))
    matches.sort(key=by_number)
    return [Path(match) for match in matches] or [path]
