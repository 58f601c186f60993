"""A case, turned into the solver's grids, fluid and timetable."""

import hashlib
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pinnbeds.channel.isobar import Isobar
from pinnbeds.channel.mean_flow import MeanFlow, mean_flow
from pinnbeds.channel.simulate.case import MOST_REYNOLDS, ChannelSimulation, Output
from pinnbeds.channel.simulate.grid import StaggeredGrid
from pinnbeds.channel.simulate.initial import wall_law
from pinnbeds.channel.simulate.medium import Medium, Scales, real_medium
from pinnbeds.io.case import Case
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas

_SAMPLES_A_FLOW_THROUGH = 10
_HIGHEST_MACH = 0.3


class Event(NamedTuple):
    """At ``flow_throughs`` on the final grid: snapshot ``number`` of an output, or else a sample."""

    flow_throughs: float
    output: Output | None = None
    number: int = 0


@dataclass(frozen=True, eq=False)
class RunPlan:
    settings: ChannelSimulation
    reynolds: float
    """The cold wall's friction Reynolds number: the target, or an estimate from the bulk velocity."""
    medium: Medium
    scales: Scales
    grids: tuple[StaggeredGrid, ...]
    """Those of the spin-up, and then the final one."""
    frame: float
    events: tuple[Event, ...]
    steps: tuple[float, float]
    """The steps in which velocity and temperature are stored."""

    @property
    def bulk_velocity(self) -> float | None:
        """The target in the solver's units, if the case has one."""
        stated = self.settings.channel.bulk_velocity
        return stated / self.scales.velocity if stated else None

    def fingerprint(self, stage: int, flow_throughs: float) -> str:
        """Of all that has shaped a run up to this point. Later outputs and time steps may still change."""
        unused = {"output", "courant", "velocity_step", "temperature_step"}
        setup = self.settings.model_dump_json(exclude={"simulation": unused})
        past = [
            (time, output and (output.name, output.planes, output.gradients), number)
            for time, output, number in self.events
            if stage == len(self.grids) - 1 and time <= flow_throughs
        ]
        return hashlib.sha256(f"{setup}{past}".encode()).hexdigest()


def expected_flow(case: Case, settings: FluidInChannel, reynolds: float | None) -> tuple[str, MeanFlow]:
    """The key that states the flow, and roughly the flow that it states."""
    channel, keys = settings.channel, ("simulation.friction_reynolds", "channel.bulk_velocity")
    if (reynolds is None) == (channel.bulk_velocity is None):
        raise case.error(keys[1], f"give the flow either here or as {keys[0]}, and not both")
    isobar = Isobar.of(settings)
    if reynolds:
        return keys[0], mean_flow(isobar, channel.height, friction_reynolds=reynolds)
    flow = mean_flow(isobar, channel.height, bulk_velocity=channel.bulk_velocity)
    if not 1 <= (found := flow.friction_reynolds[0]) <= MOST_REYNOLDS:
        raise case.error(
            keys[1],
            f"needs a friction Reynolds number near {found:.3g}, outside 1 to {MOST_REYNOLDS}: "
            "check its unit and channel.height",
        )
    return keys[1], flow


def plan(case: Case) -> RunPlan:
    settings = case.validate(ChannelSimulation)
    simulation, fluid, channel = settings.simulation, settings.fluid, settings.channel
    driver, flow = expected_flow(case, settings, simulation.friction_reynolds)
    reynolds = simulation.friction_reynolds or float(flow.friction_reynolds[0])
    medium, scales = real_medium(Isobar.of(settings), channel.height, reynolds)
    centre_speed = float(wall_law(reynolds))

    sound = realgas.sound_speed(fluid.substance, scales.density / medium.volume, scales.temperatures).min()
    if (mach := centre_speed * scales.velocity / sound) > _HIGHEST_MACH:
        raise case.error(
            driver,
            f"needs a Mach number near {mach:.2g}, and the model holds below {_HIGHEST_MACH}: "
            "lower it, or raise channel.height",
        )

    length = simulation.length / scales.length if simulation.length else 4 * math.pi
    width = simulation.width / scales.length if simulation.width else 4 * math.pi / 3
    for key, size in (("length", length), ("width", width)):
        if not 0.2 <= size <= 200:
            raise case.error(
                f"simulation.{key}", f"is {size / 2:.3g} times the height: keep it within 0.1 to 100"
            )
    all_cells = [stage.cells for stage in simulation.spin_up] + [simulation.cells]
    grids = tuple(
        StaggeredGrid((nx, ny, nz), length, width, simulation.stretching) for nx, ny, nz in all_cells
    )

    def step(key: str, scale: float) -> float:
        chosen = getattr(simulation, key) or 1e-4 * scale
        if not 1e-6 * scale <= chosen <= 0.02 * scale:
            raise case.error(
                f"simulation.{key}", f"should lie within {1e-6 * scale:.2g} to {0.02 * scale:.2g} (SI)"
            )
        return chosen

    steps = (
        step("velocity_step", centre_speed * scales.velocity),
        step("temperature_step", channel.hot_wall - channel.cold_wall),
    )
    return RunPlan(
        settings, reynolds, medium, scales, grids, centre_speed / 2, _timetable(simulation.output), steps
    )


def _timetable(outputs: tuple[Output, ...]) -> tuple[Event, ...]:
    """The snapshots, and samples for the statistics from the first snapshot to the last."""
    snapshots = [Event(time, output, n) for output in outputs for n, time in enumerate(output.times)]
    first, last = (extreme(event.flow_throughs for event in snapshots) for extreme in (min, max))
    times = (
        first + np.arange(int((last - first) * _SAMPLES_A_FLOW_THROUGH + 1e-6) + 1) / _SAMPLES_A_FLOW_THROUGH
    )
    samples = [Event(round(float(time), 9)) for time in times]
    return tuple(sorted(snapshots + samples, key=lambda event: event.flow_throughs))
