"""Scores of how like the training flow a frame is. Each takes many frames at once."""

import numpy as np

from pinnbeds.channel.models.fields import row_means
from pinnbeds.channel.models.profile import Profile

_FLOOR = 0.03
"""The least scatter of a measured vector, as a share of the bulk velocity."""
CALM = 0.1
"""Added to a scaled variance before its logarithm, since a small window may be almost still."""


def scores(frames: np.ndarray, y: np.ndarray, profile: Profile) -> dict[str, np.ndarray]:
    """Of u and v shaped ``(frames, 2, len(y), columns)``. Missing vectors are NaN."""
    u, v = frames[:, 0], frames[:, 1]
    area = np.gradient(y) * np.isfinite(u[0]).mean(axis=-1)

    def average(field: np.ndarray) -> np.ndarray:
        return np.nan_to_num(row_means(field)) @ area / area.sum()

    def placed(at: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """If the rows lay ``at``: the speed's logarithm, u' and v' in standard deviations, and the mean
        log-likelihood of a bivariate Student distribution, with v as it is and reversed."""
        mean, rms = profile.at(at)
        speed = np.maximum(average(u) / max(average(mean[0]), 1e-3 * profile.bulk_velocity), 1e-3)
        su, sv = np.hypot(rms[:2], _FLOOR * profile.bulk_velocity)
        r = np.clip(np.interp(at, profile.y, profile.stress)[:, None] / (su * sv), -0.7, 0.7)
        a, b = (u / speed[:, None, None] - mean[0]) / su, v / speed[:, None, None] / sv
        squares = (a * a + b * b + np.multiply.outer([-2, 2], r * a * b)) / (1 - r * r)
        return np.log(speed), a, b, -average(np.log(su * sv * np.sqrt(1 - r * r)) + 5 * np.log1p(squares / 8))

    (speed, a, b, stated), swapped = placed(y), placed(profile.height - y)[3]
    # Noise drops out of the product of neighbouring rows.
    variance = average(b * b[:, np.abs(np.arange(len(y)) - 1)])
    expected = profile.at(y)[1][1] ** 2
    expected = average(expected / (expected + (_FLOOR * profile.bulk_velocity) ** 2)) + 1e-9
    # The logarithms make the tails near normal.
    return {
        "speed": speed,
        "walls": stated.max(axis=0) - swapped.max(axis=0),
        "stress": stated[0] - stated[1],
        "shape": np.log(average((row_means(a) ** 2 + row_means(b) ** 2)[..., None]) + CALM),
        "intensity": np.log(np.maximum(variance / expected, 0) + CALM),
    }
