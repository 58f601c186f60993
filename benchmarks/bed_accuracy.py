"""The worst error on known-answer beds over three seeds, and the coverage of the 95 % intervals.

python benchmarks/bed_accuracy.py
"""

import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
from bed_cases import (
    BLANKET,
    ROOT,
    case,
    correlated_noise,
    known_answer,
    random_bed,
    solved,
    write,
)

import pinnbeds
from pinnbeds.bed.simulation import sample

VALIDATION = {"permeability": 9.95e-10, "conductivity": 0.35}


def run(folder, scratch, seed=0):
    summary = pinnbeds.run(folder, scratch / "results", seed, report=False).summary
    return summary["converged"], summary["parameters"]


def worst(title, cases, scratch):
    runs = [(*run(folder, scratch, seed), truth) for folder, truth in cases for seed in range(3)]
    errors = {
        name: max(abs(found[name]["value"] / truth[name] - 1) for _, found, truth in runs)
        for name in VALIDATION
    }
    figures = ", ".join(f"{name} {error:.4%}" for name, error in errors.items())
    print(f"{title}: {sum(run[0] for run in runs)} of {len(runs)} verified; worst {figures}", flush=True)


def coverage(title, base, truth, table, scratch):
    runs = [run(write(scratch / "noisy", base, truth, table(seed)), scratch) for seed in range(40)]
    for name, value in truth.items():
        scores = np.array([(found[name]["value"] - value) / found[name]["std"] for _, found in runs])
        print(
            f"{title}: {name} covered {np.sum(np.abs(scores) < 1.96)} of 40; scatter over stated error "
            f"{np.sqrt(np.mean(scores**2)):.2f}; {sum(run[0] for run in runs)} verified",
            flush=True,
        )


def main(scratch):
    pores = ROOT / "tests/bed/pore_scale"
    worst("validation", [(ROOT / "cases/validation", VALIDATION)], scratch)
    worst("pore scale", [(pores, json.loads((pores / "expected.json").read_text()))], scratch)
    beds = [random_bed(1000 + draw) for draw in range(30)]
    worst(
        "30 random beds",
        [(known_answer(scratch / str(n), *bed), bed[1]) for n, bed in enumerate(beds)],
        scratch,
    )

    blanket = case(BLANKET)
    solution = solved(blanket, VALIDATION)
    clean = sample(solution, 10_000)

    def of_each_value(seed):
        noisy = clean.copy()
        noisy[["p (Pa)", "T (K)"]] *= np.random.default_rng(seed).normal(1, 0.02, (len(clean), 2))
        return noisy

    coverage(
        "2 % of the range", blanket, VALIDATION, lambda seed: sample(solution, 10_000, 0.02, seed), scratch
    )
    coverage("2 % of each value", blanket, VALIDATION, of_each_value, scratch)
    coverage(
        "correlated over 1 mm", blanket, VALIDATION, lambda seed: correlated_noise(clean, 1e-3, seed), scratch
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
