"""How long work tells its caller where it has got to."""

from collections.abc import Callable
from typing import Self

Progress = Callable[[str], None]


class Counted(str):
    """A message that also says how much of the work is done, from which a bar shows the time left."""

    done: float
    total: float

    def __new__(cls, message: str, done: float = 0, total: float = 1) -> Self:
        counted = super().__new__(cls, message)
        counted.done, counted.total = done, total
        return counted


def silent(message: str) -> None:
    """The progress of a caller who wants none."""
