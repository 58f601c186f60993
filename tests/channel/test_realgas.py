"""Peng-Robinson, NASA-7 and Chung against other implementations and against thermodynamics."""

from dataclasses import replace

import numpy as np
import pytest
from channel.cases import PAPER, written_case
from hypothesis import given, settings
from hypothesis import strategies as st

from pinnbeds.errors import InputError
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas
from pinnbeds.physics.realgas import CARBON_DIOXIDE, NITROGEN, ideal

P2 = 2 * NITROGEN.critical_pressure
FLUIDS = {"Nitrogen": NITROGEN, "CarbonDioxide": CARBON_DIOXIDE}
quick = settings(max_examples=150, derandomize=True, deadline=None)
states = st.tuples(st.sampled_from(list(FLUIDS.values())), st.floats(0.5, 3.2), st.floats(1.01, 30)).map(
    lambda s: (s[0], s[1] * s[0].critical_temperature, s[2] * s[0].critical_pressure)
)


def state(fluid, T, P):
    return realgas.properties(fluid, realgas.density(fluid, T, P), T)


def slope(function, x):
    return (function(x * (1 + 1e-6)) - function(x * (1 - 1e-6))) / (2e-6 * x)


@pytest.mark.parametrize(
    ("T", "expected"),
    [  # From the models of RHEA (Jofre, Abdellatif and Oyarzun).
        (94.644, (839.3943, 2008.344, 1042.667, 610.7359, 1.599918e-4, 0.1500336)),
        (140.07312, (391.6830, 3869.094, 877.5786, 271.4921, 2.520630e-5, 0.03827626)),
        (189.288, (147.8155, 1534.584, 792.9703, 278.8834, 1.530357e-5, 0.02420523)),
    ],
)
def test_nitrogen_is_rheas(T, expected):
    found = state(NITROGEN, T, P2)
    assert [found[name] for name in ("rho", "cp", "cv", "c", "mu", "kappa")] == pytest.approx(
        expected, rel=1e-5
    )


@pytest.mark.parametrize("name", FLUIDS)
def test_density_and_ideal_heat_capacity_are_coolprops(name):
    coolprop = pytest.importorskip("CoolProp.CoolProp")
    peer = coolprop.AbstractState("PR", name)
    fluid = replace(
        FLUIDS[name],
        molar_mass=peer.molar_mass(),
        critical_temperature=peer.T_critical(),
        critical_pressure=peer.p_critical(),
        acentric_factor=peer.acentric_factor(),
    )
    T = fluid.critical_temperature * np.linspace(0.75, 2.5, 36)
    for P in fluid.critical_pressure * np.array([1.1, 2, 5]):
        expected = coolprop.PropsSI("D", "T", T, "P", P, f"PR::{name}")
        np.testing.assert_allclose(realgas.density(fluid, T, P), expected, rtol=1e-3)
        np.testing.assert_allclose(realgas.density(FLUIDS[name], T, P), expected, rtol=1e-3)
    T = np.linspace(220, 1000, 14)
    expected = coolprop.PropsSI("CP0MASS", "T", T, "P", 1e3, name)
    np.testing.assert_allclose(ideal.heat_capacity(fluid, T), expected, rtol=3e-3)


@quick
@given(states)
def test_density_to_temperature_and_back(point):
    fluid, T, P = point
    rho = realgas.density(fluid, T, P)
    assert realgas.temperature(fluid, rho, P) == pytest.approx(T, rel=1e-11)
    assert realgas.pressure(fluid, rho, T) == pytest.approx(P, rel=1e-10)


@quick
@given(states)
def test_thermodynamic_identities(point):
    fluid, T, P = point
    here = state(fluid, T, P)
    rho = here["rho"]

    def energy(t):
        return realgas.enthalpy(fluid, rho, t) - realgas.pressure(fluid, rho, t) / rho

    expansion = slope(lambda t: 1 / realgas.density(fluid, t, P), T)
    compression = slope(lambda p: realgas.density(fluid, T, p), P)
    assert here["cp"] == pytest.approx(slope(lambda t: state(fluid, t, P)["h"], T), rel=1e-5)
    assert here["cv"] == pytest.approx(slope(energy, T), rel=1e-5)
    assert slope(lambda p: state(fluid, T, p)["h"], P) == pytest.approx(
        1 / rho - T * expansion, abs=1e-5 / rho, rel=1e-5
    )
    assert here["c"] ** -2 == pytest.approx(compression - T * (rho * expansion) ** 2 / here["cp"], rel=1e-4)
    assert min(here["mu"], here["kappa"], here["cp"] - here["cv"]) > 0


def test_tensorflow_gives_the_same_values_and_the_true_derivatives():
    import tensorflow as tf

    T = np.array([70.0, 126.0, 140.0, 199.0, 300.0, 900.0])
    expected = state(NITROGEN, T, P2)
    for dtype, tolerance in ((tf.float64, 1e-10), (tf.float32, 2e-4)):
        variable = tf.Variable(T, dtype=dtype)
        with tf.GradientTape(persistent=True) as tape:
            found = state(NITROGEN, variable + 0, P2)
            back = realgas.temperature(NITROGEN, found["rho"], P2)
        for name, values in found.items():
            np.testing.assert_allclose(
                values, expected[name], rtol=tolerance, atol=10 * tolerance * (name == "h")
            )
        np.testing.assert_allclose(tape.gradient(found["h"], variable), expected["cp"], rtol=tolerance)
        np.testing.assert_allclose(tape.gradient(back, variable), 1, rtol=tolerance)
    viscosity = slope(lambda t: state(NITROGEN, t, P2)["mu"], T)
    np.testing.assert_allclose(tape.gradient(found["mu"], variable), viscosity, rtol=1e-3)


def test_the_regime_limits_are_near_the_papers():
    limits = realgas.regimes(NITROGEN, P2)
    assert (limits.onset, limits.end) == pytest.approx((123.33, 176.80), abs=0.5)
    cp = state(NITROGEN, limits.pseudo_boiling + np.array([-0.01, 0, 0.01]), P2)["cp"]
    assert cp.argmax() == 1
    assert [realgas.REGIMES[i] for i in limits.classify(np.array([100, 140, 180]))] == list(realgas.REGIMES)


@pytest.mark.parametrize("fluid", FLUIDS.values())
def test_pseudo_boiling_starts_at_the_critical_point_widens_and_at_last_fades(fluid):
    found = [
        realgas.regimes(fluid, r * fluid.critical_pressure) for r in (1.000001, 1.001, 1.1, 2, 4, 8, 100)
    ]
    assert found[0].onset == pytest.approx(fluid.critical_temperature, rel=1e-3)
    widths = [limits.end - limits.onset for limits in found]
    assert widths[0] > 0
    assert widths[:-1] == sorted(widths[:-1])
    assert widths[-1] == 0


def test_a_subcritical_pressure_is_refused():
    with pytest.raises(InputError, match="not supercritical"):
        realgas.density(NITROGEN, 100.0, 3e6)
    with pytest.raises(InputError, match="not supercritical"):
        realgas.regimes(CARBON_DIOXIDE, 7e6)


ARGON = {
    "name": "argon",
    "pressure": "100 bar",
    "molar_mass": "39.948 g/mol",
    "critical_temperature": "150.687 K",
    "critical_pressure": "4.863 MPa",
    "critical_volume": "74.59 cm^3/mol",
    "acentric_factor": -0.00219,
    "nasa": [2.5, 0, 0, 0, 0, -745.375, 4.366],
}


def test_a_case_can_give_another_fluid(tmp_path):
    argon = written_case(tmp_path, document=PAPER | {"fluid": ARGON}).validate(FluidInChannel).fluid.substance
    dilute = realgas.properties(argon, 1e-3, 300.0)
    assert dilute["c"] == pytest.approx(322.6, rel=1e-3)
    assert (dilute["mu"], dilute["kappa"]) == pytest.approx((22.7e-6, 0.0178), rel=0.03)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fluid.nasa": None, "fluid.molar_mass": None}, "give its molar_mass, nasa"),
        ({"fluid.critical_volume": "74.59 m^3/mol"}, "check their units"),
        ({"fluid.molar_mass": "39.948 kg/mol"}, "molar_mass"),
        ({"fluid.nasa": [0] * 7}, "heat capacity"),
    ],
)
def test_impossible_constants_are_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        written_case(tmp_path, change, PAPER | {"fluid": ARGON}).validate(FluidInChannel)
