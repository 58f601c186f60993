"""A case with conditions and no data: the simulation that makes its training and test planes."""

import hashlib
import json
import math
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pinnbeds.channel.case import ChannelCase
from pinnbeds.channel.simulate.case import ChannelSimulation
from pinnbeds.errors import UntrustedError
from pinnbeds.io.case import Case
from pinnbeds.progress import Progress

_WALL_UNITS = (40, 9.5, 16)
"""The mean size of a cell along x, y and z, at the wall with the finer eddies."""
_FEWEST_CELLS = (48, 48, 40)
_MOST_CELLS = 4_000_000
"""About an hour of one core. A larger grid must be asked for."""
_SPIN_UP = ((0.5, 20), (0.75, 10), (1, 14))
"""Each stage's share of the cells in each direction, and its flow-throughs."""
_EVERY, _PLANES = 0.15, 7


@dataclass(frozen=True)
class Rig:
    """``folder`` is named after the conditions, so a second run with the same ones finds its planes."""

    simulation: Case
    folder: Path
    description: str

    def simulated(self, progress: Progress) -> dict[str, Any]:
        """Make ``train.nc`` and ``test.nc`` unless they are there, and return the simulation's summary."""
        from pinnbeds.channel.simulate import checkpoint, run

        if not all((self.folder / name).is_file() for name in ("summary.json", "train.nc", "test.nc")):
            run.simulate(self.simulation, self.folder, progress=progress)
            shutil.rmtree(self.folder / checkpoint.FOLDER)
        summary: dict[str, Any] = json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))
        if not summary["turbulent"]:
            raise UntrustedError(
                "the simulated flow did not stay turbulent, so its velocity holds no eddies to learn from: "
                "check the flow and channel.height"
            )
        return summary


def rig_of(case: Case, settings: ChannelCase) -> Rig:
    from pinnbeds.channel.simulate.plan import expected_flow, plan  # only these cases need the simulate extra

    asked = settings.simulation
    driver, flow = expected_flow(case, settings, asked.friction_reynolds)
    reynolds, sizes = flow.friction_reynolds, (4 * math.pi, 2, 4 * math.pi / 3)
    cells = asked.cells or [
        max(8 * math.ceil(size * reynolds.max() / cell / 8), fewest)
        for size, cell, fewest in zip(sizes, _WALL_UNITS, _FEWEST_CELLS, strict=True)
    ]
    shape = " x ".join(map(str, cells))
    if not asked.cells and math.prod(cells) > _MOST_CELLS:
        raise case.error(
            driver,
            f"needs {shape} cells, for a friction Reynolds number near {reynolds.max():.0f}, which takes "
            "hours: check its unit and channel.height, or state simulation.cells to go ahead",
        )
    snapshots, stretch = max(round(asked.flow_throughs / _EVERY), 2), asked.flow_throughs / 12
    simulation = asked.model_dump(exclude={"flow_throughs"}, exclude_none=True) | {
        "cells": list(cells),
        "steady": True,
        "spin_up": [
            {
                "cells": [max(4 * round(share * n / 4), 4) for n in cells],
                "flow_throughs": time * max(stretch, 1),
            }
            for share, time in _SPIN_UP
        ],
        "output": [
            {"name": "train", "start": 1, "every": _EVERY, "snapshots": snapshots, "planes": _PLANES},
            {
                "name": "test",
                "start": 2 + snapshots * _EVERY,
                "every": _EVERY,
                "snapshots": 12,
                "planes": _PLANES,
            },
        ],
    }
    document = {table: case.document[table] for table in ("fluid", "channel")} | {"simulation": simulation}
    derived = Case(case.path, ((str(case.path), document),))
    plan(derived)  # refuses what cannot be simulated, before any work
    key = hashlib.sha256(derived.validate(ChannelSimulation).model_dump_json().encode()).hexdigest()[:8]
    description = (
        f"simulated to thermal equilibrium on {shape} cells, at about {flow.bulk_velocity:.2g} m/s and "
        f"friction Reynolds numbers of {reynolds[0]:.0f} (cold) and {reynolds[1]:.0f} (hot)"
    )
    return Rig(derived, case.folder / "simulated" / key, description)
