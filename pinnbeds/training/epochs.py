"""Adam over whole epochs of small batches, in one compiled loop.

With batches of 64 points a stock loop spends its time between Python and TensorFlow, and on one
update for each of the network's variables. Here the weights are one vector and an epoch is one call.
"""

from typing import Any

import numpy as np

from pinnbeds.training.backend import dde, tf


class EpochAdam:
    """Trains a built ``dde.Model`` on the sum of its data's losses, as Keras's Adam would."""

    def __init__(self, model: dde.Model, learning_rate: float) -> None:
        self._model = model
        self.learning_rate = learning_rate
        self._variables = model.net.trainable_variables
        weights = tf.concat([tf.reshape(variable, [-1]) for variable in self._variables], 0)
        self._state = (tf.zeros((), weights.dtype), weights, tf.zeros_like(weights), tf.zeros_like(weights))
        self._compiled_epoch = tf.function(self._epoch, jit_compile=True, autograph=False)
        self._traced_losses = tf.function(self._losses, autograph=False)

    def epoch(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        """Take one step for each batch. Both arrays are shaped (batches, batch size, columns)."""
        rate = tf.constant(self.learning_rate, self._state[1].dtype)
        self._state = self._compiled_epoch(self._state, rate, inputs, targets)

    def losses(self, inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The losses of the current weights on points shaped (points, columns)."""
        return self._traced_losses(self._state[1], inputs, targets).numpy()

    def finish(self) -> None:
        """Put the trained weights into the model's network."""
        for variable, value in zip(self._variables, self._split(self._state[1]), strict=True):
            variable.assign(value)

    def _split(self, weights: Any) -> list[Any]:
        shapes = [variable.shape for variable in self._variables]
        parts = tf.split(weights, [int(np.prod(shape)) for shape in shapes])
        return [tf.reshape(part, shape) for part, shape in zip(parts, shapes, strict=True)]

    def _losses(self, weights: Any, inputs: Any, targets: Any) -> Any:
        model = self._model
        outputs, _ = model.net.stateless_call(self._split(weights), [], inputs)
        return tf.stack(model.data.losses_train(targets, outputs, dde.losses.get("MSE"), inputs, model))

    def _epoch(
        self, state: tuple[Any, ...], learning_rate: Any, inputs: Any, targets: Any
    ) -> tuple[Any, ...]:
        def step(batch: Any, count: Any, weights: Any, mean: Any, square: Any) -> tuple[Any, ...]:
            with tf.GradientTape() as tape:
                tape.watch(weights)
                loss = tf.reduce_sum(self._losses(weights, inputs[batch], targets[batch]))
            gradient = tape.gradient(loss, weights)
            count += 1
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            rate = learning_rate * tf.sqrt(1 - 0.999**count) / (1 - 0.9**count)
            return batch + 1, count, weights - rate * mean / (tf.sqrt(square) + 1e-7), mean, square

        return tuple(tf.while_loop(lambda batch, *_: batch < inputs.shape[0], step, (0, *state))[1:])
