"""A formulation's residuals and their derivatives from TensorFlow, in a graph or eagerly under a tape.

The hidden layers are frozen, so at the training points they and their derivatives by the coordinates are
constants. All that the weights and the variables touch is TensorFlow's. ``dde.grad`` would give the same,
but only in a graph that takes thirty times as long to trace as a whole fit takes.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from pinnbeds.physics.jet import Order
from pinnbeds.training.backend import tf
from pinnbeds.training.linearise import Evaluator, Input, eliminated
from pinnbeds.training.network import Network, block_size
from pinnbeds.training.trainable import Linearisation


class TensorInputs:
    """One term's inputs, as tensors. On a ``tape``, each has a value of its own for every point."""

    def __init__(
        self, evaluator: Evaluator, blocks: Mapping[int, Any], variables: Mapping[str, Any], tape: Any = None
    ) -> None:
        self.evaluator, self.blocks, self.variables, self.tape = evaluator, blocks, variables, tape
        self.tensors: dict[Input, Any] = {}

    def __call__(self, name: str, order: Order | None) -> Any:
        if (name, order) not in self.tensors:
            term = self.evaluator.term
            value = self._output(name, order) if order is not None else self.variables[name]
            if self.tape:
                value = value + np.zeros(term.count) if order is None else value
                # Observations stay out of the physics' gradient.
                value = tf.stop_gradient(value) if term.group else value
                self.tape.watch(value)
            self.tensors[name, order] = value
        return self.tensors[name, order]

    def _output(self, name: str, order: Order) -> Any:
        factors = list(self.evaluator.features.factors(name, order))
        if not factors:
            return tf.zeros(self.evaluator.term.count, tf.float64)
        halves = tf.concat([tf.matmul(left, self.blocks[place.start]) for place, _, left, _ in factors], 1)
        return tf.reduce_sum(halves * np.hstack([count * right for _, count, _, right in factors]), 1)


def matrices(network: Network, flat: Any) -> dict[int, Any]:
    """Each block's weights, with a row for each unit of its first layer, by their start in ``flat``."""
    blocks = [block for output in network.outputs.values() for block in output]
    sizes = list(map(block_size, blocks))
    parts = zip(accumulate([0, *sizes]), blocks, tf.split(flat, sizes) if sizes else [], strict=False)
    return {start: tf.reshape(part, (len(block[0]), -1)) for start, block, part in parts}


def last_word(
    pde: Callable[[list[TensorInputs]], list[Any]],
    evaluators: Sequence[Evaluator],
    weights: Any,
    variables: Mapping[str, Any],
) -> Linearisation | None:
    """A residual depends on its own point's inputs alone. So one pass back from half the squared residuals
    gives the physics' gradient by the weights and, divided by the residuals, every slope at every point.
    """
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(weights)
        blocks = matrices(evaluators[0].formulation.network, weights)
        terms = [TensorInputs(evaluator, blocks, variables, tape) for evaluator in evaluators]
        found = iter(pde(terms))
    residuals = [[next(found) for _ in range(evaluator.width)] for evaluator in evaluators]
    gradient = np.zeros(weights.shape)
    slopes: list[list[np.ndarray]] = [[] for _ in terms]
    for number in range(max(map(len, residuals))):
        targets = {n: own[number] for n, own in enumerate(residuals) if number < len(own)}
        seeds = [np.where(target.numpy() == 0, 1e-100, target.numpy()) for target in targets.values()]
        by_weights, by_inputs = tape.gradient(
            list(targets.values()),
            (weights, [list(terms[n].tensors.values()) for n in targets]),
            list(map(tf.constant, seeds)),
            unconnected_gradients="zero",
        )
        gradient += by_weights.numpy()
        for n, seed, parts in zip(targets, seeds, by_inputs, strict=True):
            slopes[n].append(np.reshape([part.numpy() for part in parts], (-1, len(seed))) / seed.T)
    rows, mended = [], False
    for term, own, own_slopes in zip(terms, residuals, slopes, strict=True):
        inputs = {key: tensor.numpy() for key, tensor in term.tensors.items()}
        mended |= term.evaluator.mend(own_slopes, inputs)
        rows += [
            term.evaluator.rows(r.numpy()[:, 0], s, inputs) for r, s in zip(own, own_slopes, strict=True)
        ]
    return eliminated(rows, weights.numpy(), None if mended else gradient)
