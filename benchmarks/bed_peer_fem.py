"""The fastest peer: SciPy's least squares through the finite-element model, with no network.

    python benchmarks/bed_peer_fem.py [--refinement R] [--jobs N] CASE...

Each solve reuses the last one and its factorisations, and a Jacobian serves until the unknowns have moved.
Each kind of data is weighted by its own scatter, pressures count up to a constant, and a stated pressure
drop is a constraint. Prints one JSON line a case.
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

_STEP = 3e-3
"""Of a difference, in scaled unknowns."""


def least_squares(path, refinement, stale=0.0):
    study = read_study(read_case(path))
    unknowns, solutions = shared_unknowns(study), {}

    def parameters(theta):
        return {u.name: float(u.value(t)) for u, t in zip(unknowns, theta, strict=True)}

    def errors(condition, solution):
        observed = condition.observations
        for kind in (kind for kind in "pT" if kind in observed.samples):
            s = observed.samples[kind]
            error = solution.at({"x": s.x, "y": s.y}, kind) - s.value
            yield (condition.name, kind), error - error.mean() * (kind == "p")
        if observed.pressure_drop:
            yield (condition.name, "drop"), np.array([solution.pressure_drop / observed.pressure_drop - 1])

    def misfit(theta, keep=False):
        found = {}
        for c in study.fitted:
            values, last = c.given | parameters(theta), solutions.get(c.name)
            solution = last.nearby(parameters=values) if last else solve(c.bed, values, refinement)
            solutions[c.name] = solution if keep else last
            found.update(errors(c, solution))
        return found

    def weighted(found):
        return np.concatenate([error / scatter[key] for key, error in found.items()])

    def residuals(theta):
        if not np.array_equal(theta, latest.get("theta")):
            latest.update(theta=theta.copy(), found=misfit(theta, keep=True))
        return weighted(latest["found"])

    def jacobian(theta):
        if np.abs(theta - slopes.get("theta", np.inf)).max() > stale:
            residuals(theta)
            columns = [misfit(theta + step) for step in _STEP * np.eye(len(theta))]
            slopes.update(theta=theta.copy(), base=latest["found"], columns=columns)
        return np.column_stack([weighted(c) - weighted(slopes["base"]) for c in slopes["columns"]]) / _STEP

    theta, latest, slopes, scatter = np.zeros(len(unknowns)), {}, {}, {}
    for c in study.fitted:
        scatter |= {(c.name, "p"): c.drop, (c.name, "T"): c.temperature_scale, (c.name, "drop"): 1e-5}
    for tolerance in (3e-2, 1e-3):
        theta = (
            scipy.optimize.least_squares(  # its first step and its tolerances are relative
                lambda t: residuals(t - 1),
                theta + 1,
                lambda t: jacobian(t - 1),
                xtol=tolerance,
                ftol=tolerance / 10,
            ).x
            - 1
        )
        residuals(theta)
        for key, error in latest["found"].items():
            scatter[key] = max(error.std(), 1e-4 * scatter[key]) if len(error) > 1 else scatter[key]
    return {"case": str(path)} | parameters(theta)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--refinement", type=float, default=1.0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--stale", type=float, default=0.03, help="0 makes a Jacobian anew at every step")
    options = parser.parse_args()
    with threadpool_limits(1), multiprocessing.Pool(options.jobs) as pool:
        for row in pool.imap(
            partial(least_squares, refinement=options.refinement, stale=options.stale), options.cases
        ):
            print(json.dumps(row))
