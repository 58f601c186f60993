"""How much of a pore-scale result is the grid's, and how much the random packing's. Needs 9 GB.

python benchmarks/pores_resolution.py [blanket] [seeds] [limits]
"""

import sys
from pathlib import Path

import numpy as np

from pinnbeds.bed.pores.geometry import cut
from pinnbeds.bed.pores.plan import read_plan
from pinnbeds.bed.pores.solver import solve
from pinnbeds.io.case import read_case

BLANKET = Path(__file__).parents[1] / "cases" / "blanket_u005_T700"
SMALL = {
    "bed.width": "4 mm",
    "bed.length": "4 mm",
    "pores.depth": "3 mm",
    "bed.porosity": 0.45,
    "pores.shrink": 0,
}


def solved(overrides):
    plan = read_plan(read_case(BLANKET, overrides))
    solution = solve(cut(plan.grid, plan.packing), plan.setup)
    return np.array([solution.pressure_drop, solution.max_temperature])


def refine(title, overrides, resolutions):
    """Extrapolates the two finest grids at first order, the slowest that any term converges."""
    print(title)
    results = [solved(overrides | {"pores.resolution": n}) for n in resolutions]
    limit = results[-1] + (results[-1] - results[-2]) / (resolutions[-1] / resolutions[-2] - 1)
    for n, (drop, hottest) in zip((*resolutions, "limit"), (*results, limit), strict=True):
        print(f"{n:>7} {drop:10.3f} Pa {drop / limit[0] - 1:+7.2%} {hottest:9.2f} K", flush=True)


def blanket():
    refine("The blanket at 0.05 m/s and 700 K", {}, (8, 12, 18))


def seeds():
    results = np.array([solved({"pores.seed": seed, "pores.resolution": 8}) for seed in range(6)])
    for name, values in zip(("pressure drop", "hottest point"), results.T, strict=True):
        print(name, values.round(2), f"mean {values.mean():.2f}, deviation {values.std(ddof=1):.2f}")


def limits():
    cold = {"inlet.temperature": "300 K", "walls.left": "300 K"}
    refine("Reynolds number 5.8", SMALL | cold | {"inlet.velocity": "0.61 m/s"}, (12, 18, 24))
    insulating = {"inlet.velocity": "0.45 m/s", "fluid.conductivity": "0.02 W/(m K)"}
    insulating["bed.pebble_conductivity"] = "0.2 W/(m K)"
    refine("Peclet number 22", SMALL | cold | insulating, (12, 18, 24))
    slow = {"inlet.velocity": "1 mm/s", "bed.pebble_conductivity": "4.6 W/(m K)"}
    refine(
        "Touching pebbles, 30 times as conductive", SMALL | cold | slow | {"bed.porosity": 0.42}, (12, 18, 24)
    )


if __name__ == "__main__":
    for study in (blanket, seeds, limits):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
