"""A locally refined 3-D export of 5 million rows against 10,000 even rows, through `pinnbeds run`.

    python benchmarks/tables_large.py [ROWS]

The simulated fields are the blanket's finite-element solution, plus ripples of the size that pebbles leave
and a cold layer at the wall. The smooth model cannot fit those, so its answer depends on where the points
are: four fifths of the large export lie in a thin wall layer or near the inlet corner. A third run,
with the volume weights switched off, shows the bias that they remove.
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.ndimage
from bed_cases import BLANKET, case, solved, write
from process import measure

from pinnbeds.io.result_csv import write_csv

TRUTH = {"permeability": 1.01e-9, "conductivity": 0.76}
SIZE = np.array([[0.0125], [0.01], [0.006]])
LINES = 401
UNWEIGHTED = (
    "-c",
    "from pinnbeds.bed.readings import weights; weights._EVEN = float('inf');"
    "from pinnbeds.cli import main; main()",
)


def export(grids, count, refined):
    unit = np.random.default_rng(1).random((3, count))
    if refined:
        unit[0, : count * 2 // 5] *= 0.03
        unit[:2, count * 2 // 5 : count * 4 // 5] *= 0.25
    x, y, z = unit * SIZE
    p, T = (scipy.ndimage.map_coordinates(grid, unit[:2] * (LINES - 1), order=1) for grid in grids)
    ripple = np.sin(2 * np.pi * x / 1.1e-3) * np.sin(2 * np.pi * y / 0.9e-3 + 2 * np.pi * z / 1e-3)
    T += 6 * ripple - 15 * (x / 2e-4) * np.exp(1 - x / 2e-4)
    columns = {"x (m)": x, "y (m)": y, "z (m)": z, "p (Pa)": p + 0.2 * ripple, "T (K)": T}
    return pd.DataFrame(columns).round(dict(zip(columns, (8, 8, 8, 5, 3), strict=True)))


def run(folder, command=("-m", "pinnbeds")):
    cost = measure(*command, "run", folder, statuses=(0, 3))
    return cost.seconds, cost.cpu, cost.gigabytes, json.loads((folder / "results/summary.json").read_text())


def prepare(root, rows):
    blanket = case(BLANKET)
    x, y = np.meshgrid(*(np.linspace(0, size, LINES) for size in SIZE[:2, 0]), indexing="ij")
    solution = solved(blanket, TRUTH)
    grids = [solution.at({"x": x.ravel(), "y": y.ravel()}, kind).reshape(x.shape) for kind in "pT"]
    for name, count in (("small", 10_000), ("large", rows)):
        folder = write(root / name, blanket.overridden({"data.file": "export.csv"}), TRUTH)
        write_csv(export(grids, count, refined=name == "large"), folder / "export.csv")


def main():
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(prepare, Path(scratch), rows).result()
        small, large = (run(Path(scratch, name)) for name in ("small", "large"))
        unweighted = run(Path(scratch, "large"), UNWEIGHTED)
    for count, (seconds, cpu, memory, _) in ((10_000, small), (rows, large)):
        print(f"{count:>9,} rows: {seconds:5.1f} s, {cpu:5.1f} s of CPU, {memory:.2f} GB")
    print(f"time ratio {large[0] / small[0]:.2f} (CPU {large[1] / small[1]:.2f})")
    for label, (*_, summary) in (("even", small), ("refined", large), ("refined, unweighted", unweighted)):
        print(f"{label}: converged {summary['converged']}")
        for name in TRUTH:
            even, found = small[3]["parameters"][name], summary["parameters"][name]
            apart = abs(found["value"] - even["value"]) / even["std"]
            print(
                f"  {name} {found['value']:.5g} +- {found['std']:.2g}, {apart:.1f} standard errors from even"
            )


if __name__ == "__main__":
    main()
