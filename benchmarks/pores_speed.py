"""One whole pore-scale solve of the blanket's slowest case. A first run also compiles the kernels.

python benchmarks/pores_speed.py
"""

import tempfile
from pathlib import Path

from process import measure

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        case = Path(__file__).parents[1] / "cases/blanket_u025_T300"
        cost = measure("-m", "pinnbeds", "simulate", "pores", case, "--out", scratch)
    print(f"{cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU, {cost.gigabytes:.2f} GB")
