"""Four inverse problems from DeepXDE's demos, restated with their networks, points, starts and recipes.

Each function gives an untrained ``Demo``. The observations are simulated here, by closed forms or by SciPy.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp

from pinnbeds.training.backend import dde, tf

jacobian, hessian = dde.grad.jacobian, dde.grad.hessian


@dataclass(frozen=True)
class Demo:
    model: dde.Model
    variables: dict
    truth: dict
    adam_steps: int

    def error(self):
        """The largest relative error of a parameter."""
        return max(abs(float(self.variables[name]) / true - 1) for name, true in self.truth.items())


def flagged(_, flag):
    return flag


def readings(points, columns, noise=0.0, rng=None):
    """With Gaussian ``noise``, as a share of each column's root mean square."""
    if noise:
        columns = columns + noise * np.sqrt(np.mean(columns**2, axis=0)) * rng.normal(size=columns.shape)
    return [dde.icbc.PointSetBC(points, column[:, None], n) for n, column in enumerate(columns.T)]


def network(inputs, width, outputs):
    return dde.nn.FNN([inputs, width, width, width, outputs], "tanh", "Glorot uniform")


def lorenz(**noise):
    truth, first = {"sigma": 10.0, "rho": 15.0, "beta": 8 / 3}, [-8.0, 7.0, 27.0]
    variables = {name: dde.Variable(1.0) for name in truth}

    def rates(x, y, z, sigma, rho, beta):
        return sigma * (y - x), x * (rho - z) - y, x * y - beta * z

    def residuals(t, state):
        wanted = rates(*tf.split(state, 3, axis=1), **variables)
        return [jacobian(state, t, i=n) - rate for n, rate in enumerate(wanted)]

    times, span = np.linspace(0, 3, 25), dde.geometry.TimeDomain(0, 3)
    path = solve_ivp(lambda _, s: rates(*s, **truth), (0, 3), first, "DOP853", times, rtol=1e-11, atol=1e-11)
    conditions = [dde.icbc.IC(span, constant(value), flagged, n) for n, value in enumerate(first)]
    conditions += readings(times[:, None], path.y.T, **noise)
    data = dde.data.PDE(span, residuals, conditions, 400, 2, anchors=times[:, None])
    return Demo(dde.Model(data, network(1, 40, 3)), variables, truth, 60_000)


def constant(value):
    return lambda _: value


def diffusion(**noise):
    diffusivity = dde.Variable(2.0)

    def exact(points, xp=np):
        return xp.sin(np.pi * points[:, :1]) * xp.exp(-points[:, 1:])

    def residual(points, u):
        return (
            jacobian(u, points, j=1) - diffusivity * hessian(u, points) - (np.pi**2 - 1) * exact(points, tf)
        )

    box = dde.geometry.GeometryXTime(dde.geometry.Interval(-1, 1), dde.geometry.TimeDomain(0, 1))
    last = np.column_stack([np.linspace(-1, 1, 10), np.ones(10)])
    conditions = [
        dde.icbc.DirichletBC(box, constant(0.0), flagged),
        dde.icbc.IC(box, lambda x: exact(x), flagged),
    ]
    conditions += readings(last, exact(last), **noise)
    data = dde.data.TimePDE(box, residual, conditions, 40, 20, 10, anchors=last)
    return Demo(
        dde.Model(data, network(2, 32, 1)), {"diffusivity": diffusivity}, {"diffusivity": 1.0}, 50_000
    )


def _reacted(diffusivity, rate, x, t):
    """A + 2B -> products, by fourth-order extrapolation from two grids of the method of lines."""

    def solve(factor):
        nodes = np.linspace(0, 1, factor * (len(x) - 1) + 1)

        def change(_, state):
            a, b = both = state.reshape(-1, 2).T
            inner = diffusivity * np.diff(both, 2) / nodes[1] ** 2 - [[rate], [2 * rate]] * (a * b**2)[1:-1]
            return np.pad(inner, ((0, 0), (1, 1))).T.ravel()

        start = np.repeat(np.exp(-20 * nodes), 2)
        found = solve_ivp(change, (0, t[-1]), start, "LSODA", t, rtol=1e-10, atol=1e-12, lband=2, uband=2)
        return found.y.reshape(-1, 2, len(t))[::factor].transpose(0, 2, 1).reshape(-1, 2)

    return (4 * solve(8) - solve(4)) / 3


def reaction(**noise):
    variables = {"diffusivity": dde.Variable(1.0), "rate": dde.Variable(0.05)}

    def residuals(points, c):
        consumed = variables["rate"] * c[:, :1] * c[:, 1:] ** 2
        spread = [1e-3 * variables["diffusivity"] * hessian(c, points, component=n) for n in (0, 1)]
        return [jacobian(c, points, i=n, j=1) - spread[n] + (n + 1) * consumed for n in (0, 1)]

    box = dde.geometry.GeometryXTime(dde.geometry.Interval(0, 1), dde.geometry.TimeDomain(0, 10))
    x, t = np.linspace(0, 1, 200), np.linspace(0, 10, 201)
    grid = np.stack(np.meshgrid(x, t, indexing="ij"), axis=-1).reshape(-1, 2)
    conditions = [dde.icbc.DirichletBC(box, lambda p: 1 - p[:, :1], flagged, n) for n in (0, 1)]
    conditions += [dde.icbc.IC(box, lambda p: np.exp(-20 * p[:, :1]), flagged, n) for n in (0, 1)]
    conditions += readings(grid, _reacted(2e-3, 0.1, x, t), **noise)
    data = dde.data.TimePDE(box, residuals, conditions, 2000, 100, 100, anchors=grid)
    return Demo(dde.Model(data, network(2, 20, 2)), variables, {"diffusivity": 2.0, "rate": 0.1}, 80_000)


def brinkman(**noise):
    variables = {"viscosity": dde.Variable(0.1), "permeability": dde.Variable(0.1)}

    def residual(x, u):
        return 1e-3 * u / variables["permeability"] - variables["viscosity"] / 0.4 * hessian(u, x) - 1

    x = np.arange(1, 6)[:, None] / 6
    seen = readings(x, 1 - np.cosh(20 * (x - 0.5)) / np.cosh(10), **noise)
    data = dde.data.PDE(dde.geometry.Interval(0, 1), residual, seen, 100, train_distribution="uniform")
    net = network(1, 20, 1)
    net.apply_output_transform(lambda x, raw: x * (1 - x) * raw)
    return Demo(dde.Model(data, net), variables, dict.fromkeys(variables, 1e-3), 30_000)


DEMOS = {
    "Lorenz": lorenz,
    "diffusion": diffusion,
    "diffusion-reaction": reaction,
    "Brinkman-Forchheimer": brinkman,
}
