"""Flows and heaters as a laboratory states them."""

import numpy as np
import pytest
from bed_cases import TUBE, case

from pinnbeds.bed.build import read_bed, require_parameters
from pinnbeds.bed.case import BedCase
from pinnbeds.errors import InputError

AREA, AIR = np.pi * 0.025**2, {"fluid": None, "inlet__velocity": None}
SLAB = {"shape": "slab", "radius": None, "width": "20 mm"}
SIDES = {"outer": None, "left": "40 W", "right": "300 K"}


def bed_of(**settings):
    named = settings.pop("named", None)
    stated = case(TUBE, **settings)
    if named:
        stated = stated.overridden({"fluid": {"name": named, "pressure": "2 bar"}})
    validated = stated.validate(BedCase)
    bed = read_bed(stated, validated)
    if "unknowns" in settings:
        require_parameters(stated, validated, bed, "", False)
    return bed


def ideal_air(pressure, T):
    return pressure * 0.0289647 / (8.314462 * T)


@pytest.mark.parametrize(
    ("inlet", "mass"),
    [
        ({"flow_rate": "3.6 kg/h"}, 1e-3),
        ({"flow_rate": "60 NL/min"}, 1e-3 * ideal_air(101325, 273.15)),
        ({"flow_rate": "60 SLPM", "standard_temperature": "25 degC"}, 1e-3 * ideal_air(101325, 298.15)),
        ({"flow_rate": "60 L/min"}, 1e-3 * ideal_air(2e5, 293)),
    ],
)
def test_flow_rate_is_spread_over_the_tube(inlet, mass):
    assert bed_of(named="air", **AIR, inlet=inlet).mass_flux * AREA == pytest.approx(mass, rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "flux"),
    [
        ({"walls__outer": "40 W"}, 40 / (2 * np.pi * 0.025 * 0.2)),
        ({"walls__outer": "400 W/m"}, 400 / (2 * np.pi * 0.025)),
        ({"bed": SLAB | {"depth": "50 mm"}, "walls": SIDES}, 40 / (0.05 * 0.2)),
    ],
)
def test_power_is_spread_over_its_wall(settings, flux):
    assert max(wall.heat_flux for wall in bed_of(**settings).walls) == pytest.approx(flux)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bed": SLAB, "walls": SIDES}, "bed.depth: missing"),
        ({"inlet": {"velocity": None, "flow_rate": "5 SLPM"}}, "standard_temperature"),
        ({"inlet__velocity": "-1 m/s"}, "greater than 0"),
        ({"inlet": None, "walls__outer": "40 W"}, "a wall must take the heat"),
        ({"bed__dimensions": 1, "walls__outer": "400 K"}, "uniform across"),
        ({"fluid": None}, "fluid: missing"),
        ({"inlet__temperature": {"time": ["0 s", "1 s"], "value": ["1 K", "2 K"]}}, r"add \[initial\]"),
        ({"unknowns": {"conductivity": {}, "wall_nusselt_factor": {}}}, "bed.pebble_diameter: missing"),
        (
            {"unknowns": {"conductivity": {}, "wall_coefficient": {}, "exchange_coefficient": {}}},
            "dispersion",
        ),
    ],
)
def test_duty_that_cannot_be_is_refused_by_its_key(settings, message):
    with pytest.raises(InputError, match=message):
        bed_of(**settings)
