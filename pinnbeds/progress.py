"""How long work tells its caller where it has got to."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """The progress of a caller who wants none."""
