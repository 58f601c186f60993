"""Marching in slabs of time, on equations that are no bed's."""

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from pinnbeds.errors import UntrustedError
from pinnbeds.physics.grading import Grading
from pinnbeds.training.formulation import Group, Term, Unknown
from pinnbeds.training.levenberg_marquardt import RIGID, levenberg_marquardt
from pinnbeds.training.marching import slab
from pinnbeds.training.marching.march import NUDGE, Slabs, march
from pinnbeds.training.marching.model import MarchingModel
from pinnbeds.training.marching.pieces import edges_of, projected
from pinnbeds.training.marching.slab import Evolution
from pinnbeds.training.marching.units import Line, Space

RNG = np.random.default_rng(0)
POINTS = {"x": RNG.uniform(0, 1, 200), "y": RNG.uniform(0, 1, 200), "t": RNG.uniform(0, 1, 200)}


def evolution(forms, initial, axes="x", units=16):
    space = Space({axis: Line.spread(Grading(0, 1), units, np.random.default_rng(1)) for axis in axes})
    return Evolution(space, ("u",), forms, space.fitted(initial)[None], np.array([0.0, 1.0]), 1.0, 1e-4)


def wave(points):
    return np.cos(np.pi * points["x"]) * np.cos(2 * np.pi * points.get("y", 0.0))


def diffusion(axes="x"):
    def inside(points, fields, parameters):
        u = fields["u"]
        return {("u", ()): u.dt.value} | {("u", (a,)): parameters["k"] * u.d(a).value for a in axes}

    return evolution(lambda t: {None: inside}, wave, axes)


def decayed(k, axes="x"):
    points = {axis: POINTS[axis] for axis in (*axes, "t")}
    return points, wave(points) * np.exp(-k * np.pi**2 * (1 if axes == "x" else 5) * points["t"])


@pytest.mark.parametrize("axes", ["x", "xy"])
def test_a_wave_decays_at_its_own_rate_and_the_batch_gives_its_slope(axes):
    points, exact = decayed(0.1, axes)
    found = march(diffusion(axes), {"k": 0.1 * np.array([1, 1 + NUDGE])}).slabs.batch_at(points, "u")
    assert np.abs(found[0] - exact).max() < 1e-4
    assert np.abs((found[1] - found[0]) / NUDGE - (decayed(0.1 + 1e-7, axes)[1] - exact) / 1e-6).max() < 1e-3


def test_the_error_falls_as_the_fourth_power_of_the_slabs_length():
    points, exact = decayed(0.5)
    coarse, fine = (
        np.std(march(diffusion(), {"k": 0.5}, edges=np.linspace(0, 1, n + 1)).slabs.at(points, "u") - exact)
        for n in (4, 8)
    )
    assert 12 < coarse / fine < 20


def test_all_slabs_and_slopes_of_a_linear_equation_share_one_factorisation(monkeypatch):
    calls, factor = [], slab.hessenberg
    monkeypatch.setattr(slab, "hessenberg", lambda *a, **options: calls.append(1) or factor(*a, **options))
    march(diffusion(), {"k": 0.1 + NUDGE * np.arange(3)}, edges=np.linspace(0, 1, 101) ** 2)
    assert len(calls) == 1


def test_a_nonlinear_equation_is_followed_until_it_blows_up():
    def inside(points, fields, parameters):
        return {("u", ()): fields["u"].dt.value - parameters["a"] * fields["u"].value ** 2}

    growing = evolution(lambda t: {None: inside}, lambda points: 1 + points["x"])
    x, t = POINTS["x"], POINTS["t"]
    assert march(growing, {"a": 0.3}).slabs.at(POINTS, "u") == pytest.approx(
        1 / (1 / (1 + x) - 0.3 * t), abs=2e-4
    )
    with pytest.raises(UntrustedError, match=r"no solution at 0\.[45]"):
        march(growing, {"a": 1.0})


@pytest.mark.parametrize("change", [1e-7, 0.2])
def test_a_nearby_march_gives_the_difference_however_small(change):
    points, exact = decayed(0.1)
    base = march(diffusion(), {"k": 0.1})
    found = base.nearby(diffusion(), {"k": 0.1 * (1 + change)}).at(points, "u") - base.slabs.at(points, "u")
    assert np.abs(found - (decayed(0.1 * (1 + change))[1] - exact)).max() < 2e-3 * change


def test_stored_slabs_give_the_same_fields():
    slabs = march(diffusion("xy"), {"k": 0.1}).slabs
    assert np.array_equal(Slabs.restore(slabs.arrays()).at(POINTS, "u"), slabs.at(POINTS, "u"))


def test_the_optimiser_finds_the_unknown_and_deepxde_holds_the_answer():
    points, exact = decayed(0.07)
    term = Term.at("u", points, lambda x, t, fields, parameters: [fields["u"] - exact], group=Group("u"))
    model = MarchingModel(diffusion(), [term], [Unknown("k", 1.0)], {})
    fit = levenberg_marquardt([model], RIGID)
    assert fit.settled and fit.values["k"] == pytest.approx(0.07, rel=1e-4)
    model.marched()
    assert model.net(np.column_stack([*points.values()])).numpy()[:, 0] == pytest.approx(exact, abs=2e-4)
    assert np.abs(model.residuals().numpy()).max() < 1e-8
    model.variables["k"].assign_add(0.01)
    assert np.abs(model.residuals().numpy()).max() > 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_pieces_keep_a_noisy_historys_step_and_integral_but_not_its_noise(seed):
    rng, knots = np.random.default_rng(seed), np.arange(3001.0)
    step = rng.integers(500, 2500)
    clean = 100 * (knots > step) + 20 * np.exp(-knots / 300)
    history = PchipInterpolator(knots, clean + rng.normal(0, 0.3, len(knots)))
    edges = edges_of(history, knots, 0.02)
    pieces = projected(history, knots, edges)
    assert len(edges) < 40 and {step, step + 1} <= set(edges)
    assert pieces.integrate(0, 3000) == pytest.approx(history.integrate(0, 3000), rel=1e-10)
    assert np.std(pieces(knots) - clean) < 0.1


def test_pieces_follow_a_quick_square_wave_and_do_not_take_it_for_noise():
    knots = np.arange(401.0)
    for half_period in (2, 3, 5, 10):
        history = PchipInterpolator(knots, 300 + 50.0 * (knots // half_period % 2))
        pieces = projected(history, knots, edges_of(history, knots, 0.01))
        assert np.abs(pieces(knots + 0.3) - history(knots + 0.3))[:-1].max() < 0.02
