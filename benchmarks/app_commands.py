"""Each command, as a whole process, on a small bed and on one with ten times the usual data.

python benchmarks/app_commands.py
"""

import tempfile
from pathlib import Path

from app_sweep import seconds
from bed_cases import known_answer, random_bed

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{'--help':12}{seconds('--help'):8.2f} s")
        print(f"{'new':12}{seconds('new', f'{scratch}/example'):8.2f} s")
        columns = []
        for count in (200, 120_000):
            case = known_answer(Path(scratch, str(count)), *random_bed(2024), count=count, noise=0.01)
            data = case / "samples.csv"
            commands = {
                "new --data": ["new", case / "draft", "--data", data],
                "check": ["check", case],
                "run": ["run", case],
                "report": ["report", case],
                "predict": ["predict", case, data, "--out", case / "predicted.csv"],
            }
            columns.append([seconds(*words) for words in commands.values()])
    print(f"{'points':12}{200:8}  {120_000:10,}")
    for name, small, large in zip(commands, *columns, strict=True):
        print(f"{name:12}{small:8.2f} s{large:10.2f} s")
