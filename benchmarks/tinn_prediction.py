"""Prediction: the time for a 128 x 128 frame once loaded, and the memory for 10 frames and for 1,000.

Run: python benchmarks/tinn_prediction.py RESULTS [FRAMES], with the results of cases/channel_case1.
Files are read and predicted one by one, as for `predict --out`, and the tables are then dropped.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds
from pinnbeds.io.channel import read_planes

results, frames = pinnbeds.load(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1000
plane = next(read_planes(Path(__file__).parents[1] / "data" / "channel" / "test_case1.nc"))
x, y = np.meshgrid(plane.x, plane.y)
columns = {"x (m)": x, "y (m)": y, "u (m/s)": plane.u, "v (m/s)": plane.v}
frame = pd.DataFrame({header: field.ravel() for header, field in columns.items()})

times = []
for _ in range(21):
    started = time.perf_counter(), time.process_time()
    pinnbeds.predict(results, frame)
    times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
wall, cpu = 1e3 * np.median(times[1:], axis=0)
print(
    f"{len(plane.x)} x {len(plane.y)} frame: {wall:.1f} ms (CPU {cpu:.1f} ms), first call {times[0][0]:.1f} s"
)

with tempfile.TemporaryDirectory() as folder:
    frame.to_csv(file := Path(folder, "frame.csv"), index=False)
    for count in (10, frames):
        started = time.perf_counter()
        rows = sum(len(table) for table in results.problem.predict(results, [file] * count))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{count} files, {rows} rows: {time.perf_counter() - started:.1f} s, peak memory {peak:.0f} MiB"
        )
