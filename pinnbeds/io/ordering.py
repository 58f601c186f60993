"""Series of files: those that a pattern matches, and their order."""

import glob
import re
from pathlib import Path


def by_number(name: str) -> list[str | float]:
    """A sort key under which ``t9`` comes before ``t10``, and ``t9.25`` before ``t9.5``."""
    return [float(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", name))]


def matching(pattern: str, folder: Path = Path()) -> list[Path]:
    """The paths in ``folder`` that match, in order. A name that exists is no pattern, even with brackets."""
    names = [pattern] if (folder / pattern).exists() else sorted(glob.glob(pattern, root_dir=folder))
    return [folder / name for name in sorted(names, key=by_number)]
