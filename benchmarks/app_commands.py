"""Each command as a whole process, and each Python call once imports are paid for.

python benchmarks/app_commands.py

One bed is small, and the other has ten times the usual data.
"""

import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
from bed_cases import known_answer, quantities, random_bed
from process import compile_package, seconds

import pinnbeds


def timed(call):
    """The second call, which imports nothing."""
    call()
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def verbs(case, truth):
    """Each one's words on the command line, and its Python call."""
    data, duty = case / "samples.csv", {"inlet.temperature": "600 K"}
    result, points, given = pinnbeds.run(case), pd.read_csv(data), quantities(truth)
    drafts, sweeps = ((case / f"{name}{number}" for number in count()) for name in ("draft", "sweep"))
    settings = [f"--set={key}={value}" for key, value in given.items()]
    return {
        "new --data": (["new", next(drafts), "--data", data], lambda: pinnbeds.new(next(drafts), data=data)),
        "check": (["check", case], partial(pinnbeds.check, case)),
        "run": (["run", case], partial(pinnbeds.run, case)),
        "run --no-report": (["run", case, "--no-report"], partial(pinnbeds.run, case, report=False)),
        "report": (["report", case], lambda: pinnbeds.load(case).write_report()),
        "predict": (
            ["predict", case, data, "--out", case / "predicted.csv"],
            partial(pinnbeds.predict, result, points),
        ),
        "forecast": (
            ["forecast", case, "--set", "inlet.temperature=600 K", "--out", case / "forecast"],
            partial(pinnbeds.forecast, result, duty, case / "forecast"),
        ),
        "plan --sensors 12": (
            ["plan", case, "--sensors", 12, *settings, "--out", case / "plan"],
            partial(pinnbeds.plan, case, 12, case / "plan", given),
        ),
        "simulate bed": (
            ["simulate", "bed", case, *settings, "--samples", len(points)],
            partial(pinnbeds.simulate_bed, case, overrides=given, samples=len(points)),
        ),
        "sweep, of one case": (
            ["sweep", case, "--out", next(sweeps)],
            lambda: pinnbeds.sweep(case, next(sweeps)),
        ),
    }


if __name__ == "__main__":
    compile_package()
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        print(f"--help {seconds('--help'):.2f} s, new {seconds('new', f'{scratch}/example'):.2f} s")
        for size in (200, 120_000):
            bed, truth = random_bed(2024)
            case = known_answer(Path(scratch, str(size)), bed, truth, count=size, noise=0.01)
            for verb, (words, call) in verbs(case, truth).items():
                rows.setdefault(verb, []).extend([seconds(*words), timed(call)])
    print("| Verb | Command, 200 readings | Python | Command, 120,000 | Python |\n|---|---|---|---|---|")
    for verb, times in rows.items():
        print(f"| `{verb}` |", *(f"{taken:.2g} s |" for taken in times))
