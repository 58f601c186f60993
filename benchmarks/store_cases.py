"""Transient beds with known answers, for the benchmarks and the tests. Nothing here uses pinnbeds.

The answers are analytic, or come from finite volumes: a method of lines, third-order upwind.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.integrate
import scipy.interpolate
import scipy.special

KELVIN = 273.15


def schumann(units, time):
    """The fluid's and the solid's share of a step, so many transfer units in and solid time constants on."""
    units, time = np.maximum(units, 1e-12), np.maximum(time, 1e-12)
    return 1 - scipy.special.chndtr(2 * units, 2, 2 * time), scipy.special.chndtr(2 * time, 2, 2 * units)


def half_space(depth, spread):
    """The share of a step in its face's temperature. ``spread`` is diffusivity times time."""
    return scipy.special.erfc(depth / (2 * np.sqrt(spread)))


def cylinder(r, fourier):
    """The share of a step in the wall's temperature that is still to come, at ``r`` radii from the axis."""
    roots = scipy.special.jn_zeros(0, 300)[:, None]
    terms = scipy.special.j0(roots * r) / (roots * scipy.special.j1(roots)) * np.exp(-(roots**2) * fourier)
    return 2 * terms.sum(axis=0)


def dispersed(y, t, speed, diffusivity):
    """The share of a step that a flow has brought into a long bed, through an inlet that conserves heat."""
    width, peclet = 2 * np.sqrt(diffusivity * t), speed * y / diffusivity
    ahead, image, run = (y - speed * t) / width, (y + speed * t) / width, speed**2 * t / diffusivity
    reflected = np.sqrt(run / np.pi) - (1 + peclet + run) / 2 * scipy.special.erfcx(image)
    return scipy.special.erfc(ahead) / 2 + np.exp(-(ahead**2)) * reflected


def charge_and_cool(t):
    """The inlet of cases/store in K: it rises towards 200 degC, and after two hours falls towards 80."""
    return KELVIN + 200 - 180 * np.exp(-t / 400) - 120 * (1 - np.exp(-np.maximum(t - 7200, 0) / 300))


@dataclass(frozen=True)
class Store:
    """Rock in a tube, in SI. The defaults are those of cases/store."""

    length: float = 1.2
    radius: float = 0.15
    porosity: float = 0.4
    rock_density: float = 2600.0
    rock_capacity: Callable = lambda T: 900.0
    gas_density: Callable = lambda T: 1.09
    gas_capacity: Callable = lambda T: 1007.0
    conductivity: float = 0.6
    exchange_coefficient: float = 8000.0
    wall_coefficient: float = 1.5
    ambient: float = KELVIN + 20
    flux: Callable = lambda t: 0.3
    inlet: Callable = charge_and_cool
    breaks: tuple = (0.0, 7200.0, 14400.0)

    def solve(self, y, times, cells=200, tolerance=1e-7):
        """The gas's temperatures, shape (times, heights)."""
        dy, table = self.length / cells, np.linspace(150, 1500, 2701)
        enthalpy = scipy.integrate.cumulative_trapezoid(
            self.gas_capacity(table) + 0 * table, table, initial=0
        )

        def faces(t, gas):
            """The gas's temperature on each face between the cells, from upstream."""
            way, inlet = 1 if self.flux(t) >= 0 else -1, self.inlet(t)
            gas = gas[::way]
            padded = np.concatenate([[3 * inlet - 2.5 * gas[0] + gas[1] / 2], gas, [2 * gas[-1] - gas[-2]]])
            return np.concatenate([[inlet], (5 * gas + 2 * padded[2:] - padded[:-2]) / 6])[::way]

        def rates(t, state):
            gas, rock = state[::2], state[1::2]
            exchanged = self.exchange_coefficient * (rock - gas)
            carried = self.flux(t) * np.diff(np.interp(faces(t, gas), table, enthalpy)) / dy
            lost = 2 * self.wall_coefficient / self.radius * (gas - self.ambient)
            conducted = self.conductivity * np.diff(np.concatenate([[0], np.diff(rock), [0]])) / dy**2
            found = np.empty_like(state)
            found[::2] = (exchanged - carried - lost) / (
                self.porosity * self.gas_density(gas) * self.gas_capacity(gas)
            )
            found[1::2] = (conducted - exchanged) / (
                (1 - self.porosity) * self.rock_density * self.rock_capacity(rock)
            )
            return found

        state, rows = (
            np.full(2 * cells, self.ambient),
            [np.full(cells + 1, self.ambient)] * int(times[0] == 0),
        )
        for start, end in zip(self.breaks, self.breaks[1:], strict=False):
            wanted = times[(times > start) & (times <= end)]
            steps = np.r_[start, wanted, end]
            # Each stretch sees only its own side of a step in the histories.
            inside = lambda t, state, a=start, b=end: rates(min(max(t, a + 1e-9), b - 1e-9), state)  # noqa: E731
            states = scipy.integrate.odeint(
                inside, state, steps, tfirst=True, ml=4, mu=4, rtol=tolerance, atol=tolerance, mxstep=10**6
            )
            rows += [faces(t - 1e-9, own[::2]) for t, own in zip(wanted, states[1:], strict=False)]
            state = states[-1]
        return scipy.interpolate.CubicSpline(np.linspace(0, self.length, cells + 1), rows, axis=1)(y)

    def case(self, **sections):
        """As a case for pinnbeds, with the inlet's temperature from the log."""
        return {
            "problem": "packed-bed",
            "bed": {
                "shape": "tube",
                "radius": f"{self.radius} m",
                "length": f"{self.length} m",
                "porosity": self.porosity,
                "dimensions": 1,
            },
            "solid": {"density": f"{self.rock_density} kg/m^3", "heat_capacity": "900 J/(kg K)"},
            "fluid": {
                "density": "1.09 kg/m^3",
                "viscosity": "1.96e-5 Pa s",
                "conductivity": "0.028 W/(m K)",
                "heat_capacity": "1007 J/(kg K)",
            },
            "inlet": {"mass_flux": "0.3 kg/(m^2 s)", "temperature": {"column": "Inlet (K)"}},
            "initial": {"temperature": f"{self.ambient} K"},
            "walls": {"outer": {"ambient": f"{self.ambient} K"}},
            "parameters": {"conductivity": f"{self.conductivity} W/(m K)"},
            "unknowns": {"exchange_coefficient": {}, "wall_coefficient": {}},
        } | sections


HEIGHTS = np.linspace(0.12, 1.08, 8)


def logged(times, temperatures, heights=HEIGHTS, **histories):
    """The ``data`` section of a logger's file, with a column for each sensor and each history."""
    names = [f"TC{n + 1}" for n in range(len(heights))]
    columns = {f"{name} (K)": column for name, column in zip(names, temperatures.T, strict=True)}
    return {
        "file": pd.DataFrame({"Time (s)": times} | histories | columns),
        "sensors": pd.DataFrame({"sensor": names, "z (m)": heights}),
    }


def noisy_rig(seed, interval=60.0, noise=0.1, store=None):
    """The case of a rig whose flow, temperatures, sensors and positions are off by what it states."""
    rng, store = np.random.default_rng(seed), store or Store()
    flow, inlet, room = 1 + rng.normal(0, 0.01), rng.normal(0, 0.3), rng.normal(0, 1)
    offsets, moves = rng.normal(0, 0.3, len(HEIGHTS)), rng.normal(0, 1e-3, len(HEIGHTS))
    times = np.arange(0, store.breaks[-1] + 1, interval)
    true = replace(store, flux=lambda t: flow * store.flux(t), ambient=store.ambient + room)
    T = true.solve(HEIGHTS + moves, times) + offsets + rng.normal(0, noise, (len(times), len(HEIGHTS)))
    logs = {"Inlet (K)": store.inlet(times) + inlet + rng.normal(0, noise, len(times))}
    return store.case(
        inlet={
            "mass_flux": "0.3 kg/(m^2 s) +- 1 %",
            "temperature": {"column": "Inlet (K)", "accuracy": "0.3 K"},
        },
        data=logged(times, T, **logs) | {"accuracy": {"T": "0.3 K", "position": "1 mm"}},
    )
