"""The order of a series of files."""

import re


def by_number(name: str) -> list[str | float]:
    """A sort key under which ``t9`` comes before ``t10``, and ``t9.25`` before ``t9.5``."""
    return [float(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", name))]
