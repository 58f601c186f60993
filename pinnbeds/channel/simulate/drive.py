"""Drive a flow to its target, and keep the books of what enters and leaves."""

from dataclasses import dataclass, field

import numpy as np

from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.medium import at_enthalpy
from pinnbeds.errors import UntrustedError

_DIFFUSION_LIMIT = 2.3
"""The Runge-Kutta scheme is stable to 2.51 on the negative real axis."""
_FORCE_GAIN = 1.5
_FASTEST = 1e3


@dataclass
class Books:
    """Integrals over time, per unit of wall area. Triples are mass, streamwise momentum and enthalpy."""

    time: float = 0.0
    steps: int = 0
    flow_throughs: float = 0.0
    shift: float = 0.0
    """How far the frame has moved."""
    forced: float = 0.0
    walls: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))
    """As ``wall_fluxes`` orders them."""
    drawn: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """What left, evenly from everywhere, to hold the pressure while the mean density changed."""


def contents(flow: ChannelFlow) -> np.ndarray:
    """Mass, streamwise momentum as the walls see it, and enthalpy, per unit of wall area."""
    survey = flow.survey
    return np.array([survey.rho, survey.rho_u + flow.frame * survey.rho, survey.rho_h]) @ flow.grid.dy


def wall_fluxes(flow: ChannelFlow) -> np.ndarray:
    """``[[cold stress, hot stress], [heat to the cold wall, heat from the hot wall]]``."""
    inside, medium = flow.grid.inside, flow.medium
    fluxes = np.empty((2, 2))
    for wall, j in enumerate((0, -1)):
        mu = (inside(flow.mu)[j] + inside(flow.mu, x=-1)[j]) / 4 + float(medium.viscosity[j]) / 2
        stress = np.mean(mu * (inside(flow.velocity[0])[j] + flow.frame))
        heat = abs(inside(flow.phi)[j].mean() - medium.potential[j])
        fluxes[:, wall] = np.array([stress, heat]) / (flow.grid.dy[j] / 2)
    return fluxes


def time_step(flow: ChannelFlow, courant: float) -> float:
    grid, survey = flow.grid, flow.survey
    # The diffusivity is greatest at one end of any range of enthalpy, so the nearer wall bounds it.
    h = survey.rho_h / survey.rho
    diffusivity = np.maximum(*(at_enthalpy(flow.medium.diffusivity, end) for end in (h, np.round(h))))
    diffusion = 4 * diffusivity * (grid.faces[0][1] ** -2 + grid.dy**-2 + grid.faces[2][1] ** -2)
    return float(1 / np.hypot(survey.crossings / courant, diffusion / _DIFFUSION_LIMIT).max())


def advance(flow: ChannelFlow, books: Books, courant: float, bulk_velocity: float | None = None) -> None:
    """Take one step.

    The force balances both walls' stress, plus a term in the cold wall's shortfall. The flow therefore
    gains momentum until that wall's mean stress is on target, with no offset. Given a ``bulk_velocity``,
    the shortfall is that of the flow's own.
    """
    dt, before, held = time_step(flow, courant), wall_fluxes(flow), contents(flow)
    shortfall = (bulk_velocity * held[0] - held[1]) / 2 if bulk_velocity else 1 - before[0, 0]
    force = before[0].mean() + _FORCE_GAIN * np.clip(shortfall, -1, 1)
    kept = float(np.float32(1 / (1 + flow.survey.excess @ flow.grid.dy / 2)))
    with np.errstate(all="ignore"):
        flow.step(dt, force, kept)
        survey = flow.survey
        sound = np.isfinite(survey).all() and survey.least_rho.min() > 0
    if not (sound and survey.crossings.max() * flow.grid.dy.min() < _FASTEST):
        raise UntrustedError(
            f"the simulation blew up after {books.flow_throughs:.3g} flow-throughs: "
            "lower simulation.courant to go on from the checkpoint, or use more cells"
        )
    books.time += dt
    books.steps += 1
    books.flow_throughs += dt * abs(held[1]) / held[0] / flow.grid.length
    books.shift += dt * flow.frame
    books.forced += 2 * dt * force
    books.walls += dt * (before + wall_fluxes(flow)) / 2
    books.drawn += (1 - kept) * held
