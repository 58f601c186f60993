"""How often 95 % intervals from pinnbeds.fit hold the truth: a demo with 2 % noise, 40 times over.

python benchmarks/training_coverage.py [DEMO]
"""

import sys
import warnings

import numpy as np
from inverse_demos import DEMOS

import pinnbeds
from pinnbeds.training.backend import seeded

REPEATS = 40

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    name, scores = sys.argv[1] if sys.argv[1:] else "diffusion", []
    for seed in range(REPEATS):
        with seeded(seed):
            demo = DEMOS[name](noise=0.02, rng=np.random.default_rng(seed))
        result = pinnbeds.fit(demo.model, demo.variables, seed=seed)
        found = [(result.parameters[key], true) for key, true in demo.truth.items()]
        # A refused fit counts as a miss.
        scores.append(
            [(one["value"] - true) / one["std"] if result.converged else np.inf for one, true in found]
        )
        print(seed, np.round(scores[-1], 2), *result.reasons, flush=True)
    for key, column in zip(demo.truth, np.transpose(scores), strict=True):
        print(f"{name}, {key}: covered {np.sum(np.abs(column) < 1.96)} times of {REPEATS}")
