"""The flow's fields, and one time step of them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft

from pinnbeds.channel.simulate import projection
from pinnbeds.channel.simulate.compiled import HALO
from pinnbeds.channel.simulate.grid import StaggeredGrid
from pinnbeds.channel.simulate.medium import Medium, at_enthalpy
from pinnbeds.channel.simulate.momentum import accelerate
from pinnbeds.channel.simulate.scalars import look_up, transport
from pinnbeds.channel.simulate.survey import Survey, survey_planes
from pinnbeds.channel.simulate.team import share

# Wray's third-order Runge-Kutta: each stage's weight of its own rate, that rate's weight in the next stage,
# and the next stage's share of the step.
_STAGES = ((8 / 15, -17 / 60, 2 / 15), (5 / 12, -5 / 12, 1 / 3), (3 / 4, 0.0, 8 / 15))
_AXES = ((0, 1, 2), (1, 2, 0), (2, 0, 1))
_PRESSURE_GAIN = 1.5
"""Corrections enter the pressure at this rate a step. It damps errors faster than the stages' own rates."""
_CELLS_A_THREAD = 50_000
_CELLS_IN_CACHE = 100_000
_f32 = np.float32


class ChannelFlow:
    """Velocities are relative to a frame that moves downstream at ``frame``.

    In such a frame fluid crosses about half as many cells, which lengthens the step and cuts the phase
    error of the differences.
    """

    def __init__(self, grid: StaggeredGrid, medium: Medium, frame: float, threads: int = 1) -> None:
        self.grid, self.medium, self.frame = grid, medium, frame
        nx, ny, nz = grid.cells
        self.threads = max(1, min(threads, nx * ny * nz // _CELLS_A_THREAD, ny))
        # One block, so that the fields start on different cache lines.
        fields = iter(np.zeros((25, np.prod(grid.padded) + 16), _f32)[:, :-16])
        self.velocity, self._next_velocity, self._momentum, self._flux = (
            [next(fields) for _ in range(3)] for _ in range(4)
        )
        self.scalars, self._next_scalars, self._carried = ([next(fields), next(fields)] for _ in range(3))
        self.mu, self.phi, self._expansion, self.excess, self._pressure, self._impulse, self._work = fields
        self._modes = np.zeros((ny, nz, nx // 2 + 1), np.complex64)
        self._k2 = projection.wavenumbers(grid)

    def start(self, u: np.ndarray, v: np.ndarray, w: np.ndarray, h: np.ndarray) -> None:
        """Begin from ``(y, z, x)`` fields, with ``u`` as the walls see it. They need not conserve mass."""
        grid, padded = self.grid, self.grid.with_halo
        h = padded(h, 0, 1)
        rho = 1 / at_enthalpy(self.medium.volume, h)
        velocity = [padded(u, 0, 0) - self.frame, padded(v, 0, 0), padded(w, 0, 0)]
        velocity[1].reshape(grid.padded)[HALO] = 0
        self.restore(np.array([rho, rho * h, *velocity, *[0 * h] * 5]))
        self._project(relaxation=0, gain=0, lead=0)
        self._impulse[:] = 0
        for axis, step in enumerate(grid.steps):
            own = np.repeat(grid.metrics[axis, 2], grid.steps[1].item())
            on_faces = own * rho + (1 - own) * np.roll(rho, step.item())
            self._momentum[axis][:] = on_faces * self.velocity[axis]
        self._survey()

    def state(self) -> np.ndarray:
        """All that ``restore`` needs to go on exactly as this flow would."""
        return np.array(self._state_fields())

    def restore(self, state: np.ndarray) -> None:
        for field, values in zip(self._state_fields(), state, strict=True):
            field[:] = values
        # Between steps the carried scalars are the scalars. The spare fields need the walls' values.
        copies = self._carried + self._next_scalars + self._next_velocity
        for copy, field in zip(copies, self.scalars + self.scalars + self.velocity, strict=True):
            copy[:] = field
        self._look_up(0, self.grid.padded[0])
        self._survey()

    def warm(self, rise: Callable[[np.ndarray], np.ndarray]) -> None:
        """Add ``rise(h)`` to the enthalpy, at the same pressure and velocity."""
        state = self.state()
        h = state[1] / state[0]
        warmer = h + rise(h)
        denser = at_enthalpy(self.medium.volume, h) / at_enthalpy(self.medium.volume, warmer)
        state[[0, 5, 6, 7]] *= denser
        state[1] = state[0] * warmer
        self.restore(state)

    def step(self, dt: float, force: float, kept: float) -> None:
        """Advance by ``dt`` under a body force, keeping the share ``kept`` of the fluid everywhere."""
        for own, later, lead in _STAGES:
            stage = (_f32(kept), _f32(own * dt), _f32(later * dt))
            self._on_planes(
                transport,
                stage,
                *self.velocity,
                self.phi,
                *self.scalars,
                *self._carried,
                *self._next_scalars,
                *self._flux,
            )
            self.scalars, self._next_scalars = self._next_scalars, self.scalars
            self._in_blocks(self._accelerate, stage, force)
            self.velocity, self._next_velocity = self._next_velocity, self.velocity
            share(self.threads, self._look_up, HALO, HALO + self.grid.cells[1])
            self._project(relaxation=1 / dt, gain=_PRESSURE_GAIN / dt, lead=lead * dt)
            kept = 1
        self._survey()

    def _state_fields(self) -> list[np.ndarray]:
        return [*self.scalars, *self.velocity, *self._momentum, self._pressure, self._impulse]

    def _on_planes(self, kernel: Callable[..., None], *arguments: Any) -> None:
        grid = self.grid
        share(self.threads, kernel, HALO, HALO + grid.cells[1], grid.steps, grid.metrics, *arguments)

    def _in_blocks(self, work: Callable[..., None], *arguments: Any) -> None:
        """Call ``work`` on a few planes at a time, so that its passes find them in the cache."""
        nx, ny, nz = self.grid.cells
        block = max(1, _CELLS_IN_CACHE // (nx * nz))

        def part(low: int, high: int) -> None:
            for start in range(low, high, block):
                work(start, min(start + block, high), *arguments)

        share(self.threads, part, HALO, HALO + ny)

    def _accelerate(self, low: int, high: int, stage: tuple[float, ...], force: float) -> None:
        for axes in _AXES:
            accelerate(
                low,
                high,
                self.grid.steps,
                self.grid.metrics,
                stage,
                axes,
                _f32(force if axes[0] == 0 else 0),
                *(self.velocity[axis] for axis in axes),
                *(self._flux[axis] for axis in axes),
                self.mu,
                self._impulse,
                self.scalars[0],
                self._momentum[axes[0]],
                self._next_velocity[axes[0]],
            )

    def _look_up(self, low: int, high: int) -> None:
        outputs = self.mu, self.phi, self._expansion, self.excess
        look_up(low, high, self.grid.steps, self.medium.table, *self.scalars, *outputs)

    def _project(self, relaxation: float, gain: float, lead: float) -> None:
        grid = self.grid
        self._in_blocks(self._to_modes, _f32(relaxation))
        # The walls let no net expansion out. It shows as a mean excess, which the next step draws off.
        self._modes[:, 0, 0] -= self._modes[:, 0, 0] @ grid.dy / 2
        modes = self._modes.view(_f32).reshape(grid.cells[1], -1)
        share(self.threads, projection.solve_modes, 0, len(self._k2), self._k2, *self._operator, modes)
        self._in_blocks(self._from_modes)
        self._on_planes(
            projection.correct,
            *self._volumes,
            _f32(gain),
            _f32(lead),
            self._work,
            *self.velocity,
            self._pressure,
            self._impulse,
        )

    def _to_modes(self, low: int, high: int, relaxation: float) -> None:
        grid, planes = self.grid, slice(low - HALO, high - HALO)
        inputs = *self.velocity, self.phi, self._expansion, self.excess
        projection.imbalance(low, high, grid.steps, grid.metrics, relaxation, *inputs, self._work)
        self._modes[planes] = scipy.fft.rfft2(grid.inside(self._work)[planes])

    def _from_modes(self, low: int, high: int) -> None:
        planes, solution = slice(low - HALO, high - HALO), self.grid.inside(self._work)
        solution[planes] = scipy.fft.irfft2(self._modes[planes], solution.shape[1:], overwrite_x=True)
        projection.wrap_planes(low, high, self.grid.steps, self._work)

    def _survey(self) -> None:
        nx, ny, nz = self.grid.cells
        values = np.empty((len(Survey._fields), ny))
        self._on_planes(survey_planes, *self.velocity, *self.scalars, self.excess, values)
        values[:4] /= nx * nz
        self.survey = Survey(*values)
        volume = (1 / self.survey.least_rho).astype(_f32)
        face_volume = np.pad(np.maximum(volume[1:], volume[:-1]), 1)
        size, gap, _ = self.grid.metrics[1, :, HALO:]
        links = face_volume * gap[: ny + 1]
        self._volumes = volume, face_volume
        self._operator = links[:-1] * size[:ny], links[1:] * size[:ny], volume
