import numpy as np
import pytest

from pinnbeds.channel.isobar import Isobar
from pinnbeds.channel.mean_flow import mean_flow

RISE = np.linspace(0, 1, 9)
CONSTANT = Isobar(RISE, 300 + RISE, 1 + 0 * RISE, 1 + 0 * RISE, RISE)
"""With a half-height of 1, the friction velocity is the friction Reynolds number."""


def test_a_slow_flow_is_poiseuilles_and_only_conducts():
    flow = mean_flow(CONSTANT, 2, friction_reynolds=1)
    assert flow.bulk_velocity == pytest.approx(1 / 3, rel=2e-3)
    assert np.abs(flow.T - 300 - flow.y / 2).max() < 1e-3


@pytest.mark.parametrize("bulk_reynolds", [6e3, 2e4, 1e5])
def test_the_friction_follows_deans_correlation(bulk_reynolds):
    speed = bulk_reynolds / 2
    friction = mean_flow(CONSTANT, 2, bulk_velocity=speed).friction_reynolds
    assert friction == pytest.approx(speed * np.sqrt(0.073 / 2 * bulk_reynolds**-0.25), rel=0.1)
