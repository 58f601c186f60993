"""The time to fit a rig after the import, and the time and memory to read a million-row log.

python benchmarks/rig_speed.py
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from process import measure
from rig_cases import air_drops, exact, shipped

import pinnbeds

ROWS = 1_000_000


def timed(case):
    started, cpu = time.perf_counter(), time.process_time()
    summary = pinnbeds.run(case).summary
    return {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu} | {
        "verified": summary["converged"]
    }


def drops(count):
    case, flows = shipped("pressure_table"), np.linspace(0, 120, count)
    noise = 1 + 0.005 * np.random.default_rng(0).normal(size=count)
    case["data"]["file"] = pd.DataFrame({"Flow (NL/min)": flows, "dP (mbar)": air_drops(flows) * noise + 0.3})
    return case


def write_log(folder):
    """The six flows, scanned every second with a clock, with noise, and with a lag after each change."""
    states, rng = exact("heated_tube_log")["data"]["file"][::3], np.random.default_rng(0)
    flow, since = np.divmod(np.arange(ROWS), -(-ROWS // 6))
    values = states.to_numpy()[flow]
    values[:, 3:] += (states.to_numpy()[flow - 1, 3:] - values[:, 3:]) * np.exp(-since / 5000)[:, None]
    values[:, 0] *= 1 + 0.003 * rng.normal(size=ROWS)
    values[:, 1:] += 0.05 * rng.normal(size=(ROWS, 17))
    clock = pd.date_range("2026-03-02", periods=ROWS, freq="s", name="Time")
    pd.DataFrame(values.round(3), clock, states.columns).to_csv(folder / "logger.csv")


def show(name, cost):
    print(f"{name:20} {cost['seconds']:6.2f} s, {cost['cpu']:6.2f} s of CPU, verified: {cost['verified']}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        measure(__file__, "write", scratch)
        cost = measure(__file__, "fit", scratch)
    show(f"{ROWS:,} scans", json.loads(cost.output))
    print(f"{'':20} {cost.gigabytes:.2f} GB at most, TensorFlow included")
    timed(drops(5))  # the imports
    timed(shipped("stagnant_rod"))
    show("15 pressure drops", timed(drops(15)))
    show("244 pressure drops", timed(drops(244)))
    show("the six-flow tube", timed(shipped("heated_tube_log")))


if __name__ == "__main__":
    if sys.argv[1:2] == ["write"]:
        write_log(Path(sys.argv[2]))
    elif sys.argv[1:2] == ["fit"]:
        timed(shipped("stagnant_rod"))
        case = shipped("heated_tube_log")
        case["data"]["file"] = str(Path(sys.argv[2], "logger.csv"))
        print(json.dumps(timed(case)))
    else:
        main()
