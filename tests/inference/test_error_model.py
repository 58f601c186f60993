"""The error model on linear fits, against dense algebra and against counts over simulated experiments."""

import numpy as np
import pytest
import scipy.optimize
from bed_rigs import smooth_noise

from pinnbeds.inference.assessment import LEVEL, Assessment
from pinnbeds.inference.errors import Errors, Source
from pinnbeds.inference.estimate import Estimator
from pinnbeds.inference.plain import Observed, judge
from pinnbeds.inference.quantity import Quantity
from pinnbeds.inference.suspects import Suspect
from pinnbeds.inference.weak import profile_interval


class Line:
    """Sensors on a line, each read in several runs, and a supply that they all feel."""

    def __init__(self, sensors, runs=1, places=None):
        self.sensor, run = (axis.ravel() for axis in np.meshgrid(np.arange(sensors), np.arange(runs)))
        self.x, self.run = np.linspace(0, 1, places or sensors)[self.sensor % (places or sensors)], run / runs
        self.ones, self.rows = np.ones(len(run)), np.arange(len(run))
        self.slopes = 40 * np.column_stack([self.x * (1 + self.run), self.x**2])
        self.supply = np.exp(-3 * self.x)
        sources = [Source.of("supply", self.supply), Source.of("offsets", 0.5 * self.ones, self.sensor)]
        self.errors = Errors(0.3 * self.ones, sources)

    def draw(self, rng, noise=0.3):
        shared = sum(s.columns @ rng.normal(size=s.columns.shape[1]) for s in self.errors.sources)
        return shared + noise * rng.normal(size=len(shared))

    def assess(self, residual, stated=None):
        T = Quantity("T", self.rows, 100 * self.ones, self.x[:, None], self.run, self.sensor, stated, 0, True)
        return Assessment(residual, self.slopes, self.errors, [T])

    def suspects(self):
        each = [self.rows[self.sensor == n] for n in np.unique(self.sensor)]
        sensors = [Suspect(f"sensor {n}", "sensor", r, 0.5 * self.ones[r], str) for n, r in enumerate(each)]
        return [Suspect("supply", "input", self.rows, self.supply, str), *sensors]


def covered(fits):
    return np.mean([np.abs(fit.step) < 1.96 * fit.budget.std for fit in fits])


def test_estimate_and_budget_match_dense_algebra():
    line = Line(7, 3)
    parts = {s.name: (s.columns @ s.columns.T).toarray() for s in line.errors.sources}
    inverse = np.linalg.inv(0.09 * np.eye(21) + sum(parts.values()))
    covariance = np.linalg.inv(line.slopes.T @ inverse @ line.slopes)
    gain = covariance @ line.slopes.T @ inverse
    estimator = Estimator(line.slopes, line.errors)
    assert estimator.gain == pytest.approx(-gain, abs=1e-8)
    assert estimator.budget().covariance == pytest.approx(covariance, rel=1e-5)
    assert estimator.budget().of(0)["supply"] ** 2 == pytest.approx(
        (gain @ parts["supply"] @ gain.T)[0, 0], 1e-5
    )


@pytest.mark.parametrize(("sensors", "runs", "noise"), [(6, 1, 0.3), (30, 1, 0.3), (8, 5, 0.05)])
def test_sound_fits_are_covered_and_seldom_refused(sensors, runs, noise):
    line, rng = Line(sensors, runs), np.random.default_rng(sensors)
    fits = [line.assess(line.draw(rng, noise), 0.005) for _ in range(200)]
    assert 0.92 <= covered(fits) <= 0.985
    alarms = [any(f.beyond_stated()) or min(x.p for x in f.findings(line.suspects())) < LEVEL for f in fits]
    assert sum(alarms) <= 4


@pytest.mark.parametrize("length", [0.1, 0.33])
def test_correlated_misfit_in_a_field_is_covered(length):
    rng, hits = np.random.default_rng(1), []
    places = rng.random((600, 2))
    slopes = np.column_stack([places[:, 0], np.prod(places, axis=1) ** 2]) * 300
    for _ in range(40):
        residual = 3 * smooth_noise(places, length, rng) + rng.normal(size=600)
        step = np.linalg.lstsq(slopes, residual)[0]
        field = Observed("T", residual - slopes @ step, slopes, places, np.r_[0, 300])
        hits.append(np.abs(step) < 1.96 * judge([field], {"a": 1.0, "b": 1.0}).std)
    assert np.mean(hits) >= 0.9


def test_more_scans_do_not_shrink_what_offsets_set():
    def error(scans):
        sensor = np.tile(np.arange(4), scans)
        errors = Errors(np.full(len(sensor), 0.1), [Source.of("offsets", np.full(len(sensor), 0.5), sensor)])
        return Estimator(np.ones((len(sensor), 1)), errors).budget().std[0]

    assert error(10) == pytest.approx(0.25, rel=0.01) and error(10_000) == pytest.approx(0.25, rel=1e-3)


@pytest.mark.parametrize(("sensors", "runs"), [(10, 1), (150, 1), (10, 300)])
@pytest.mark.parametrize("culprit", [0, 5])
def test_a_mistake_is_named_and_sized_however_much_data_there_is(sensors, runs, culprit):
    line = Line(sensors, runs)
    suspect, residual = line.suspects()[culprit], line.draw(np.random.default_rng(0))
    residual[suspect.rows] -= 12 * suspect.effect
    fit = line.assess(residual)
    first = fit.explaining(fit.findings(line.suspects()))[0]
    assert first.suspect.name == suspect.name and abs(first.size - 12) < 3 * first.std


@pytest.mark.parametrize("sensors", [20, 99, 100, 1000])
def test_scatter_refuses_if_the_accuracy_was_stated_and_otherwise_widens(sensors):
    line = Line(sensors)
    residual = line.draw(np.random.default_rng(0), noise=3)
    assert any(line.assess(residual, 0.005).beyond_stated())
    assumed = line.assess(residual)
    assert not any(assumed.beyond_stated()) and not assumed.explaining(assumed.findings(line.suspects()))
    assert assumed.budget.std[0] > 1.5 * assumed.estimator.budget().std[0]


def test_replicates_tell_a_wrong_model_from_scatter():
    line = Line(60, places=15)
    scatter = line.draw(np.random.default_rng(0), noise=2)
    sound, wrong = line.assess(scatter), line.assess(scatter + 5 * np.sin(12 * line.x))
    assert sound.lack_of_fit(sound.quantities[0]) is None
    assert wrong.lack_of_fit(wrong.quantities[0])[1] == pytest.approx(2, rel=0.3)


@pytest.mark.parametrize(("film", "two_sided"), [(0.3, True), (0.1, False)])
def test_profile_interval_of_a_resistance_in_series(film, two_sided):
    """Readings of 1/k and 1/k + 1/h: the interval of 1/h is that of a difference."""

    def residuals(logs):
        return (np.cumsum(np.exp(-logs)) - [1, 1 + film]) / 0.08

    best, half = -np.log([1, film]), 1.96 * 0.08 * 2**0.5
    slopes = scipy.optimize.approx_fprime(best, residuals)
    free = np.full((2, 2), np.inf) * [[-1], [1]]
    low, high = profile_interval(residuals, best, 1, np.linalg.inv(slopes.T @ slopes), free)
    assert np.exp(-low) == pytest.approx(film + half, rel=0.03)
    assert np.exp(-high) == pytest.approx(film - half, rel=0.1) if two_sided else high is None


def test_the_determined_combination_is_named():
    x = np.linspace(0, 1, 20)
    noise = np.random.default_rng(0).normal(0, 0.01, 20)
    found = judge([Observed("T", noise, np.outer(x, [1 / 6, -1 / 2]), x[:, None], x)], {"q": 6.0, "k": 2.0})
    assert not found.determined.any() and "only q / k, at 3 " in found.reasons[0]
