"""One linear estimate with the U-Net that corrects it. The default model averages one or several."""

from dataclasses import dataclass

import numpy as np

from pinnbeds.channel.models import linear
from pinnbeds.channel.models.fields import VelocityField
from pinnbeds.channel.models.grid import NetworkGrid, interpolated
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.unet import UNet


@dataclass(frozen=True, eq=False)
class Member:
    grid: NetworkGrid
    profile: Profile
    coefficients: np.ndarray
    net: UNet

    def inputs(self, velocity: VelocityField) -> np.ndarray:
        encoded = self.grid.encode(velocity, self.profile, self.grid.columns(velocity.x))
        return linear.appended(encoded[None], self.coefficients, self.grid)

    def __call__(self, velocity: VelocityField) -> np.ndarray:
        """The linear estimate of T', its correction and the uncalibrated error, on the velocity's grid."""
        x, inputs = self.grid.columns(velocity.x), self.inputs(velocity)
        first, outputs = inputs[0, ..., -1], self.net.traced(inputs).numpy()[0]
        scaled = np.array([first, outputs[..., 0] - first, np.exp(outputs[..., 1])])
        scaled = interpolated(scaled, (self.grid.y, x), (velocity.y, velocity.x))
        return scaled * self.profile.at(velocity.y)[1][3]
