"""Random simulated rigs: a true bed, and the case and readings of someone whose instruments err."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import tomli_w
from scipy.special import j0, j1, y0, y1

FLUID = {"density": 1.1, "viscosity": 1.9e-5, "conductivity": 0.028, "heat_capacity": 1008.0}
FLUID_UNITS = {
    "density": "kg/m^3",
    "viscosity": "Pa s",
    "conductivity": "W/(m K)",
    "heat_capacity": "J/(kg K)",
}
DEFAULTS = {"flow": 0.02, "heat": 0.02, "temperature": 1.0, "sensor": 0.5, "position": 5e-4, "drop": 0.005}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(300)


@dataclass(frozen=True)
class Rig:
    """The first wall gives a heat flux, perhaps of zero. The second is held, or exchanges with a jacket."""

    shape: str
    span: tuple[float, float]
    length: float
    mass_flux: float
    inlet: float
    wall: float
    heat_flux: float
    parameters: dict
    fluid: str | None = None
    """With a named fluid, whose properties vary, the readings come from finite elements."""

    def document(self, plus=lambda kind: ""):
        """The case without its data. ``plus`` gives the text after a value of that kind."""
        sizes = {"slab": ["", "width"], "tube": ["", "radius"], "annulus": ["inner_radius", "outer_radius"]}
        first, second = {"slab": ("left", "right"), "tube": ("", "outer"), "annulus": ("inner", "outer")}[
            self.shape
        ]
        wall = f"{self.wall} K{plus('temperature')}"
        walls = {second: {"ambient": wall} if "wall_coefficient" in self.parameters else wall}
        if first:
            passive = "symmetry" if self.shape == "slab" else "adiabatic"
            walls[first] = f"{self.heat_flux} W/m^2{plus('heat')}" if self.heat_flux else passive
        typed = {name: f"{value} {FLUID_UNITS[name]}" for name, value in FLUID.items()}
        return {
            "problem": "packed-bed",
            "bed": {"shape": self.shape, "length": f"{self.length} m"}
            | {key: f"{x} m" for key, x in zip(sizes[self.shape], self.span, strict=True) if key},
            "fluid": {"name": self.fluid, "pressure": "5 bar", "pressure_at": "outlet"}
            if self.fluid
            else typed,
            "inlet": {
                "mass_flux": f"{self.mass_flux} kg/(m^2 s){plus('flow')}",
                "temperature": f"{self.inlet} K{plus('temperature')}",
            },
            "walls": walls,
            "parameters": {"forchheimer": f"{self.parameters['forchheimer']} 1/m"},
        }

    def read(self, x, y):
        """The temperatures at these points, and the pressure drop."""
        if self.fluid:
            from bed_cases import case, solved

            solution = solved(case(self.document()), self.parameters, 1.0)
            return solution.at({"x": x, "y": y}, "T"), solution.pressure_drop
        p, G = self.parameters, self.mass_flux
        drag = FLUID["viscosity"] / p["permeability"] + p["forchheimer"] * G
        return self._series(x, y), drag * G * self.length / FLUID["density"]

    def _modes(self, roots, x):
        """Solutions across the bed that are level at the first wall, and their slopes."""
        at, first = np.multiply.outer(x, roots), roots * self.span[0]
        if self.shape == "slab":
            return np.cos(at), -roots * np.sin(at)
        if self.shape == "tube":
            return j0(at), -roots * j1(at)
        a, b = y1(first), j1(first)
        return a * j0(at) - b * y0(at), -roots * (a * j1(at) - b * y1(at))

    def _series(self, x, y):
        """Graetz's series with axial conduction, a held inlet and no gradient at the outlet."""
        (a, b), k = self.span, self.parameters["conductivity"]
        film = k / self.parameters.get("wall_coefficient", np.inf)

        def at_wall(roots):
            value, slope = self._modes(roots, b)
            return value + film * slope

        grid = np.arange(0.01, 80 * np.pi, 0.2) / (b - a)
        crossed = np.flatnonzero(np.diff(np.sign(at_wall(grid))))
        low, high = grid[crossed], grid[crossed + 1]
        for _ in range(40):
            middle = (low + high) / 2
            same = at_wall(middle) * at_wall(low) > 0
            low, high = np.where(same, middle, low), np.where(same, high, middle)

        def far(x):
            depth = a * (np.log(b / x) + film / b) if self.shape == "annulus" else b - x + film
            return self.wall + self.heat_flux / k * depth

        nodes = a + (b - a) * (_NODES + 1) / 2
        weights, modes = _WEIGHTS * (1 if self.shape == "slab" else nodes), self._modes(low, nodes)[0]
        sizes = (weights * (self.inlet - far(nodes))) @ modes / (weights @ modes**2)
        carried = self.mass_flux * FLUID["heat_capacity"]
        spread = np.sqrt(carried**2 + 4 * (k * low) ** 2)
        slow, fast = (carried - spread) / (2 * k), (carried + spread) / (2 * k)

        def along(y):
            return np.exp(slow * y) - slow / fast * np.exp(slow * self.length + fast * (y - self.length))

        return far(x) + np.sum(sizes * self._modes(low, x)[0] * along(y[:, None]) / along(0.0), axis=1)


def random_rig(rng, fluid=None):
    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    shape, width, k = str(rng.choice(["slab", "tube", "annulus"])), between(0.02, 0.06), between(0.3, 2)
    first, length = between(0.2, 1) * width * (shape == "annulus"), between(2, 8) * width
    permeability, inlet, rise = between(1e-9, 3e-8), rng.uniform(290, 330), between(50, 150)
    parameters = {"permeability": permeability, "forchheimer": 0.55 / permeability**0.5, "conductivity": k}
    if rng.random() < 0.5:
        parameters["wall_coefficient"] = between(1, 4) * k / width
    heat_flux = between(0.3, 1) * rise * k / width * (shape != "tube" and rng.random() < 0.5)
    capacity = 5195.0 if fluid == "helium" else FLUID["heat_capacity"]
    mass_flux = k * length / width**2 / capacity / between(0.15, 0.6)
    return Rig(
        shape, (first, first + width), length, mass_flux, inlet, inlet + rise, heat_flux, parameters, fluid
    )


def random_sensors(rig, rng, count):
    """A Latin hypercube, clear of the walls and of the inlet's corner."""
    across, along = ((rng.permutation(count) + rng.random(count)) / count for _ in range(2))
    return rig.span[0] + np.diff(rig.span) * (0.05 + 0.87 * across), rig.length * (0.15 + 0.8 * along)


def smooth_noise(places, length, rng):
    """Of unit size, with a Gaussian correlation whose standard deviation is ``length``."""
    waves = places @ rng.normal(0, 1 / length, (places.shape[1], 200))
    return np.cos(waves + rng.uniform(0, 2 * np.pi, 200)).sum(axis=1) / 10


def experiment(folder, rig, rng, count, accuracies=None, flows=(1.0,), mistake=None, pattern=None):
    """Write the case of an experiment on ``rig``. Return the true unknowns, and one sensor's place.

    ``accuracies`` are drawn from and stated; without them the defaults are drawn from, and none is stated.
    ``mistake`` is "flow", "inlet", "wall", "heat", "shape" or that "sensor". ``pattern`` is the size
    in K and the length, as a share of the bed, of a further smooth misfit.
    """
    size = accuracies or DEFAULTS
    off = {name: rng.normal() for name in ("flow", "inlet", "wall", "heat")}
    offsets, culprit = rng.normal(size=count), rng.integers(count)
    if mistake == "sensor":
        offsets[culprit] = rng.choice([-10, 10])
    elif mistake in off:
        off[mistake] = rng.choice([-10, 10])
    x, y = random_sensors(rig, rng, count)
    true_x, true_y = (at + size["position"] * rng.normal(size=count) for at in (x, y))
    true_x = np.clip(np.abs(true_x), *rig.span)
    extra = size["sensor"] * offsets
    if pattern:
        places = np.column_stack([(x - rig.span[0]) / np.diff(rig.span), y / rig.length])
        extra = extra + pattern[0] * smooth_noise(places, pattern[1], rng)
    believed = replace(
        rig,
        shape={"slab": "tube", "tube": "slab"}[rig.shape] if mistake == "shape" else rig.shape,
        mass_flux=rig.mass_flux * (1 + size["flow"] * off["flow"]),
        inlet=rig.inlet + size["temperature"] * off["inlet"],
        wall=rig.wall + size["temperature"] * off["wall"],
        heat_flux=rig.heat_flux * (1 + size["heat"] * off["heat"]),
    )

    def plus(kind):
        amount = f"{size[kind]} K" if kind == "temperature" else f"{100 * size[kind]} %"
        return f" +- {amount}" if accuracies else ""

    folder.mkdir(parents=True, exist_ok=True)
    conditions = []
    for n, share in enumerate(flows):
        T, drop = replace(rig, mass_flux=share * rig.mass_flux).read(true_x, true_y)
        T = T + extra + (len(flows) > 1) * 0.2 * size["sensor"] * rng.normal(size=count)
        across = "x (m)" if believed.shape == "slab" else "r (m)"
        pd.DataFrame({across: x, "y (m)": y, "T (K)": T}).to_csv(folder / f"{n}.csv", index=False)
        data = {
            "file": f"{n}.csv",
            "pressure_drop": f"{drop * (1 + size['drop'] * rng.normal())} Pa{plus('drop')}",
        }
        inlet = replace(believed, mass_flux=share * believed.mass_flux).document(plus)["inlet"]
        conditions.append({"inlet": inlet, "data": data})
    truth = {name: value for name, value in rig.parameters.items() if name != "forchheimer"}
    document = believed.document(plus) | {"unknowns": {name: {} for name in truth}}
    document |= conditions[0] if len(flows) == 1 else {"conditions": conditions}
    if accuracies:
        stated = {"T": f"{size['sensor']} K", "position": f"{size['position']} m"}
        document.setdefault("data", {})["accuracy"] = stated
    (folder / "case.toml").write_text(tomli_w.dumps(document))
    return truth, (x[culprit], y[culprit])
