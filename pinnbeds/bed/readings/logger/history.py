"""A long history in fewer points: means over short bins of time, in which it is straight."""

import numpy as np

MOST_SCANS = 1000
"""A history of no more scans than this is kept as it is."""
_BINS = 400
_BEND = 1e-4
"""Of the history's range: how far it may depart from a straight line within a bin."""
_FEWEST = 4


def straight_bins(t: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The first scan of each bin, and the number of scans. Bins are halved until their bend is noise."""
    count = len(t)
    if count <= MOST_SCANS:
        return np.arange(count + 1)
    steps = np.diff(t)
    pauses = np.flatnonzero(steps > np.maximum(5 * np.median(steps), (t[-1] - t[0]) / (10 * _BINS))) + 1
    edges = np.unique([0, 1, *np.linspace(0, count, _BINS).astype(int), *pauses, count - 1, count])
    # A mean of the smaller differences: their median is zero where the last digit hardly changes.
    bends = np.abs(np.diff(values, 2))
    noise = 0.53 * np.mean(bends[bends <= np.quantile(bends, 0.99)])
    sums = [np.concatenate([[0.0], np.cumsum(column - column[0])]) for column in (t, values)]
    least, open_ = _BEND * np.ptp(values), np.column_stack([edges[:-1], edges[1:]])
    while len(open_ := open_[open_[:, 1] - open_[:, 0] >= _FEWEST]):
        quarters = np.linspace(open_[:, 0], open_[:, 1], 5, axis=1).round().astype(int)
        at, level = (np.diff(running[quarters]) / np.diff(quarters) for running in sums)
        share = (at - at[:, :1]) / np.maximum(at[:, 3:] - at[:, :1], 1e-300)
        bend = np.abs(level - level[:, :1] - share * (level[:, 3:] - level[:, :1])).max(axis=1)
        bent = quarters[bend > least + 5 * noise / np.sqrt(np.diff(quarters).min(axis=1))]
        # A step may lie in a bin too short to judge, so the shortest are taken apart into single scans.
        short = bent[bent[:, 4] - bent[:, 0] < 2 * _FEWEST, 0]
        edges = np.unique([*edges, *bent[:, 2], *(short[:, None] + np.arange(2 * _FEWEST)).ravel()])
        open_ = np.concatenate([bent[:, [0, 2]], bent[:, [2, 4]]])
    return edges[edges <= count]


def bin_means(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, edges[:-1]) / np.diff(edges)


def bin_scatter(edges: np.ndarray, t: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The standard deviation of a scan about each bin's straight line. NaN with under three scans."""
    counts = np.diff(edges)
    dt, dv = (column - np.repeat(bin_means(edges, column), counts) for column in (t, values))
    tt, tv, vv = (np.add.reduceat(product, edges[:-1]) for product in (dt * dt, dt * dv, dv * dv))
    left = np.maximum(vv - tv**2 / np.maximum(tt, 1e-300), 0)
    return np.sqrt(left / np.where(counts > 2, counts - 2, np.nan))
