"""How often the error bars of simulated rigs cover the truth, and how often a gross mistake is caught.

python benchmarks/bed_errors.py [assumed] [stated] [conditions] [correlated] [mistakes]

Each part takes a minute or two. Half of the rigs are series solutions, and half are finite elements with air.
"""

import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bed_rigs import DEFAULTS, experiment, random_rig

import pinnbeds

NAMED_BY = {
    "flow": "inlet.mass_flux",
    "inlet": "inlet.temperature",
    "wall": ("ambient", "temperature"),
    "heat": "heat_flux",
    "shape": "bed.shape",
}


@dataclass(frozen=True)
class Outcome:
    summary: dict
    truth: dict
    place: tuple

    @property
    def verified(self):
        return self.summary["converged"]

    @property
    def scores(self):
        """Each unknown's distance from the truth, in its standard errors."""
        found = self.summary["parameters"]
        return [
            abs(found[n]["value"] - true) / found[n]["std"]
            for n, true in self.truth.items()
            if found[n]["std"]
        ]

    def names(self, mistake):
        first = self.summary["reasons"][0].partition("; or")[0].partition(" rms")[2]
        if mistake == "sensor":
            return f"({self.place[0]:g}, {self.place[1]:g})" in first
        if mistake == "wall":
            return "walls." in first and "heat_flux" not in first
        return NAMED_BY[mistake] in first

    def warns_of(self, mistake):
        """Whether a note says that the data cannot check that input."""
        key = "walls." if mistake == "wall" else NAMED_BY.get(mistake, mistake)
        return any("cannot check" in note and key in note for note in self.summary["notes"])


def trial(folder, seed, stated=False, mistake=None, **options):
    rng = np.random.default_rng(seed)
    rig = random_rig(rng, "air" if seed % 2 else None)
    while (mistake == "heat" and not rig.heat_flux) or (
        mistake == "shape" and (rig.heat_flux or rig.span[0])
    ):
        rig = random_rig(rng, rig.fluid)
    accuracies = (
        {name: size * 4 ** rng.uniform(-1, 0.5) for name, size in DEFAULTS.items()} if stated else None
    )
    truth, place = experiment(
        folder, rig, rng, int(rng.integers(6, 41)), accuracies, mistake=mistake, **options
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return Outcome(pinnbeds.run(folder, folder / "results", report=False).summary, truth, place)


def coverage(title, outcomes):
    scores = np.concatenate([outcome.scores for outcome in outcomes if outcome.verified])
    refused = sum(not outcome.verified for outcome in outcomes)
    print(
        f"{title}: {np.mean(scores < 1.96):.1%} of {len(scores)} intervals cover; the worst is "
        f"{scores.max():.1f} standard errors off; {refused} of {len(outcomes)} refused",
        flush=True,
    )


def mistakes(folder, count=100):
    kinds, counts = [*NAMED_BY, "sensor"], {}
    for n in range(count):
        kind = kinds[n // 2 % len(kinds)]
        outcome = trial(folder, 4000 + n, mistake=kind)
        wrong = outcome.verified and max(outcome.scores) > 4
        tally = {
            "rigs": 1,
            "refused": not outcome.verified,
            "named first": not outcome.verified and outcome.names(kind),
            "verified and over 4 errors off": wrong,
            "of those with a note that the input is unchecked": wrong and outcome.warns_of(kind),
        }
        for key in (kind, "all"):
            counts.setdefault(key, Counter()).update({name: int(hit) for name, hit in tally.items()})
    for kind in [*kinds, "all"]:
        print(f"mistake in {kind}:", ", ".join(f"{number} {name}" for name, number in counts[kind].items()))


def main(folder, parts):
    if "assumed" in parts:
        coverage("default accuracies, not stated", [trial(folder, n) for n in range(200)])
    if "stated" in parts:
        coverage("other accuracies, stated", [trial(folder, 1000 + n, stated=True) for n in range(200)])
    if "conditions" in parts:
        flows = np.geomspace(0.5, 2, 10)
        coverage("ten flows", [trial(folder, 2000 + n, n % 4 > 1, flows=flows) for n in range(54)])
    for length in (0.1, 1 / 3) if "correlated" in parts else ():
        outcomes = [trial(folder, 3000 + n, pattern=(2.0, length)) for n in range(100)]
        coverage(f"2 K of misfit correlated over {length:.2f} of the bed", outcomes)
    if "mistakes" in parts:
        mistakes(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or ["assumed", "stated", "conditions", "correlated", "mistakes"])
