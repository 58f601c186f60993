"""Carbon dioxide at other walls, from its conditions to a tested model.

Run: python benchmarks/channel_own_rig.py
"""

import tempfile
import time
from pathlib import Path

import pinnbeds

CASE = """problem = "tinn"
[fluid]
name = "carbon dioxide"
pressure = "10 MPa"
[channel]
height = "0.5 mm"
cold_wall = "10 degC"
hot_wall = "90 degC"
bulk_velocity = "0.8 m/s"
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "case.toml").write_text(CASE)
    print(pinnbeds.check(folder), flush=True)
    wall, cpu = time.perf_counter(), time.process_time()
    result = pinnbeds.run(folder)
    print(f"{result}\n{result.summary['simulation']}")
    print(f"{(time.perf_counter() - wall) / 60:.1f} min, {(time.process_time() - cpu) / 60:.1f} core-minutes")
