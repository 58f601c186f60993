"""A forecast and a plan as whole commands, beside the time that Python takes to load a result.

python benchmarks/forecast_speed.py
"""

import tempfile
from pathlib import Path

from process import compile_package, measure

CASES = Path(__file__).parents[1] / "cases"

if __name__ == "__main__":
    compile_package()
    with tempfile.TemporaryDirectory() as scratch:
        blanket, tube, out = (Path(scratch, name) for name in ("blanket", "tube", "out"))
        for case, folder in (("blanket_u005_T700", blanket), ("heated_tube", tube)):
            measure("-m", "pinnbeds", "run", CASES / case, "--out", folder, "--no-report")
        loading = measure("-c", f"import pinnbeds; pinnbeds.load({str(blanket)!r})")
        print(f"loading a result: {loading.seconds:.2f} s")
        wider = "forecast", blanket, "--set", "bed.width=20 mm"
        for number, (title, words) in enumerate(
            [
                ("forecast", wider),
                ("forecast without its report", (*wider, "--no-report")),
                ("plan of 12 sensors", ("plan", tube, "--sensors", "12")),
                ("plan after a fit", ("plan", tube)),
            ]
        ):
            cost = measure("-m", "pinnbeds", *words, "--out", out / str(number))
            print(f"{title}: {cost.seconds:.2f} s, CPU {cost.cpu:.2f} s ({cost.cpu / loading.cpu:.1f} loads)")
