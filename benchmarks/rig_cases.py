"""Exact readings of the three shipped rigs, from closed forms that share no code with pinnbeds."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import j0, j1, jn_zeros

CASES = Path(__file__).parents[1] / "cases"
TRUTH = {
    "heated_tube_log": {
        "conductivity": 0.2,
        "dispersion": 0.1,
        "wall_coefficient": 70.0,
        "wall_nusselt_factor": 0.19,
    },
    "pressure_table": {"permeability": 4.25e-9, "forchheimer": 9000.0},
    "stagnant_rod": {"conductivity": 0.8, "conductivity_slope": 5e-4},
}


def shipped(name):
    """An example as a dictionary, with data frames in place of its files."""
    case = tomllib.loads((CASES / name / "case.toml").read_text(encoding="utf-8"))
    for key in case["data"].keys() & {"file", "sensors"}:
        case["data"][key] = pd.read_csv(CASES / name / case["data"][key])
    return case


def tube_shares(kg_per_hour, r, z):
    """(T - jacket) / (inlet - jacket) for plug flow with no axial conduction: a Bessel series."""
    true, radius, pebble = TRUTH["heated_tube_log"], 0.025, 0.004
    flux = kg_per_hour / 3600 / (np.pi * radius**2)
    k = true["conductivity"] + true["dispersion"] * flux * 1007 * pebble
    reynolds = flux * pebble / 1.96e-5
    biot = (
        (true["wall_coefficient"] + true["wall_nusselt_factor"] * 0.028 / pebble * reynolds**0.75)
        * radius
        / k
    )
    brackets = zip([0, *jn_zeros(1, 29)], jn_zeros(0, 30), strict=True)
    roots = np.array([[brentq(lambda a: a * j1(a) - biot * j0(a), *ends)] for ends in brackets])
    terms = 2 * biot * j0(roots * r / radius) / ((roots**2 + biot**2) * j0(roots))
    return np.sum(terms * np.exp(-(roots**2) * k * z / (flux * 1007 * radius**2)), axis=0)


def _tube(log, sensors):
    r, z = sensors[["r (mm)", "z (mm)"]].to_numpy().T / 1000
    rows = log.iloc[:, :3].to_numpy()
    log.iloc[:, 3:] = [jacket + (inlet - jacket) * tube_shares(air, r, z) for air, inlet, jacket in rows]


def air_drops(normal_litres, permeability=4.25e-9, forchheimer=9000.0):
    """In mbar. For an isothermal ideal gas the square of the pressure falls evenly along the bed."""
    viscosity, density, normal_density, outlet = 1.8303e-5, 1.1964, 1.2931, 101325.0  # air at 22 degC
    flux = normal_litres / 60_000 * normal_density / (np.pi * 0.02**2)
    drag = viscosity * flux / permeability + forchheimer * flux**2
    return (np.sqrt(outlet**2 + 2 * 0.4 * drag * outlet / density) - outlet) / 100


def _drops(log, sensors):
    log["dP (mbar)"] = air_drops(log["Flow (NL/min)"]) + 0.3


def _rod(log, sensors):
    """Kirchhoff's transform: the integral of k dT falls with the logarithm of the radius."""
    k, slope = TRUTH["stagnant_rod"].values()
    can = log[["Can (degC)"]].to_numpy() - 500
    integral = (
        k * can + slope * can**2 / 2 + 40 / (2 * np.pi * 0.1) * np.log(50 / sensors["r (mm)"].to_numpy())
    )
    log.iloc[:, 1:] = 500 + (np.sqrt(k**2 + 2 * slope * integral) - k) / slope


def exact(name):
    """An example with readings free of noise."""
    case = shipped(name)
    fill = {"heated_tube_log": _tube, "pressure_table": _drops, "stagnant_rod": _rod}[name]
    fill(case["data"]["file"], case["data"].get("sensors"))
    return case
