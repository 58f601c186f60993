"""Threads that share a range of planes. They sleep when idle, so a busy machine loses nothing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


def share(threads: int, work: Callable[..., None], low: int, high: int, *arguments: Any) -> None:
    """Call ``work(start, stop, *arguments)`` on one part of the range in each thread."""
    own, *others = pairwise(low + (high - low) * part // threads for part in range(threads + 1))
    pending = [_pool(threads - 1).submit(work, *part, *arguments) for part in others]
    work(*own, *arguments)
    for future in pending:
        future.result()
