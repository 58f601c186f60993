"""Resident memory over a hundred runs in one process, every other with its report.

python benchmarks/app_memory.py [RUNS]
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil

import pinnbeds

CASE = Path(__file__).parents[1] / "cases/validation"

if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with tempfile.TemporaryDirectory() as out:
        for run in range(1, runs + 1):
            started = time.perf_counter()
            pinnbeds.run(CASE, out, seed=run, report=run % 2 == 0)
            if run % 10 == 0:
                megabytes = psutil.Process().memory_info().rss / 1e6
                print(f"run {run:3}  {megabytes:5.0f} MB  {time.perf_counter() - started:.2f} s")
