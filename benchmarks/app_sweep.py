"""One bed and two sweeps, against the import of DeepXDE and against finite elements, as whole processes.

    python benchmarks/app_sweep.py [--large]

Errors are the worst departures from least squares through fine elements. --large adds a sweep of 200
cases: the blanket's 20, each with ten heat sources.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from bed_cases import ROOT
from bed_peers import FEM, error
from process import compile_package, measure

CASES = sorted(ROOT.glob("cases/blanket_u*"))
SETTINGS = (0.5, 0.03), (0.5, 0.003), (0.75, 0.003), (1.0, 0.003), (1.5, 0.003)
"""Of the peer, the cheapest first: its refinement, and the move after which it makes a Jacobian anew."""


def quickest(*arguments):
    return min((measure(*arguments) for _ in range(3)), key=lambda cost: cost.seconds)


def elements(cases, refinement, stale):
    cost = measure(FEM, "--jobs", os.cpu_count(), "--refinement", refinement, "--stale", stale, *cases)
    return cost, [json.loads(line) for line in cost.output.splitlines()]


def many(folder):
    for case in CASES:
        for number in range(10):
            (file := folder / f"{case.name}_{number}.toml").write_text(
                f"extends = '{case}'\ndata.file = '{case / 'samples.csv'}'\n"
                f"bed.heat_source = '{6.8 + 0.01 * number:.2f} MW/m^3'\n"
            )
            yield file


def main(scratch):
    os.environ["DDE_BACKEND"] = "tensorflow"
    unit = quickest("-c", "import deepxde")

    def show(name, cost, remark=""):
        figures = f"{cost.seconds:6.1f} s {cost.gigabytes:5.2f} GB"
        print(f"{name:38}{figures} {cost.seconds / unit.seconds:6.2f} imports  {remark}", flush=True)

    def sweep(cases, name, *options):
        return measure("-m", "pinnbeds", "sweep", *cases, "--out", scratch / name, *options)

    show("import deepxde", unit)
    one = ROOT / "cases/blanket_u005_T700"
    show("one bed, with its report", quickest("-m", "pinnbeds", "run", one, "--out", scratch / "one"))

    truth, ours = elements(CASES, 2, 0)[1], sweep(CASES, "plain")
    miss = error(pd.read_csv(scratch / "plain/sweep.csv"), truth)
    show("sweep of 20", ours, f"error {miss:.3%}")
    show("  again, all skipped", sweep(CASES, "plain"))
    show("  with each case's page", sweep(CASES, "pages", "--reports"))
    for refinement, stale in SETTINGS:
        cost, found = elements(CASES, refinement, stale)
        remark = f"error {error(found, truth):.3%}, {cost.seconds / ours.seconds:.2f} of our time"
        show(f"  finite elements, refinement {refinement}", cost, remark)
        if error(found, truth) <= miss:
            break

    if "--large" in sys.argv:
        cases = list(many(scratch))
        show("sweep of 200", ours := sweep(cases, "large"))
        cost = elements(cases, refinement, stale)[0]
        show(
            f"  finite elements, refinement {refinement}",
            cost,
            f"{cost.seconds / ours.seconds:.2f} of our time",
        )


if __name__ == "__main__":
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
