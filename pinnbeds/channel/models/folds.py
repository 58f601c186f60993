"""Training planes parted into what a network fits and what judges it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pinnbeds.channel.models.drift import detrended
from pinnbeds.io.channel import Plane

_FEWEST_FOR_TIME = 100
_HELD_SHARE = 0.125
_BLOCKS = 4


@dataclass(frozen=True)
class Fold:
    fitted: Sequence[Plane]
    held: Sequence[Plane]


def folds(planes: Sequence[Plane], height: float) -> list[Fold]:
    """Of many planes, the network first holds out the latest eighth, and then goes on with them all.

    Few planes cannot spare an eighth, so each quarter is held out in turn.
    """
    steady = detrended(planes, height)[0]
    if len(planes) >= _FEWEST_FOR_TIME:
        cut = len(planes) - round(_HELD_SHARE * len(planes))
        start = planes[cut].time
        if start is not None and planes[len(planes) // 2].time != start:  # keep a snapshot's planes together
            cut = [plane.time for plane in planes].index(start)
        # The held planes keep their drift, as later measurements will.
        return [Fold(detrended(planes[:cut], height)[0], planes[cut:]), Fold(steady, [])]
    planes = steady
    if len(planes) >= _BLOCKS:
        blocks = np.array_split(np.arange(len(planes)), _BLOCKS)
        gap = len(planes) // 10  # a block's neighbours in time hold the same eddies
        return [
            Fold([*planes[: max(b[0] - gap, 0)], *planes[b[-1] + 1 + gap :]], planes[b[0] : b[-1] + 1])
            for b in blocks
        ]
    return [
        Fold([_with_T(p, _block(p) != k) for p in planes], [_with_T(p, _block(p) == k) for p in planes])
        for k in range(_BLOCKS)
    ]


def _block(plane: Plane) -> np.ndarray:
    """Each column's quarter of the temperatures that the plane holds."""
    counts = np.isfinite(plane.T).sum(axis=0)
    return (np.cumsum(counts) - counts) * _BLOCKS // counts.sum()


def _with_T(plane: Plane, columns: np.ndarray) -> Plane:
    return replace(plane, T=np.where(columns, plane.T, np.nan))
