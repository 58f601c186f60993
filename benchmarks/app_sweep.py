"""The blanket's 20-case sweep against single runs, as whole processes.

python benchmarks/app_sweep.py
"""

import tempfile
from pathlib import Path

from process import seconds

CASES = Path(__file__).parents[1] / "cases"


if __name__ == "__main__":
    cases = sorted(CASES.glob("blanket_u*"))
    with tempfile.TemporaryDirectory() as out:
        single = min(seconds("run", CASES / "blanket_u005_T700", "--out", f"{out}/single") for _ in range(2))
        print(f"{'one run':28}{single:6.1f} s")
        for name, options in {
            f"sweep of {len(cases)}": ["--out", f"{out}/a"],
            "the same again, all skipped": ["--out", f"{out}/a"],
            "with each case's page": ["--out", f"{out}/b", "--reports"],
        }.items():
            taken = seconds("sweep", *cases, *options)
            print(f"{name:28}{taken:6.1f} s  {taken / single:4.1f} single runs")
