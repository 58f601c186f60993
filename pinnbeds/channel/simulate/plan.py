"""A case, turned into the solver's grids, fluid and timetable."""

import hashlib
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pinnbeds.channel.simulate.case import ChannelSimulation, Output
from pinnbeds.channel.simulate.grid import StaggeredGrid
from pinnbeds.channel.simulate.initial import wall_law
from pinnbeds.channel.simulate.medium import Medium, Scales, real_medium
from pinnbeds.io.case import Case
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
    medium: Medium
    scales: Scales
    grids: tuple[StaggeredGrid, ...]
    """Those of the spin-up, and then the final one."""
    frame: float
    events: tuple[Event, ...]
    steps: tuple[float, float]
    """The steps in which velocity and temperature are stored."""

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


def plan(case: Case) -> RunPlan:
    settings = case.validate(ChannelSimulation)
    simulation, fluid, channel = settings.simulation, settings.fluid, settings.channel
    medium, scales = real_medium(settings, simulation.friction_reynolds)
    centre_speed = float(wall_law(simulation.friction_reynolds))

    sound = realgas.sound_speed(fluid.substance, scales.density / medium.volume, scales.temperatures).min()
    if (mach := centre_speed * scales.velocity / sound) > _HIGHEST_MACH:
        raise case.error(
            "simulation.friction_reynolds",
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
    return RunPlan(settings, medium, scales, grids, centre_speed / 2, _timetable(simulation.output), steps)


def _timetable(outputs: tuple[Output, ...]) -> tuple[Event, ...]:
    """The snapshots, and samples for the statistics from the first snapshot to the last."""
    snapshots = [Event(time, output, n) for output in outputs for n, time in enumerate(output.times)]
    first, last = (extreme(event.flow_throughs for event in snapshots) for extreme in (min, max))
    times = (
        first + np.arange(int((last - first) * _SAMPLES_A_FLOW_THROUGH + 1e-6) + 1) / _SAMPLES_A_FLOW_THROUGH
    )
    samples = [Event(round(float(time), 9)) for time in times]
    return tuple(sorted(snapshots + samples, key=lambda event: event.flow_throughs))
