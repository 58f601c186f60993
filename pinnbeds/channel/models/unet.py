"""The default model's network: a residual U-Net that knows which row it is in."""

from itertools import pairwise
from typing import Any

import numpy as np

from pinnbeds.channel.models.grid import CHANNELS
from pinnbeds.training.backend import dde, tf

WIDTHS = (24, 48, 80)


class UNet(dde.nn.NN):
    """Maps ``(batch, rows, columns, channels)`` to a scaled fluctuation of T and the logarithm of its error.

    The input's last channel is a first estimate of the fluctuation, to which the layers add.
    The finest level has half the input's resolution, which quarters the cost. Turbulence is homogeneous
    along x but not across the channel, so every row has its own gains and biases.
    """

    def __init__(self, rows: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.rng = rng
        sizes = [(rows >> (level + 1), width) for level, width in enumerate(WIDTHS)]
        self.stem = self._kernel(4, CHANNELS + 1, WIDTHS[0], name="edge")
        self.descending = [self._block(*size) for size in sizes]
        self.shrink = [self._kernel(2, fine, coarse) for fine, coarse in pairwise(WIDTHS)]
        self.context = self._kernel(1, WIDTHS[-1], WIDTHS[-1], gain=0.5)
        self.grow = [self._kernel(1, coarse, 4 * fine, gain=0.5) for fine, coarse in pairwise(WIDTHS)]
        self.ascending = [self._block(*size) for size in sizes]
        self.head = self._kernel(1, WIDTHS[0], 8, gain=0.0, name="edge")
        self.offset = self._zeros(rows, 1, 2)
        self.built = True
        signature = [tf.TensorSpec((None, rows, None, CHANNELS + 1))]
        self.traced = tf.function(self.call, input_signature=signature, autograph=False)

    def _zeros(self, *shape: int) -> Any:
        return self.add_weight(shape=shape, initializer="zeros")

    def _kernel(self, size: int, inputs: int, outputs: int, gain: float = 1.0, name: str = "kernel") -> Any:
        """A matrix, because those are what the Muon optimiser orthogonalises."""
        fan_in = size * size * inputs
        kernel = self.add_weight(shape=(fan_in, outputs), initializer="zeros", name=name)
        kernel.assign(self.rng.normal(0, gain / np.sqrt(fan_in), kernel.shape))
        return kernel

    def _block(self, rows: int, width: int) -> list[Any]:
        kernels = [self._kernel(3, width, width, gain) for gain in (1.4, 0.3)]
        return [*kernels, self._zeros(rows, 1, width), self._zeros(rows, 1, width)]

    def call(self, inputs: Any, training: bool = False) -> Any:
        h, skips = _convolved(inputs, self.stem, stride=2), []
        for block, shrink in zip(self.descending, self.shrink, strict=False):
            skips.append(_residual(h, *block))
            h = _convolved(skips[-1], shrink, stride=2)
        h = _residual(h, *self.descending[-1])
        h += _convolved(tf.reduce_mean(tf.nn.relu(h), axis=2, keepdims=True), self.context)
        h = _residual(h, *self.ascending[-1])
        for block, grow, skip in reversed(list(zip(self.ascending, self.grow, skips, strict=False))):
            h = _residual(skip + tf.nn.depth_to_space(_convolved(h, grow), 2), *block)
        correction = tf.nn.depth_to_space(_convolved(h, self.head), 2) + self.offset
        return correction + inputs[..., -1:] * [1.0, 0.0]


def _convolved(h: Any, kernel: Any, stride: int = 1) -> Any:
    size = round((kernel.shape[0] / h.shape[-1]) ** 0.5)
    return tf.nn.conv2d(h, tf.reshape(kernel, (size, size, h.shape[-1], -1)), stride, "SAME")


def _residual(h: Any, first: Any, second: Any, gain: Any, bias: Any) -> Any:
    return h + _convolved(tf.nn.relu(_convolved(h, first) + bias), second) * (1 + gain)
