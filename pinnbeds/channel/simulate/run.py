"""A whole simulation: spin up, take snapshots and samples, and write the files."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from pinnbeds import __version__
from pinnbeds.channel.simulate import checkpoint, equilibrium, record
from pinnbeds.channel.simulate.case import Output
from pinnbeds.channel.simulate.checkpoint import RunState
from pinnbeds.channel.simulate.drive import advance
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.initial import disturbed, regridded
from pinnbeds.channel.simulate.plan import RunPlan, plan
from pinnbeds.channel.simulate.snapshots import chosen_planes, snapshot
from pinnbeds.channel.simulate.statistics import stored
from pinnbeds.io.case import Case
from pinnbeds.io.channel.stored import write_snapshots
from pinnbeds.io.outputs import check_destination, replacing
from pinnbeds.io.result_csv import write_csv
from pinnbeds.io.result_folder import plain, write_summary
from pinnbeds.progress import Counted, Progress, silent

_GROUP = "channel"
_REPORTS = ("summary.json", "profiles.csv", "history.csv")


def simulate(
    case: Case,
    out: Path,
    *,
    threads: int | None = None,
    fresh: bool = False,
    checkpoint_seconds: float = 60,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Run ``case``, from the checkpoint in ``out`` if there is one, and return the summary."""
    planned, folder, threads = plan(case), out / checkpoint.FOLDER, threads or cpu_count()
    simulation = planned.settings.simulation
    check_destination(out, _GROUP, [*_REPORTS, *(f"{output.name}.nc" for output in simulation.output)])
    if fresh and folder.exists():
        shutil.rmtree(folder)
    position = checkpoint.load(folder, planned, threads) or _begin(planned, None, threads)

    saved, cpu_before = time.monotonic(), position.cpu_seconds - time.process_time()
    for position, message in _march(planned, position, folder, threads):  # noqa: B020
        position.cpu_seconds = cpu_before + time.process_time()
        if time.monotonic() - saved >= checkpoint_seconds:
            checkpoint.save(folder, planned, position)
            saved = time.monotonic()
        progress(message)
    checkpoint.save(folder, planned, position)

    progress("writing the files")
    summary = record.summary(planned, position) | {"version": __version__}
    with replacing(out, _GROUP) as stage:
        for output in simulation.output:
            _assemble(planned, output, folder, stage.path(f"{output.name}.nc"))
        write_csv(record.profiles(planned, position), stage.path("profiles.csv"))
        write_csv(pd.DataFrame(position.history), stage.path("history.csv"))
        write_summary(plain(summary), stage)
    return summary


def _begin(plan: RunPlan, previous: RunState | None, threads: int) -> RunState:
    stage, simulation = previous.stage + 1 if previous else 0, plan.settings.simulation
    grid = plan.grids[stage]
    flow = ChannelFlow(grid, plan.medium, plan.frame, threads)
    if previous:
        flow.start(*regridded(previous.flow, grid))
    else:
        flow.start(*disturbed(grid, plan.reynolds, simulation.seed))
    return RunState(stage, flow, stored(flow), np.zeros((len(record.PROFILED), 2, grid.cells[1])))


def _march(plan: RunPlan, position: RunState, folder: Path, threads: int) -> Iterator[tuple[RunState, str]]:
    """Yield after each step, once every event that it reached is done, so that a checkpoint can follow."""
    simulation = plan.settings.simulation
    ends = [stage.flow_throughs for stage in simulation.spin_up] + [plan.events[-1].flow_throughs]
    costs = np.array(
        [np.prod(grid.cells) ** (4 / 3) for grid in plan.grids]
    )  # finer cells take shorter steps
    while True:
        flow, books, end = position.flow, position.books, ends[position.stage]
        final = position.stage == len(ends) - 1
        pending = [
            event for event in reversed(plan.events) if final and event.flow_throughs > books.flow_throughs
        ]
        title = f"{'running' if final else 'spinning up'} on {' x '.join(map(str, flow.grid.cells))} cells"
        while books.flow_throughs < end:
            before = books.flow_throughs
            advance(flow, books, simulation.courant, plan.bulk_velocity)
            due = books.flow_throughs // equilibrium.EVERY > before // equilibrium.EVERY
            if due and simulation.steady and not final:
                equilibrium.hasten(flow, books.flow_throughs)
            while pending and pending[-1].flow_throughs <= books.flow_throughs:
                _, output, number = pending.pop()
                if output:
                    checkpoint.save_arrays(
                        _snapshot_path(folder, output, number), snapshot(flow, books, plan.scales, output)
                    )
                else:
                    record.sample(plan, position)
            done = min(books.flow_throughs, end)
            share = (costs[: position.stage] @ ends[: position.stage] + costs[position.stage] * done) / (
                costs @ ends
            )
            yield position, Counted(f"{title}: {done:.2f} of {end:g} flow-throughs", float(share))
        if final:
            return
        position = _begin(plan, position, threads)


def _snapshot_path(folder: Path, output: Output, number: int) -> Path:
    return folder / f"{output.name}-{number}.npz"


def _assemble(plan: RunPlan, output: Output, folder: Path, path: Path) -> None:
    grid, settings = plan.grids[-1], plan.settings
    x, y, z = (centres * plan.scales.length for centres in grid.centres)
    planes = chosen_planes(output, len(z))
    attributes = {
        "title": "Simulated low-Mach channel flow, from pinnbeds simulate channel",
        "central_plane": planes.tolist().index(len(z) // 2),
        "whole": int(len(planes) == len(z)),
        "friction_reynolds": plan.reynolds,
        **settings.channel.model_dump(exclude_none=True),
    }
    paths = [_snapshot_path(folder, output, n) for n in range(output.snapshots)]
    fluid = settings.fluid
    write_snapshots(
        path,
        lambda: map(checkpoint.load_arrays, paths),
        {"z": z[planes], "y": y, "x": x},
        plan.steps,
        fluid.substance,
        fluid.pressure,
        attributes,
    )
