"""CPU times of transient fits after the import, beside SciPy's least squares over a method of lines.

    python benchmarks/store_speed.py [store] [plane] [length]

The peer is the finite volumes of store_cases.py under LSODA with a banded Jacobian, on a grid just
about as accurate as the networks (0.001 to 0.002 K rms).
It starts where pinnbeds does, and gives no error bars.
"""

import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.interpolate
import scipy.optimize
from store_cases import HEIGHTS, KELVIN, Store, logged

import pinnbeds
from pinnbeds.bed.study import read_study
from pinnbeds.bed.transient.inversion import inversions
from pinnbeds.io.case import read_case
from pinnbeds.process import one_blas_thread

STORE = Path(__file__).parents[1] / "cases/store"


def timed(label, job, repeats=1):
    seconds = []
    for _ in range(repeats):
        start, found = time.process_time(), job()
        seconds.append(time.process_time() - start)
    print(f"{label}: {min(seconds):.2f} s, " + ", ".join(f"{name} {v:.5g}" for name, v in found.items()))
    return min(seconds)


def run(case):
    with tempfile.TemporaryDirectory() as folder:
        summary = pinnbeds.run(case, folder, report=False).summary
    return {name: entry["value"] for name, entry in summary["parameters"].items()}


def least_squares(log):
    times, readings = log["Time (s)"].to_numpy(), log.iloc[:, 2:].to_numpy() + KELVIN
    seconds = np.arange(times[-1] + 1)
    table = scipy.interpolate.PchipInterpolator(times, log["Inlet (degC)"] + KELVIN)(seconds).tolist()
    start = {"exchange_coefficient": 2517.0, "wall_coefficient": 3.776}

    def inlet(t):
        whole = min(int(t), len(table) - 2)
        return table[whole] + (t - whole) * (table[whole + 1] - table[whole])

    def residuals(logs):
        store = Store(inlet=inlet, **dict(zip(start, np.exp(logs), strict=True)))
        return (store.solve(HEIGHTS, times, 120, 2e-6) - readings).ravel()

    fit = scipy.optimize.least_squares(
        residuals, np.log([*start.values()]), diff_step=[1e-3, 2e-2], xtol=1e-3, ftol=1e-3
    )
    return dict(zip(start, np.exp(fit.x), strict=True))


def store():
    study, log = read_study(read_case(STORE)), pd.read_csv(STORE / "logger.csv")
    whole = timed("store, whole run", lambda: run(STORE), 3)
    fit = timed("store, weighted fit alone", lambda: next(inversions(study, 0, lambda _: None)).fit.values, 3)
    peer = timed("store, SciPy", lambda: least_squares(log), 3)
    print(f"over SciPy's: {whole / peer:.2f} for the whole run, {fit / peer:.2f} for the fit")


def plane():
    """Two temperatures across and along a tube, three unknowns, twelve sensors and four hours."""
    inlet = {
        "time": ["0 s", "600 s", "2 h", "2.1 h"],
        "value": ["20 degC", "200 degC", "200 degC", "80 degC"],
    }
    given = {"conductivity": "0.6 W/(m K)"}
    truth = {"dispersion": 0.1, "exchange_coefficient": "8000 W/(m^3 K)", "wall_coefficient": "10 W/(m^2 K)"}
    case = Store().case(
        bed={
            "shape": "tube",
            "radius": "0.15 m",
            "length": "1.2 m",
            "porosity": 0.4,
            "pebble_diameter": "20 mm",
        },
        inlet={"mass_flux": "0.3 kg/(m^2 s)", "temperature": inlet},
        initial={"temperature": "20 degC", "duration": "4 h"},
        parameters=given,
        unknowns={name: {} for name in truth},
    )
    rng, times = np.random.default_rng(0), np.arange(0, 14401, 60.0)
    r, z = (grid.ravel() for grid in np.meshgrid([0, 0.08, 0.135], HEIGHTS[::2]))
    bed = pinnbeds.simulate_bed(case | {"parameters": given | truth}, samples=1, refinement=1.2)
    T = bed.evaluate(r, z, times[:, None])["T (K)"].to_numpy().reshape(len(times), -1)
    data = logged(times, T + rng.normal(0, 0.5, len(r)) + rng.normal(0, 0.1, T.shape), z)
    data["sensors"]["r (m)"] = r
    timed("two dimensions", lambda: run(case | {"data": data}))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def length():
    """A regenerator, whose flow turns every hour."""
    cycling = Store(
        flux=lambda t: 0.3 - 0.6 * (t // 3600 % 2), inlet=lambda t: KELVIN + 200 - 180 * (t // 3600 % 2)
    )
    for hours in (4, 8, 16):
        rng, times = np.random.default_rng(0), np.r_[0, np.arange(15, hours * 3600, 30.0)]
        T = replace(cycling, breaks=np.arange(hours + 1) * 3600.0).solve(HEIGHTS, times, 100, 1e-6)
        logs = {"G (kg/(m^2 s))": cycling.flux(times), "Inlet (K)": cycling.inlet(times)}
        case = cycling.case(
            inlet={"mass_flux": {"column": "G (kg/(m^2 s))"}, "temperature": {"column": "Inlet (K)"}},
            data=logged(times, T + rng.normal(0, 0.1, T.shape), **logs),
        )
        timed(f"{hours} hours", lambda case=case: run(case))


if __name__ == "__main__":
    run(STORE)
    with one_blas_thread():
        for name in sys.argv[1:] or ("store", "plane", "length"):
            {"store": store, "plane": plane, "length": length}[name]()
