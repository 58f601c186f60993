"""Steady stretches of simulated logs of a bed that follows its flow with a lag."""

import numpy as np
import pytest
from scipy.signal import lfilter

from pinnbeds.bed.readings.logger.signals import Signals, UnsteadyError
from pinnbeds.bed.readings.logger.steady import find_conditions

FLOWS = [2, 4, 8, 14, 20, 31]
NOISES = [(0.0, 0.0), (0.003, 0.05), (0.01, 0.2)]


def settled(flow, jacket):
    return jacket - (jacket - 293) * np.exp(-np.linspace(1, 20, 8) / flow)


def logged(seed, noise, flows, scans, lag=0, ramp=1, swing=0.0, digit=0.0):
    """The flow, the jacket and eight thermometers. ``lag`` and ``ramp`` are in scans."""
    rng, flow = np.random.default_rng(seed), np.repeat(flows, scans).astype(float)
    flow = np.convolve(np.pad(flow, (ramp - 1, 0), "edge"), np.ones(ramp) / ramp, "valid")[:, None]
    jacket = 373 + swing * np.sin(np.arange(len(flow)) / 7)[:, None]
    T = settled(flow, jacket)
    if lag:
        T = 293 + lfilter([1 - np.exp(-1 / lag)], [1, -np.exp(-1 / lag)], T - 293, axis=0)
    T = np.hstack([jacket, T]) + noise[1] * rng.normal(size=(len(flow), 9))
    flow = flow * (1 + noise[0] * rng.normal(size=flow.shape))
    return Signals(np.hstack([flow, np.round(T / digit) * digit if digit else T]), 2, np.arange(10) > 0)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(
    "log",
    [
        {"scans": 3},
        {"scans": 20},
        {"scans": 40, "lag": 3},
        {"scans": 300, "lag": 25},
        {"scans": 400, "lag": 20, "ramp": 100},
        {"scans": 600, "lag": 30, "swing": 0.5},
        {"scans": 300, "lag": 25, "digit": 0.1},
    ],
    ids=str,
)
def test_each_flow_is_found_once_it_has_settled(log, noise):
    for seed in range(2):
        signals = logged(seed, noise, FLOWS, **log)
        found = find_conditions(signals, 10.0)
        means = np.array([signals.values[rows].mean(axis=0) for rows in found])
        assert means[:, 0] == pytest.approx(FLOWS, rel=0.02)
        error = (means[:, 2:] - settled(np.c_[FLOWS], 373.0)).mean(axis=1)
        assert np.abs(error).max() < 0.05 + noise[1]


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(
    "log",
    [
        {"flows": FLOWS, "scans": 100, "lag": 100},
        {"flows": [8], "scans": 300, "lag": 200},
        {"flows": [8], "scans": 12, "lag": 10},
        {"flows": np.linspace(2, 30, 300), "scans": 1, "lag": 50},
        {"flows": np.linspace(8, 11, 3000), "scans": 1, "lag": 100},
    ],
    ids=["too quick", "warming", "few scans", "ramp", "slow ramp"],
)
def test_a_bed_that_never_settles_is_refused(log, noise):
    with pytest.raises(UnsteadyError):
        find_conditions(logged(0, noise, **log), 10.0)


def test_a_valve_setting_that_was_only_passed_through_is_no_condition():
    signals = logged(0, NOISES[1], [2, 3, 4], [20_000, 10, 20_000], lag=2000)
    found = find_conditions(signals, 1.0)
    assert [round(signals.values[rows, 0].mean()) for rows in found] == [2, 4]


def test_a_flow_that_comes_again_is_the_same_condition():
    found = find_conditions(logged(0, NOISES[1], [2, 8, 2], 300, lag=20), 10.0)
    assert [sorted(set(rows // 300)) for rows in found] == [[0, 2], [1]]


def test_the_pulses_of_a_thermostat_are_no_conditions():
    bed = logged(0, NOISES[1], [8], 600).values[:, 1:]
    power = np.tile(np.repeat([80.0, 0.0], 15), 20)
    with pytest.raises(UnsteadyError) as refusal:
        find_conditions(Signals(np.c_[power, bed], 2, np.arange(10) > 0), 1.0)
    assert (refusal.value.column, abs(refusal.value.change)) == (0, 80)
