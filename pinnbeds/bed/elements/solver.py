"""The forward model: the bed and its open sections in biquadratic finite elements."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse.linalg
import skfem

from pinnbeds.bed.elements.mesh import BedMesh
from pinnbeds.bed.model import Bed, Parameters
from pinnbeds.errors import UntrustedError

Field = Callable[[np.ndarray, np.ndarray], np.ndarray]


@skfem.BilinearForm
def _transport(u: Any, v: Any, w: Any) -> Any:
    return u.grad[0] * (w.across * v.grad[0] + w.cx * v) + u.grad[1] * (w.along * v.grad[1] + w.cy * v)


@skfem.BilinearForm
def _diffusion(u: Any, v: Any, w: Any) -> Any:
    return w.weight * (u.grad[0] * v.grad[0] + u.grad[1] * v.grad[1])


@skfem.BilinearForm
def _mass(u: Any, v: Any, w: Any) -> Any:
    return w.weight * u * v


@skfem.LinearForm
def _load(v: Any, w: Any) -> Any:
    return w.weight * v


@dataclass(frozen=True)
class BedSolution:
    mesh: BedMesh
    parameters: Parameters
    temperature: np.ndarray
    potential: np.ndarray
    drop: float
    """The fall in ``potential``; see ``Bed.pressure``."""

    @property
    def pressure_drop(self) -> float:
        return float(self.mesh.bed.pressure(self.drop, self.drop)[0])

    @cached_property
    def _extremes(self) -> tuple[float, float]:
        x, y = np.meshgrid(*self.mesh.bed.grid(129))
        T = self.at(x.ravel(), y.ravel(), "T")
        return float(T.min()), float(T.max())

    @property
    def max_temperature(self) -> float:
        """The hottest point of the bed."""
        return self._extremes[1]

    def out_of_range(self) -> str | None:
        """Says so if the bed is colder or hotter than the fluid's laws allow."""
        (coldest, hottest), (low, high) = self._extremes, self.mesh.bed.fluid.limits
        slack = 0.01 * (hottest - coldest)
        if low - slack <= coldest and hottest <= high + slack:
            return None
        return (
            f"the bed reaches {coldest:.0f} to {hottest:.0f} K, past the {low:.0f} to {high:.0f} K in "
            "which the fluid's properties hold: check the case, or type constant properties"
        )

    def at(self, x: np.ndarray, y: np.ndarray, kind: str) -> np.ndarray:
        """``p``, ``T``, ``u``, ``v`` or ``pressure_drop`` at points in the bed."""
        bed, interpolate = self.mesh.bed, self.mesh.interpolate
        if kind == "pressure_drop":
            return np.full_like(x, self.pressure_drop)
        if kind == "T":
            return interpolate(self.temperature, x, y)
        p, compression = bed.pressure(interpolate(self.potential, x, y), self.drop)
        if kind == "p":
            return p
        T = interpolate(self.temperature, x, y)
        push = [-interpolate(self.potential, x, y, order) for order in ((1, 0), (0, 1))]
        return _flux(bed, T, np.array(push), self.parameters)["uv".index(kind)] / (
            bed.fluid.density(T) * compression
        )


def solve_bed(
    mesh: BedMesh,
    parameters: Parameters,
    start: np.ndarray | None = None,
    tolerance: float = 1e-7,
    source: Field | None = None,
) -> BedSolution:
    """Alternate between flow and heat until the nodal temperatures, from ``start``, stop changing.

    ``source`` adds heat per volume, as a function of position.
    """
    bed = mesh.bed
    T = np.full(mesh.whole.N, bed.inlet_temperature) if start is None else start
    flux = np.zeros_like(np.asarray(mesh.packed.global_coordinates()))
    flux[1] = bed.mass_flux
    heat = _HeatProblem(mesh, parameters, source)
    for _ in range(200):
        with np.errstate(invalid="ignore"):
            local = np.asarray(mesh.whole.interpolate(T))
            potential, drop, new_flux = _solve_flow(mesh, local[mesh.in_bed], flux, parameters)
            new_T = heat.solve(local, new_flux)
        change = max(
            np.abs(new_T - T).max() / max(np.ptp(new_T), 1.0),
            np.abs(new_flux - flux).mean() / bed.mass_flux if "forchheimer" in parameters else 0.0,
        )
        # Lagging the inertial drag overcorrects, by up to a factor of two.
        T, flux = new_T, (flux + 2 * new_flux) / 3
        if change < tolerance:
            return BedSolution(mesh, parameters, T, potential, drop)
    raise UntrustedError("the finite-element model did not converge: check the parameters and their units")


def _flux(bed: Bed, T: np.ndarray, push: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The mass flux that the pressure gradient ``-push`` drives; the resistance is linear in its size."""
    viscous = bed.resistance(T, (0.0, 0.0), parameters)
    inertial = bed.resistance(T, (0.0, 1.0), parameters) - viscous
    return 2 * push / (viscous + np.sqrt(viscous**2 + 4 * inertial * np.hypot(*push)))


def _solve(
    matrix: scipy.sparse.csr_matrix, load: np.ndarray, fixed: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """Complete ``fixed`` at the ``free`` nodes."""
    if not np.isfinite(matrix.data).all():
        raise UntrustedError(
            "the finite-element model left the fluid's range: check the heat source and walls"
        )
    rows = matrix[free]
    factors = scipy.sparse.linalg.splu(rows[:, free].tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.01)
    solution = fixed.copy()
    solution[free] += factors.solve(load[free] - rows @ fixed)
    return solution


def _solve_flow(
    mesh: BedMesh, T: np.ndarray, flux: np.ndarray, parameters: Parameters
) -> tuple[np.ndarray, float, np.ndarray]:
    """The potential that passes the inlet's mass flow between the two faces, its drop, and the mass flux."""
    bed, (x, y) = mesh.bed, mesh.whole.doflocs
    mobility = 1 / bed.resistance(T, (flux[0], flux[1]), parameters)
    weight = mobility * bed.metric(np.asarray(mesh.packed.global_coordinates())[0])
    matrix = _diffusion.assemble(mesh.packed, weight=np.broadcast_to(weight, T.shape))
    inlet, outlet = mesh.nodes_at(0.0), mesh.nodes_at(bed.length)
    profiles = sum(
        face * bed.profile(f"{end}_pressure", x, parameters)
        for end, face in (("inlet", inlet), ("outlet", outlet))
    )
    free = np.flatnonzero((y > 0) & (y < bed.length) & ~inlet & ~outlet)
    unit = _solve(matrix, np.zeros_like(x), inlet + profiles, free)
    drop = bed.mass_flux * bed.area(bed.span[1]) / (inlet @ (matrix @ unit))
    potential = drop * unit
    return potential, drop, -mobility * mesh.packed.interpolate(potential).grad


class _HeatProblem:
    """The energy equation with its boundary conditions, linear once the properties are frozen."""

    def __init__(self, mesh: BedMesh, parameters: Parameters, source: Field | None) -> None:
        self.mesh, self.parameters = mesh, parameters
        bed, (x, y) = mesh.bed, mesh.whole.doflocs
        px, py = np.asarray(mesh.packed.global_coordinates())
        heat = bed.source(parameters) + (source(px, py) if source else np.zeros_like(px))
        self.load = _load.assemble(mesh.packed, weight=bed.metric(px) * heat)
        self.exchange = scipy.sparse.csr_matrix((mesh.whole.N, mesh.whole.N))
        held = mesh.nodes_at(mesh.edges[1][0])
        self.fixed = held * (bed.inlet_temperature + bed.profile("inlet_temperature", x, parameters))
        # Beside a corner, the face takes the mean of the two wall temperatures, weighted by conductivity.
        packed = bed.conductivities(bed.reference_temperature, parameters)[0]
        share = (
            packed / (packed + bed.fluid.conductivity(bed.inlet_temperature)) if bed.inlet_section else 0.5
        )
        for wall, end in zip(bed.walls, (0, -1), strict=True):
            if wall.temperature is not None:
                on_wall = np.abs(x - bed.span[end]) < mesh.tolerance
                before = np.where(held, self.fixed, bed.inlet_temperature)
                step = np.where(mesh.nodes_at(0.0), share, y > 0)
                self.fixed[on_wall] = (before + step * (wall.temperature - before))[on_wall]
                held = held | on_wall
            elif wall.passes_heat:
                side, nodes = mesh.side(0, end)
                influx, coefficient = (bed.metric(bed.span[end]) * part for part in wall.influx(parameters))
                self.load[nodes] += _load.assemble(side, weight=influx)
                film = _mass.assemble(side, weight=coefficient).tocoo()
                self.exchange += scipy.sparse.csr_matrix(
                    (film.data, (nodes[film.row], nodes[film.col])), self.exchange.shape
                )
        if "outlet" in bed.unknown_ends:
            face, nodes = mesh.side(1, -1)
            across = np.asarray(face.global_coordinates())[0]
            influx = bed.profile("outlet_heat_flux", across, parameters)
            self.load[nodes] += _load.assemble(face, weight=influx * bed.metric(across))
        self.free = np.flatnonzero(~held)

    def solve(self, T: np.ndarray, flux: np.ndarray) -> np.ndarray:
        mesh, bed = self.mesh, self.mesh.bed
        metric = bed.metric(np.asarray(mesh.whole.global_coordinates())[0])
        across = bed.fluid.conductivity(T) * np.ones_like(T)
        along = across.copy()
        across[mesh.in_bed], along[mesh.in_bed] = bed.conductivities(T[mesh.in_bed], self.parameters)
        carried = np.stack([np.zeros_like(T), np.full_like(T, bed.mass_flux)])
        carried[:, mesh.in_bed] = flux
        carried *= bed.fluid.heat_capacity(T) * metric
        matrix = _transport.assemble(
            mesh.whole, across=across * metric, along=along * metric, cx=carried[0], cy=carried[1]
        )
        return _solve(matrix + self.exchange, self.load, self.fixed, self.free)
