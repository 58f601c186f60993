"""The readings of one quantity, and cells of neighbours among them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Quantity:
    """Each array has an entry for each of its ``rows`` in the whole fit."""

    name: str
    rows: np.ndarray
    scale: np.ndarray
    """The range of what is read. A discrepancy is in proportion to it."""
    places: np.ndarray
    """Shape (rows, coordinates), each coordinate from 0 to 1."""
    run: np.ndarray
    """From 0 to 1: the time, or the condition's place in some order."""
    sensor: np.ndarray | None = None
    """A number for each sensor. None for a field."""
    stated: float | None = None
    """The typical accuracy as a share of ``scale``, if the user stated it."""
    least_noise: np.ndarray | float = 0.0
    """The data may show less noise than weights the fit, but no less than this."""
    calibrated: bool = False
    """Whether its errors come from accuracies, stated or assumed, and not from its own scatter."""


@dataclass(frozen=True)
class Cells:
    quantity: Quantity
    cell: np.ndarray
    """Of each row."""
    site: np.ndarray
    """Of each cell: a number for its sensor or tile, which it shares with cells of other runs."""

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell, values) / np.bincount(self.cell)

    def spread(self, total: int) -> sparse.csc_array:
        """Shape (total rows, cells): the readings' share of a unit discrepancy in each cell."""
        q = self.quantity
        return sparse.csc_array((q.scale, (q.rows, self.cell)), (total, len(self.site)))

    def averages(self, total: int) -> sparse.csr_array:
        """Shape (cells, total rows): each cell's mean as a share of the scale."""
        q, counts = self.quantity, np.bincount(self.cell)
        return sparse.csr_array(
            (1 / (q.scale * counts[self.cell]), (self.cell, q.rows)), (len(counts), total)
        )


def cells(quantity: Quantity, most: int) -> Cells:
    """At most so many cells. Sensors stay apart if they can, and their runs are pooled first."""
    count, runs = len(quantity.rows), _numbered(quantity.run)
    site = np.arange(count) if quantity.sensor is None else _numbered(quantity.sensor)
    if count <= most:
        return Cells(quantity, np.arange(count), site)
    sites = most // min(runs.max() + 1, 4)
    if site.max() >= sites:
        site = _tiles(quantity.places, sites)
    spans = most // (site.max() + 1)
    keys, cell = np.unique(site * spans + runs * spans // (runs.max() + 1), return_inverse=True)
    return Cells(quantity, cell, keys // spans)


def _tiles(places: np.ndarray, most: int) -> np.ndarray:
    varying = [axis for axis in places.T if np.ptp(axis)]
    side, tile = int(most ** (1 / max(len(varying), 1)) + 1e-9), np.zeros(len(places), int)
    for axis in varying:
        tile = tile * side + np.minimum((axis - axis.min()) / np.ptp(axis) * side, side - 1).astype(int)
    return _numbered(tile)


def _numbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
