"""Forecasts against the pore-scale runs of forecast_pores.py, and their errors against sampling.

python benchmarks/forecast_accuracy.py [RESULTS...]

Without stored results, it first fits cases/blanket_transfer and the paper's two parameters.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds
from pinnbeds.bed.elements.solver import solve
from pinnbeds.bed.forecast.design import read_design
from pinnbeds.bed.forecast.fitted import Fitted
from pinnbeds.io.units import to_si

ROOT = Path(__file__).parents[1]
BEDS = json.loads((ROOT / "tests/bed/other_beds.json").read_text())
SETS = {"first set": slice(12), "other pebbles": slice(12, 14), "second set": slice(14, None)}
SETS["both sets"] = [*range(12), *range(14, len(BEDS))]


def against_pores(fit, beds=BEDS):
    """Misses and errors, in percent of the drop and of the rise above the coldest boundary."""
    rows = []
    for bed in beds:
        changes = bed["set"]
        found = pinnbeds.forecast(fit, changes).summary["forecast"]
        coldest = min(to_si(value, "K") for value in changes.values() if str(value).endswith(" K"))
        row = {key.rpartition(".")[2]: changes[key] for key in ("bed.width", "bed.length", "inlet.velocity")}
        for short, name, zero in (("T", "max_temperature", coldest), ("p", "pressure_drop", 0)):
            scale = (bed[name] - zero) / 100
            row |= {short: bed[name] - zero, f"{short} miss": (found[name]["value"] - bed[name]) / scale}
            row[f"{short} error"] = found[name]["std"] / scale
        rows.append(row)
    return pd.DataFrame(rows)


def covered(table):
    return np.concatenate([table[f"{short} miss"].abs() < 1.96 * table[f"{short} error"] for short in "Tp"])


def against_sampling(fit, changes, draws):
    """The error from the fitted parameters, over the scatter of solves at parameters drawn from the fit.

    The draws are made to have exactly the fit's covariance, so that few are needed.
    """
    found, fitted = pinnbeds.forecast(fit, changes).summary["forecast"], Fitted(fit)
    design, names = read_design(fitted, changes), list(fitted.values)
    normal = np.random.default_rng(0).normal(size=(draws, len(names)))
    normal = np.linalg.qr(normal - normal.mean(axis=0))[0] * math.sqrt(draws - 1)
    samples = []
    for steps in normal @ np.linalg.cholesky(fitted.covariance.loc[names, names]).T:
        drawn = {name: design.parameters[name] + step for name, step in zip(names, steps, strict=True)}
        solution = solve(design.condition.bed, design.parameters | drawn, 0.7)
        samples.append({"max_temperature": solution.max_temperature, "pressure_drop": solution.pressure_drop})
    scatter = pd.DataFrame(samples).std()
    return {name: found[name]["budget"]["fitted parameters"] / scatter[name] for name in scatter.index}


if __name__ == "__main__":
    cases = [ROOT / "cases" / name for name in ("blanket_transfer", "blanket_u005_T700")]
    fits = [*map(pinnbeds.load, sys.argv[1:])] or [pinnbeds.run(case, report=False) for case in cases]
    for fit in fits:
        table = against_pores(fit)
        print(f"\n{fit.summary['name']}\n{table.round(2).to_string()}")
        for title, rows in SETS.items():
            part = table.iloc[rows]
            worst, median = part.filter(like="miss").abs().max(), part.filter(like="error").median()
            print(f"{title}: {covered(part).sum()} of {2 * len(part)} covered")
            near = (part["T miss"].abs() < 1.5).sum(), (part["p miss"].abs() < 4).sum()
            print(f"  {near[0]} hottest points within 1.5 %, {near[1]} drops within 4 %")
            print(f"  mean {part.filter(like='miss').mean().round(2).to_dict()}")
            print(f"  worst {worst.round(2).to_dict()}, median {median.round(2).to_dict()}")
        ratios = against_sampling(fit, BEDS[3]["set"], 100)
        print("error over sampled scatter:", {name: round(float(ratio), 3) for name, ratio in ratios.items()})
