"""Steps of the paper's TINN: the compiled epochs against DeepXDE's own loop, on the same batches.

Run: python benchmarks/tinn_training.py (20 s). The default model's time is in any run's summary.json.
"""

import time
from pathlib import Path

import numpy as np

import pinnbeds
from pinnbeds.channel.models import paper
from pinnbeds.channel.models.features import training_points
from pinnbeds.training.backend import dde, precision
from pinnbeds.training.epochs import EpochAdam

CASE = Path(__file__).parents[1] / "cases" / "channel_case1"
EPOCHS, TRAINING = 8, 500


class Batches(paper.StatePoints):
    """DeepXDE's DataSet ignores the batch size."""

    def train_next_batch(self, batch_size=None):
        return next(self.batches)


def timed(work):
    """The first call, which compiles, and the mean of later ones."""
    marks = [time.perf_counter()]
    for repeats in (1, EPOCHS):
        for _ in range(repeats):
            work()
        marks.append(time.perf_counter())
    return marks[1] - marks[0], (marks[2] - marks[1]) / EPOCHS


with precision("float32"):
    study = pinnbeds.check(CASE, {"model.kind": "tinn"}).inputs.study
    settings, rate = study.settings, study.settings.paper.learning_rate
    scaling, inputs, targets = training_points(study.training_planes, settings.channel.height)
    drawn = np.random.default_rng(0).permutation(len(inputs)).reshape(-1, settings.paper.batch)
    data = Batches(settings, scaling, inputs, targets)
    ours, stock = (dde.Model(data, paper.network(settings, scaling, np.random.default_rng(0))) for _ in "ab")
    adam = EpochAdam(ours, rate)
    stock.compile("adam", lr=rate, verbose=0)

    def compiled_epoch():
        adam.epoch(inputs[drawn], targets[drawn])
        adam.losses(inputs, targets)

    def stock_epoch():
        data.batches = ((inputs[batch], targets[batch]) for batch in [drawn[0], *drawn])
        stock.train(len(drawn), display_every=10**9, verbose=0)

    totals = []
    for name, epoch in (("compiled epochs", compiled_epoch), ("stock DeepXDE", stock_epoch)):
        first, later = timed(epoch)
        totals.append(first + (TRAINING - 1) * later)
        print(
            f"{name}: {1e6 * later / len(drawn):.0f} us a step, so {totals[-1]:.0f} s for {TRAINING} epochs"
        )
    print(f"ratio, with compilation: {totals[1] / totals[0]:.1f}")
    losses = adam.losses(inputs, targets).sum(), stock.train_state.loss_test.sum()
    print(f"loss after {EPOCHS + 1} epochs: {losses[0]:.4g} and {losses[1]:.4g}")
