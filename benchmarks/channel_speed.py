"""Cell updates a second of the channel simulator, on one core and on two. Takes about 20 s.

An update is one Runge-Kutta stage of one cell, with its pressure solve. The target: 14 million on two cores.
"""

import time
from pathlib import Path

import numpy as np

from pinnbeds.channel.simulate.drive import Books, advance
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.initial import disturbed
from pinnbeds.channel.simulate.plan import plan
from pinnbeds.io.case import read_case

CASE = Path(__file__).parents[1] / "data/channel"
STAGES, SECONDS = 3, 3.0


def rate(cells: list[int], threads: int) -> float:
    planned = plan(read_case(CASE, {"simulation.cells": cells}))
    grid, simulation = planned.grids[-1], planned.settings.simulation
    flow = ChannelFlow(grid, planned.medium, planned.frame, threads)
    flow.start(*disturbed(grid, simulation.friction_reynolds, simulation.seed))
    advance(flow, Books(), simulation.courant)
    books, start = Books(), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        advance(flow, books, simulation.courant)
    return float(STAGES * books.steps * np.prod(cells) / elapsed)


if __name__ == "__main__":
    for cells in ([128, 80, 48], [128, 128, 128]):
        one, two = (rate(cells, threads) / 1e6 for threads in (1, 2))
        print(f"{cells}: {one:.1f} million a second on one core, {two:.1f} on two ({two / one:.2f} times)")
