"""A frame from a slightly faster or slower flow, brought to the training flow's speed."""

import numpy as np

from pinnbeds.channel.models.fields import VelocityField, row_means
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.models.reference import Reference

_EDDY = (0.2, 2.0)
"""The patch within which u' keeps its sign, across and along, in channel heights."""


def excess_speed(velocity: VelocityField, profile: Profile, reference: Reference) -> float:
    """The factor that chance cannot explain. Left in, it would read as one large eddy."""
    filled, thickness = velocity.known.mean(axis=1), np.gradient(velocity.y)
    if not filled.any():
        return 1.0
    area, across = thickness * filled, thickness[filled > 0].sum()
    along = np.ptp(velocity.x) * area.sum() / across
    eddies = max(across / profile.height / _EDDY[0], 1) * max(along / profile.height / _EDDY[1], 1)
    (mean, rms), u = profile.at(velocity.y), np.where(velocity.known, velocity.components[0], np.nan)
    found, expected, scatter = (np.nan_to_num(row_means(a)) @ area / area.sum() for a in (u, mean[0], rms[0]))
    expected = max(expected, 1e-3 * profile.bulk_velocity)
    measured = reference.chance(velocity.y, rms[0, :, 0] * area / area.sum(), along)
    excess, chance = np.log(max(found / expected, 1e-3)), 1.5 * (measured or scatter / eddies**0.5) / expected
    return float(np.exp(excess - np.clip(excess, -chance, chance)))
