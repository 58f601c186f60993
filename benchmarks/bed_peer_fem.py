"""The fastest peer: SciPy's least squares through the finite-element model, with no network.

    python benchmarks/bed_peer_fem.py [--refinement R] [--jobs N] CASE...

Each solve reuses the last one and its factorisations. Each kind of data is weighted by its own scatter,
pressures count up to a constant, and a stated pressure drop is a constraint. Prints one JSON line a case.
"""

import argparse
import json
import multiprocessing
from functools import partial

import numpy as np
import scipy.optimize
from threadpoolctl import threadpool_limits

from pinnbeds.bed.elements.solver import solve
from pinnbeds.bed.study import read_study
from pinnbeds.bed.unknowns import shared_unknowns
from pinnbeds.io.case import read_case


def least_squares(path, refinement):
    study = read_study(read_case(path))
    condition, unknowns = study.conditions[0], shared_unknowns(study)
    observations, last = condition.observations, None
    samples = {kind: observations.samples[kind] for kind in "pT" if kind in observations.samples}

    def parameters(theta):
        return condition.given | {u.name: u.value(t) for u, t in zip(unknowns, theta, strict=True)}

    def errors(theta):
        nonlocal last
        values = parameters(theta)
        last = solution = last.nearby(parameters=values) if last else solve(condition.bed, values, refinement)
        found = {kind: solution.at({"x": s.x, "y": s.y}, kind) - s.value for kind, s in samples.items()}
        if "p" in found:
            found["p"] -= found["p"].mean()
        if observations.pressure_drop:
            found["drop"] = np.array([solution.pressure_drop / observations.pressure_drop - 1])
        return found

    theta, scatter = (
        np.zeros(len(unknowns)),
        {"p": condition.drop, "T": condition.temperature_scale, "drop": 1e-5},
    )
    for tolerance in (3e-2, 1e-3):
        fit = scipy.optimize.least_squares(
            lambda t: np.concatenate([e / scatter[kind] for kind, e in errors(t - 1).items()]),
            theta + 1,  # SciPy's steps and tolerances are relative
            diff_step=1e-2,
            xtol=tolerance,
            ftol=tolerance / 10,
        )
        theta = fit.x - 1
        ends = np.cumsum([len(s.x) for s in samples.values()])
        for kind, part in zip(samples, np.split(fit.fun, ends), strict=False):
            scatter[kind] *= max(part.std(), 1e-4)
    return {"case": str(path)} | {u.name: parameters(theta)[u.name] for u in unknowns}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--refinement", type=float, default=1.0)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with threadpool_limits(1), multiprocessing.Pool(options.jobs) as pool:
        for row in pool.imap(partial(least_squares, refinement=options.refinement), options.cases):
            print(json.dumps(row))
