"""pinnbeds beside its peers on one bed, each as a whole process. Run it on a quiet machine.

python benchmarks/bed_peers.py
"""

import json
import tempfile
from pathlib import Path

import pandas as pd
from bed_cases import ROOT
from process import compile_package, measure

VALIDATION, BLANKET = ROOT / "cases/validation", ROOT / "cases/blanket_u005_T700"
NAMES = ["permeability", "conductivity"]
FEM, DEEPXDE = ROOT / "benchmarks/bed_peer_fem.py", ROOT / "benchmarks/bed_peer_deepxde.py"


def timed(*arguments):
    """Seconds, the largest process's peak memory in GB, and the JSON lines printed."""
    cost = measure(*arguments)
    rows = [json.loads(line) for line in cost.output.splitlines() if line.startswith("{")]
    return cost.seconds, cost.gigabytes, rows


def error(found, truth):
    return float((pd.DataFrame(found)[NAMES] / pd.DataFrame(truth)[NAMES] - 1).abs().max(axis=None))


def show(name, seconds, memory, miss=None, ours=None):
    accuracy = "" if miss is None else f"  error {miss:.4%}"
    ratio = f"  {seconds / ours:.2f} times ours" if ours else ""
    print(f"{name:<58}{seconds:9.2f} s {memory:5.2f} GB{accuracy}{ratio}", flush=True)


def run(case, out):
    seconds, memory, _ = timed("-m", "pinnbeds", "run", case, "--out", out)
    summary = json.loads((out / "summary.json").read_text())
    return seconds, memory, summary, [{name: summary["parameters"][name]["value"] for name in NAMES}]


def main(scratch):
    truth = [json.loads((VALIDATION / "expected.json").read_text())]
    run(VALIDATION, scratch / "warm")
    ours, memory, summary, found = run(VALIDATION, scratch / "validation")
    show("pinnbeds run, validation", ours, memory, error(found, truth))
    inverting = summary["timings"]["train"]
    show("  training and verification alone", inverting, memory)
    _, memory, (expert,) = timed(DEEPXDE, "expert", VALIDATION, 150)
    show("expert DeepXDE, imports aside", expert["seconds"], memory, expert["error"], inverting)
    seconds, memory, found = timed(FEM, VALIDATION)
    show("finite-element least squares", seconds, memory, error(found, truth), ours)

    ours, memory, _, _ = run(BLANKET, scratch / "blanket")
    show("pinnbeds run, blanket", ours, memory)
    seconds, memory, (paper,) = timed(DEEPXDE, "paper", BLANKET, 300)
    show(
        "paper's recipe, 60,000 steps from 300",
        seconds + paper["stretch"] * (60_000 / 300 - 1),
        memory,
        ours=ours,
    )


if __name__ == "__main__":
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
