"""Each command as a whole process, and each Python call once imports are paid for.

python benchmarks/app_commands.py

One bed is small, and the other has ten times the usual data.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from bed_cases import known_answer, random_bed
from process import seconds

import pinnbeds


def timed(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def commands(case):
    data = case / "samples.csv"
    return {
        "new --data": seconds("new", case / "draft", "--data", data),
        "check": seconds("check", case),
        "run": seconds("run", case),
        "report": seconds("report", case),
        "predict": seconds("predict", case, data, "--out", case / "predicted.csv"),
    }


def calls(case):
    result, points = pinnbeds.run(case), pd.read_csv(case / "samples.csv")
    return {
        "check()": timed(partial(pinnbeds.check, case)),
        "predict()": timed(partial(pinnbeds.predict, result, points)),
        "evaluate()": timed(partial(result.evaluate, points["x (m)"], points["y (m)"])),
        "plot()": timed(result.plot),
        "run()": timed(partial(pinnbeds.run, case)),
        "run(report=False)": timed(partial(pinnbeds.run, case, report=False)),
        "load()": timed(partial(pinnbeds.load, case)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(f"--help {seconds('--help'):.2f} s, new {seconds('new', f'{scratch}/example'):.2f} s")
        table = {}
        for count in (200, 120_000):
            case = known_answer(Path(scratch, str(count)), *random_bed(2024), count=count, noise=0.01)
            table[f"{count:,} points"] = commands(case) | calls(case)
    print(pd.DataFrame(table).to_string(float_format="{:.2f} s".format))
