"""One whole pore-scale solve of the blanket's slowest case. A first run also compiles the kernels.

python benchmarks/pores_speed.py
"""

import resource
import tempfile
from pathlib import Path

from app_sweep import seconds

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        wall = seconds(
            "simulate", "pores", Path(__file__).parents[1] / "cases/blanket_u025_T300", "--out", scratch
        )
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{wall:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"
    )
