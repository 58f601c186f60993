"""Fluid laws against CoolProp's reference equations and tabulated densities."""

import numpy as np
import pytest
from bed_cases import BLANKET, case
from CoolProp.CoolProp import PropsSI

from pinnbeds.bed.case import FluidSection
from pinnbeds.bed.fluid import density_at, read_fluid
from pinnbeds.errors import InputError
from pinnbeds.physics.coolprop import LAWS

CASE = case(BLANKET)


def fluid(name, pressure, T, **typed):
    return read_fluid(CASE, FluidSection(name=name, pressure=f"{pressure} Pa", **typed), (T, T), T)


@pytest.mark.parametrize(
    ("name", "pressure", "inlet", "reach", "error"),
    [
        ("air", 101325, 290, (82, 2000), 1e-4),
        ("N2", 5e5, 300, (95, 2000), 1e-4),
        ("water", 101325, 300, (273.2, 373), 1e-4),
        ("water", 101325, 400, (373.2, 2000), 1e-4),
        ("air", 5e6, 300, (210, 2000), 1e-3),
        ("CO2", 8e6, 500, (350, 2000), 1e-3),
        ("R704", 1e5, 5, (4.4, 20), 1e-3),
        ("helium", 1e5, 300, (77, 1800), 0.07),
        ("helium", 2e6, 300, (100, 1800), 0.07),
        ("helium", 8e6, 300, (273, 1800), 0.07),
    ],
)
def test_laws_hold_as_far_as_the_phase_whatever_the_case_states(name, pressure, inlet, reach, error):
    found = fluid(name, pressure, inlet)
    assert found.limits[0] <= reach[0] and reach[1] <= found.limits[1]
    T = np.geomspace(*found.limits, 200)
    for law, key in LAWS.items():
        assert getattr(found, law)(T) == pytest.approx(PropsSI(key, "T", T, "P", pressure, name), rel=error)


def test_a_law_has_a_slope_and_is_level_past_its_limits():
    air = fluid("air", 101325, 300)
    slope = PropsSI("d(D)/d(T)|P", "T", 400, "P", 101325, "Air")
    assert air.density(np.array(400 + 1e-20j)).imag / 1e-20 == pytest.approx(slope, rel=2e-3)
    assert air.density(np.array([-50.0, 9000])) == pytest.approx(air.density(np.array(air.limits)), rel=1e-5)


def test_conditions_share_one_fit():
    assert fluid("air", 101325, 290).viscosity is fluid("Air", 101325, 640).viscosity


@pytest.mark.parametrize(
    ("name", "pressure", "T", "message"),
    [
        ("helium", 1e5, 5, "hold from 62 to 1800 K.*R704"),
        ("water", 1e5, 20, "not a single fluid phase"),
        ("nitrogn", 1e5, 300, "did you mean 'nitrogen'"),
        ("acetone", 1e5, 300, "no viscosity.*type it"),
    ],
)
def test_refusals(name, pressure, T, message):
    with pytest.raises(InputError, match=message):
        fluid(name, pressure, T)


def test_the_pseudo_critical_line_is_refused():
    with pytest.raises(InputError, match="too sharply"):
        read_fluid(CASE, FluidSection(name="CO2", pressure="75 bar"), (290, 400), 290)


def test_the_density_of_a_normal_volume():
    def normal(**section):
        return density_at(CASE, FluidSection(pressure="9 bar", **section), 273.15, 101325)

    assert normal(name="air", density="9 kg/m^3") == pytest.approx(1.293, abs=5e-4)
    assert normal(name="He") == pytest.approx(0.1785, rel=3e-3)
    with pytest.raises(InputError, match="no gas"):
        normal(name="water")
    with pytest.raises(InputError, match=r"fluid\.name"):
        normal(density="1 kg/m3", viscosity="1 cP", conductivity="1 W/mK", heat_capacity="1 J/kgK")
