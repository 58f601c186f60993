"""Pore-scale runs of other beds of the blanket's pebbles, against which forecasts are checked.

Each has a packing of its own. Their figures go into tests/bed/other_beds.json, and a run that is there
already is skipped. All of them take about 12 minutes of one core, and 4 GB.

python benchmarks/forecast_pores.py
"""

import json
from pathlib import Path

import numpy as np

from pinnbeds.bed.pores.geometry import cut
from pinnbeds.bed.pores.plan import read_plan
from pinnbeds.bed.pores.solver import solve
from pinnbeds.io.case import read_case

ROOT = Path(__file__).parents[1]
TABLE = ROOT / "tests/bed/other_beds.json"
KEYS = {
    "bed.width": "mm",
    "bed.length": "mm",
    "bed.heat_source": "MW/m^3",
    "inlet.velocity": "m/s",
    "inlet.temperature": "K",
    "walls.left": "K",
    "walls.right": "K",
    "pores.depth": "mm",
    "bed.porosity": "",
    "bed.pebble_diameter": "mm",
}
BEDS = [
    (5, 10, 6.85, 0.05, 700, 635, "symmetry", 20),
    (20, 10, 6.85, 0.05, 700, 635, "symmetry", 8),
    (25, 10, 6.85, 0.10, 600, 635, "symmetry", 6),
    (8, 20, 12, 0.10, 500, 550, "symmetry", 10),
    (12.5, 10, 6.85, 0.15, 700, 635, 635, 12.5),
    (7, 15, 20, 0.20, 600, 600, 600, 14),
    (25, 15, 5, 0.05, 650, 600, 700, 5),
    (16, 25, 4, 0.25, 400, 500, "symmetry", 5),
    (10, 6, 15, 0.02, 750, 700, "symmetry", 20),
    (18, 12, 10, 0.40, 300, 400, 400, 8),
    (6, 30, 10, 0.08, 800, 750, "symmetry", 10),
    (20, 16, 8, 0.03, 700, 700, "symmetry", 5),
    # Another porosity, and other pebbles.
    (12, 12, 6.85, 0.10, 600, 635, "symmetry", 10, 0.45),
    (18, 15, 5, 0.08, 600, 635, "symmetry", 15, 0.4151, 1.5),
]


def drawn(count):
    """A second set at random, as deep as the blanket, with sources for a rise of about 100 to 400 K."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        width, length, inlet, wall = map(int, rng.integers([5, 6, 400, 500], [26, 21, 801, 751]))
        velocity, rise, cooled = (
            round(rng.uniform(0.03, 0.25), 2),
            rng.uniform(100, 400),
            int(rng.integers(1, 3)),
        )
        # Of 0.72 W/(m K) to the walls, and of helium's 3.0e5 / T J/(m^3 K) along the bed.
        taken = 2 * 0.72 * (cooled / (1e-3 * width)) ** 2 + 3.0e5 / inlet * velocity / (1e-3 * length)
        source = round(rise * taken / 0.585 / 1e6, 1)
        yield width, length, source, velocity, inlet, wall, wall if cooled == 2 else "symmetry", 12.5


if __name__ == "__main__":
    done = json.loads(TABLE.read_text()) if TABLE.exists() else []
    beds = [*BEDS, *drawn(12)]
    for seed, row in list(enumerate(beds, 101))[len(done) :]:
        changes = {
            key: f"{value} {unit}" if unit and value != "symmetry" else value
            for (key, unit), value in zip(KEYS.items(), row, strict=False)
        }
        # Eight cells across a pebble differ from twelve by 0.06 % in the drop and 0.5 K in the hottest point.
        pores = {"pores.seed": seed, "pores.resolution": 12 if row in BEDS else 8}
        plan = read_plan(read_case(ROOT / "cases/blanket_u005_T700", changes | pores))
        solution = solve(cut(plan.grid, plan.packing), plan.setup)
        depth = changes.pop("pores.depth")
        done.append(
            {
                "set": changes | {"bed.porosity": round(plan.porosity, 4)},
                "depth": depth,
                "seed": seed,
                "max_temperature": round(solution.max_temperature, 2),
                "pressure_drop": float(f"{solution.pressure_drop:.5g}"),
            }
        )
        TABLE.write_text("[\n" + ",\n".join(map(json.dumps, done)) + "\n]\n")
        print(f"{len(done)} of {len(beds)}", flush=True)
