"""Weights that make a refined mesh count like points spread evenly, and thinning to a size that fits fast.

The points' box is cut in two wherever their count departs significantly from the volume, again and again.
Each point then stands for an equal share of its cell. A cut may fall anywhere, so it finds a wall layer
however thin that is.
"""

from collections.abc import Sequence

import numpy as np

MOST_POINTS = 20_000
FEWEST_IN_A_MESH = 200
_SIGNIFICANT = 2.2
"""Kolmogorov's statistic, which uniform points pass once in 8,000 tries."""
_FEWEST_IN_A_CELL = 8
_JUDGED = 20_000
_EVEN = 1.8
"""The contrast in density up to which points count as evenly spread. Pores alone give less."""
_LARGEST_SHARE = 0.01


def choose(
    x: np.ndarray, y: np.ndarray, depth: np.ndarray, source: np.ndarray, radial: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to fit, in order, and their weights. The files that hold a mesh are treated as one."""
    files = np.flatnonzero(np.bincount(source))
    mesh = np.isin(source, [n for n in files if is_mesh(x[source == n], y[source == n])])
    weight = np.zeros(len(x))
    if not mesh.all():
        weight[~mesh] = thinned(np.ones(len(x) - mesh.sum()))
    if mesh.any():
        weight[mesh] = thinned(_mesh_volumes(x[mesh], y[mesh], depth[mesh], radial))
    rows = np.flatnonzero(weight)
    return rows, weight[rows]


def is_mesh(x: np.ndarray, y: np.ndarray) -> bool:
    """Sensors are few, and stand where the experimenter wants them to count."""
    return len(np.unique(_some(x) + 1j * _some(y))) >= FEWEST_IN_A_MESH


def _some(values: np.ndarray) -> np.ndarray:
    return values if len(values) <= _JUDGED else np.random.default_rng(0).choice(values, _JUDGED)


def _mesh_volumes(x: np.ndarray, y: np.ndarray, depth: np.ndarray, radial: bool) -> np.ndarray:
    # A plane through a tube's axis has two angles.
    if len(np.unique(_some(depth).round(9))) > 2:
        return volumes([x**2 if radial else x, y, depth])
    in_plane = volumes([x, y])
    # A table of radii may have been spread evenly over the tube's volume instead of over its plane.
    return np.ones(len(x)) if radial and np.ptp(in_plane) and not np.ptp(volumes([x**2, y])) else in_plane


def volumes(axes: Sequence[np.ndarray]) -> np.ndarray:
    """The volume that each point stands for, with mean 1. Exactly 1 if the points are evenly spread."""
    count = len(axes[0])
    # Whole numbers, so that a plane of a grid stays one despite rounding.
    grid = [
        np.rint((axis - axis.min()) / np.ptp(axis) * 1e6).astype(np.int32) for axis in axes if np.ptp(axis)
    ]
    random = np.random.default_rng(0)
    cells: list[tuple[np.ndarray, float]] = []
    stack = [(np.arange(count), np.array([[-np.inf, np.inf]] * len(grid)))]
    while stack:
        rows, box = stack.pop()
        judged = rows if len(rows) <= _JUDGED else rows[random.integers(len(rows), size=_JUDGED)]
        lines = [np.unique(axis[judged], return_counts=True) for axis in grid]
        box = np.array([_shrunk(side, at) for side, (at, _) in zip(box, lines, strict=True)])
        cuts = [_best_cut(side, *line) for side, line in zip(box, lines, strict=True)]
        worst = max(range(len(grid)), key=lambda k: cuts[k][0])
        departure, cut = cuts[worst]
        if departure * np.sqrt(len(judged)) < _SIGNIFICANT:
            cells.append((rows, np.prod(np.diff(box)) / len(rows)))
            continue
        below = grid[worst][rows] < cut
        for part, end in ((rows[below], 1), (rows[~below], 0)):
            half = box.copy()
            half[worst, end] = cut
            stack.append((part, half))
    weight = np.ones(count)
    if _contrast(np.array([len(rows) for rows, _ in cells]), np.array([each for _, each in cells])) > _EVEN:
        for rows, each in cells:
            weight[rows] = each
        weight = np.minimum(weight, _LARGEST_SHARE * weight.sum())
        weight /= weight.mean()
    return weight


def thinned(weight: np.ndarray) -> np.ndarray:
    """Draw about ``MOST_POINTS`` rows in proportion to their weights. Those not drawn get a weight of 0."""
    if len(weight) <= MOST_POINTS:
        return weight
    rate = MOST_POINTS / weight.sum()
    for _ in range(8):  # where the mesh is coarse every point is taken, which leaves more for the rest
        rate *= MOST_POINTS / np.minimum(rate * weight, 1).sum()
    drawn = np.random.default_rng(0).random(len(weight)) < rate * weight
    left = np.where(drawn, np.maximum(rate * weight, 1), 0)
    return left / left[drawn].mean()


def _shrunk(side: np.ndarray, at: np.ndarray) -> tuple[float, float]:
    """Space that lies further from the points than they do from each other is a hole in the data."""
    reach = np.diff(at).max() / 2 if len(at) > 1 else np.inf
    return max(side[0], at[0] - reach), min(side[1], at[-1] + reach)


def _best_cut(side: np.ndarray, at: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """The largest difference between the shares of points and of volume below a cut, and that cut."""
    cuts, below, total = (at[:-1] + at[1:]) / 2, np.cumsum(counts)[:-1], counts.sum()
    departure = np.abs(below / total - (cuts - side[0]) / (side[1] - side[0]))
    departure[np.minimum(below, total - below) < _FEWEST_IN_A_CELL] = 0
    return (departure.max(), cuts[departure.argmax()]) if len(cuts) else (0.0, 0.0)


def _contrast(counts: np.ndarray, each: np.ndarray) -> float:
    """The density at the most crowded twentieth of the points, over that in the emptiest fifth of space."""
    crowded = np.quantile(each, 0.05, weights=counts, method="inverted_cdf")
    return float(np.quantile(each, 0.8, weights=counts * each, method="inverted_cdf") / crowded)
