"""The best places for some sensors, by exchanging one at a time for the best free candidate."""

from collections.abc import Callable, Sequence

import numpy as np

_SWEEPS, _MOVES = 8, 120
"""The most passes over one layout, and the sensors to place over all starts."""


def best_layout(
    count: int,
    fixed: np.ndarray,
    each: np.ndarray,
    score: Callable[[np.ndarray], np.ndarray],
    crowded: np.ndarray,
    starts: Sequence[Sequence[int]] = (),
) -> list[int] | None:
    """The candidates whose matrices, added to the ``fixed`` one, score lowest. None if so many do not fit.

    ``crowded`` says which pairs are too near. Further starts are greedy, from a random few.
    """

    def best_beside(others: Sequence[int]) -> int | None:
        free = np.flatnonzero(~crowded[list(others)].any(axis=0))
        return (
            int(free[score(fixed + each[list(others)].sum(axis=0) + each[free]).argmin()])
            if len(free)
            else None
        )

    def improved(start: Sequence[int]) -> list[int] | None:
        layout = list(start)
        while len(layout) < count:
            if (best := best_beside(layout)) is None:
                return None
            layout.append(best)
        for _ in range(_SWEEPS):
            before = set(layout)
            for _ in range(count):
                best = best_beside(layout[1:])
                layout = [*layout[1:], layout[0] if best is None else best]
            if set(layout) == before:
                break
        return layout

    def spread(order: np.ndarray, most: int) -> list[int]:
        layout: list[int] = []
        for candidate in order:
            if len(layout) < most and not crowded[candidate, layout].any():
                layout.append(int(candidate))
        return layout

    rng = np.random.default_rng(0)
    random = [spread(rng.permutation(len(each)), (count + 1) // 2) for _ in range(min(_MOVES // count, 6))]
    packed = spread(np.arange(len(each)), count)
    found = [layout for start in (*starts, packed, *random) if (layout := improved(start))]
    return sorted(min(found, key=lambda layout: score(fixed + each[layout].sum(axis=0)))) if found else None
