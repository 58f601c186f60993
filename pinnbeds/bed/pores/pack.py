"""Random packings: soft spheres from random places, relaxed until they no longer overlap."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree

from pinnbeds.bed.pores.grid import Vector
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.process import one_blas_thread

_BEYOND = 1.5
"""How many diameters the packing continues past a plane of symmetry, so that the plane does not order it."""
_SKIN = 0.3


class _Overlaps:
    """The energy of spheres of unit diameter between flat faces in x and y, periodic in z.

    A further term holds the number of spheres, counted by volume, that lie between x = 0 and ``width``.
    """

    def __init__(self, low: Vector, high: Vector, width: float, inside: int) -> None:
        self.low, self.high, self.width, self.inside = low, high, width, inside
        self.listed: Vector | None = None

    def contacts(self, centres: Vector) -> tuple[Vector, Vector]:
        """Each near pair's separation, and its length."""
        period = self.high[2]
        if self.listed is None or np.linalg.norm(centres - self.listed, axis=1).max() > _SKIN / 2:
            wrapped = np.c_[centres[:, :2], centres[:, 2] % period % period]
            pairs = KDTree(wrapped, boxsize=[0, 0, period]).query_pairs(1 + _SKIN, output_type="ndarray")
            self.listed, self.pairs = centres.copy(), pairs.T
        apart = centres[self.pairs[0]] - centres[self.pairs[1]]
        apart[:, 2] -= period * np.round(apart[:, 2] / period)
        return apart, np.sqrt(np.einsum("ij,ij->i", apart, apart))

    def through_faces(self, centres: Vector) -> Vector:
        return centres[:, :2] - centres[:, :2].clip(self.low[:2] + 0.5, self.high[:2] - 0.5)

    def __call__(self, flat: Vector) -> tuple[float, Vector]:
        centres = flat.reshape(-1, 3)
        apart, distance = self.contacts(centres)
        overlap, through = np.maximum(1 - distance, 0), self.through_faces(centres)
        gradient = np.zeros_like(centres)
        for axis, push in enumerate(apart.T * (overlap / distance)):
            for ends, sign in zip(self.pairs, (-1, 1), strict=True):
                gradient[:, axis] += sign * np.bincount(ends, push, len(centres))
        gradient[:, :2] += 2 * through
        near, far = (np.clip(plane - centres[:, 0], -0.5, 0.5) for plane in (0, self.width))
        excess = np.sum(1.5 * (far - near) - 2 * (far**3 - near**3)) - self.inside
        gradient[:, 0] += 6 * excess * (far**2 - near**2)
        return (overlap @ overlap + excess**2) / 2 + np.sum(through**2), gradient.ravel()


def pack(
    size: tuple[float, float, float], diameter: float, count: int, walls: tuple[bool, bool], seed: int
) -> tuple[Packing, float]:
    """Put the volume of ``count`` pebbles in a box. Also returns the deepest overlap, in diameters.

    Pebbles rest against the ``walls`` and the bed's two faces. The other sides cut through them.
    """
    box = np.divide(size, diameter)
    low = np.array([0 if walls[0] else -_BEYOND, 0, 0])
    high = box + np.array([0 if walls[1] else _BEYOND, 0, 0])
    # A wall keeps out about a tenth of a diameter's worth of pebbles.
    usable = (high[0] - low[0] - 0.2) / (box[0] - 0.1 * sum(walls))
    inset = np.array([0.5, 0.5, 0])
    start = np.random.default_rng(seed).uniform(low + inset, high - inset, (round(count * usable), 3))
    energy = _Overlaps(low, high, box[0], count)
    options = {"maxiter": 3000, "ftol": 1e-11, "gtol": 1e-5}
    # Relaxation amplifies rounding, so the packing would depend on the number of threads.
    with one_blas_thread():
        relaxed = minimize(energy, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    centres = relaxed.x.reshape(-1, 3)
    overlap = max(1 - energy.contacts(centres)[1].min(initial=1), np.abs(energy.through_faces(centres)).max())
    centres[:, 2] %= box[2]
    packing = Packing(centres * diameter, np.full(len(centres), diameter / 2))
    return packing.repeated(2, size[2]).within(size), float(overlap)
