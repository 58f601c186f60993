"""Known-answer beds, for the benchmarks and the tests."""

import copy
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.optimize
import scipy.special
import tomli_w

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.simulation import sample, simulate_bed
from pinnbeds.io.case import Case

ROOT = Path(__file__).parents[1]
BLANKET = {
    "problem": "packed-bed",
    "bed": {
        "width": "12.5 mm",
        "length": "10 mm",
        "inlet_section": "10 mm",
        "outlet_section": "10 mm",
        "porosity": 0.397,
        "heat_source": "6.85 MW/m^3",
    },
    "fluid": {"name": "helium", "pressure": "0.12 MPa"},
    "inlet": {"velocity": "0.05 m/s", "temperature": "700 K"},
    "walls": {"left": "635 K", "right": "symmetry"},
}
TUBE = {
    "problem": "packed-bed",
    "bed": {"shape": "tube", "radius": "25 mm", "length": "200 mm"},
    "fluid": {
        "density": "1.1 kg/m^3",
        "viscosity": "1.9e-5 Pa s",
        "conductivity": "0.028 W/(m K)",
        "heat_capacity": "1008 J/(kg K)",
    },
    "inlet": {"velocity": "0.6 m/s", "temperature": "293 K"},
    "walls": {"outer": {"ambient": "373 K"}},
}


def case(document, **overrides):
    """A case in memory. Double underscores in a key stand for dots."""
    settings = {key.replace("__", "."): value for key, value in overrides.items()}
    return Case(Path("case.toml"), (("case.toml", copy.deepcopy(document)),)).overridden(settings)


def quantities(values):
    return {PARAMETERS[name].key: f"{value!r} {PARAMETERS[name].unit}" for name, value in values.items()}


def solved(base, values, refinement=2.0):
    return simulate_bed(base.overridden(quantities(values)), refinement)


def write(folder, base, unknowns, table=None):
    """Write ``base`` as a case folder with these unknowns and this data."""
    folder.mkdir(parents=True, exist_ok=True)
    full = base.overridden({"unknowns": {name: {} for name in unknowns}})
    if table is not None:
        table.to_csv(folder / "samples.csv", index=False)
        full = full.overridden({"data.file": "samples.csv"})
    (folder / "case.toml").write_text(tomli_w.dumps(full.document))
    return folder


def known_answer(folder, base, truth, given=None, count=4000, noise=0.0, seed=0):
    base = base.overridden(quantities(given or {}))
    return write(folder, base, truth, sample(solved(base, truth), count, noise, seed))


def random_bed(seed):
    """A helium slab and its parameters, drawn from the ranges that the documentation states."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    width, length, wall = between(6, 30), between(6, 30), rng.uniform(450, 700)
    truth = {"permeability": between(1e-10, 1e-8), "conductivity": between(0.2, 3)}
    # A source that could raise the temperature by 50 to 500 K with no flow.
    source = between(50, 500) * 2 * truth["conductivity"] / (1e-3 * min(width, 2 * length)) ** 2 / 0.6
    return case(
        BLANKET,
        bed__width=f"{width} mm",
        bed__length=f"{length} mm",
        bed__inlet_section=f"{between(5, 20)} mm",
        bed__outlet_section=f"{between(5, 20)} mm",
        bed__heat_source=f"{source} W/m^3",
        inlet__velocity=f"{between(0.02, 0.5)} m/s",
        inlet__temperature=f"{rng.uniform(300, 900)} K",
        walls__left=f"{wall} K",
        walls__right=f"{wall + rng.uniform(-80, 80)} K" if rng.random() < 0.5 else "symmetry",
    ), truth


def bessel_tube(r, y, across, along, coefficient, terms=300):
    """``TUBE``'s temperatures as a Bessel series, with axial conduction and no gradient at the outlet."""
    radius, length, capacity, inlet, ambient = 0.025, 0.2, 1.1 * 0.6 * 1008, 293.0, 373.0
    biot, j0, j1 = coefficient * radius / across, scipy.special.j0, scipy.special.j1
    brackets = zip(
        np.r_[0, scipy.special.jn_zeros(1, terms - 1)], scipy.special.jn_zeros(0, terms), strict=True
    )
    roots = np.array([scipy.optimize.brentq(lambda a: a * j1(a) - biot * j0(a), *ends) for ends in brackets])
    spread = np.sqrt(capacity**2 + 4 * along * across * (roots / radius) ** 2)
    slow, fast = (capacity - spread) / (2 * along), (capacity + spread) / (2 * along)

    def axial(y):
        return np.exp(slow * y) - slow / fast * np.exp(slow * length + fast * (y - length))

    modes = 2 * biot / ((roots**2 + biot**2) * j0(roots)) * j0(roots * r[:, None] / radius)
    return ambient + (inlet - ambient) * np.sum(modes * axial(y[:, None]) / axial(0.0), axis=1)


def thermocouples(noise, seed, conductivity=0.9, coefficient=110.0):
    """Six radii at four heights in ``TUBE``."""
    r, y = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 0.022, 6), [0.04, 0.08, 0.13, 0.18]))
    T = bessel_tube(r, y, conductivity, conductivity, coefficient) + np.random.default_rng(seed).normal(
        0, noise, 24
    )
    return pd.DataFrame({"r (m)": r, "y (m)": y, "T (K)": T})


def correlated_noise(table, length, seed):
    """Add 4 K and 0.5 Pa of noise whose correlation is a Gaussian of standard deviation ``length``."""
    rng, noisy = np.random.default_rng(seed), table.copy()
    for column, size in (("T (K)", 4.0), ("p (Pa)", 0.5)):
        waves = table[["x (m)", "y (m)"]].to_numpy() @ rng.normal(0, 1 / length, (2, 200))
        noisy[column] += size * np.cos(waves + rng.uniform(0, 2 * np.pi, 200)).sum(axis=1) / 10
    return noisy
