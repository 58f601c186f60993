"""Whether a store's error bars hold, over rigs with every instrument off by its stated accuracy.

    python benchmarks/store_errors.py [REPEATS]

The readings come from finite volumes. The inlet's log is as noisy as the sensors'.
"""

import sys
import tempfile
import warnings

import numpy as np
from store_cases import Store, noisy_rig

import pinnbeds

SYSTEMATIC = ("sensor offsets", "sensor positions", "inlet.mass_flux", "inlet.temperature")


def fitted(case):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pinnbeds.run(case, folder, report=False).summary


def main(repeats=40):
    summaries = [fitted(noisy_rig(seed)) for seed in range(repeats)]
    print(f"verified: {sum(summary['converged'] for summary in summaries)} of {repeats}")
    for seed, summary in enumerate(summaries):
        for reason in summary["reasons"]:
            print(f"  seed {seed}: {reason}")
    often = fitted(noisy_rig(0, interval=6.0))
    for name in summaries[0]["parameters"]:
        truth = getattr(Store(), name)
        errors, stds = np.array(
            [[s["parameters"][name][key] or np.nan for s in summaries] for key in ("value", "std")]
        )
        errors -= truth
        covered, worst = np.sum(abs(errors) < 1.96 * stds), np.nanmax(abs(errors / stds))
        scatter, stated = np.nanmean(errors**2) ** 0.5 / truth, np.nanmean(stds) / truth
        print(f"{name}: {covered} covered, worst {worst:.1f} errors; {scatter:.2%} rms, stated {stated:.2%}")
        for label, summary in (("every 60 s", summaries[0]), ("every 6 s", often)):
            entry = summary["parameters"][name]
            fixed = np.linalg.norm([entry["budget"].get(source, 0) for source in SYSTEMATIC])
            print(f"  {label}: {entry['std'] / truth:.3%}, of which from fixed errors {fixed / truth:.3%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
