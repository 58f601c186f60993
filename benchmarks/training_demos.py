"""pinnbeds.fit beside each demo's own recipe of Adam steps, in processor time.

    python benchmarks/training_demos.py [SECONDS] [DEMO ...]

A recipe is cut off after SECONDS (20 by default), and its whole time is then extrapolated.
"""

import sys
import time

from inverse_demos import DEMOS

import pinnbeds
from pinnbeds.training.backend import seeded


def fitted(build):
    with seeded(1):
        demo = build()
    started = time.process_time()
    result = pinnbeds.fit(demo.model, demo.variables)
    return demo.error(), time.process_time() - started, result.converged


def by_recipe(build, seconds):
    with seeded(1):
        demo = build()
    model, started = demo.model, time.process_time()
    model.compile("adam", lr=1e-3, external_trainable_variables=[*demo.variables.values()], verbose=0)
    model.train(iterations=1, verbose=0)
    traced, done = time.process_time(), 1
    while done < demo.adam_steps and time.process_time() - started < seconds:
        model.train(iterations=min(done + 19, 2000, demo.adam_steps - done), display_every=10**6, verbose=0)
        done = model.train_state.step
    whole = traced - started + (time.process_time() - traced) * demo.adam_steps / done
    return demo.error(), whole, f"{done} of {demo.adam_steps} steps"


if __name__ == "__main__":
    limit = float(sys.argv[1]) if sys.argv[1:] else 20.0
    for name in sys.argv[2:] or DEMOS:
        error, spent, trusted = fitted(DEMOS[name])
        theirs, whole, steps = by_recipe(DEMOS[name], limit)
        print(
            f"{name}: fit {error:.1e} in {spent:.1f} s (converged: {trusted}); "
            f"Adam {theirs:.1e} after {steps}, all of which take {whole:.0f} s; "
            f"error {theirs / error:.0f} times lower in {spent / whole:.2g} of the time",
            flush=True,
        )
