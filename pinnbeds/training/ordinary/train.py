"""Train an ordinary model: at a rising physics weight, and then with the physics as a constraint."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pinnbeds.inference.assessment import RESOLUTION
from pinnbeds.training.formulation import Group, Term, Unknown
from pinnbeds.training.levenberg_marquardt import RIGID, Callback, levenberg_marquardt
from pinnbeds.training.model import new_variables
from pinnbeds.training.ordinary.dense import Dense, assign_weights, flat_weights
from pinnbeds.training.ordinary.descent import Descent
from pinnbeds.training.ordinary.parts import Part, collocation, take_apart
from pinnbeds.training.ordinary.system import Ridge
from pinnbeds.training.stopping import Unsettled
from pinnbeds.training.trainable import Linearisation

_SCHEDULES = ((1e-2, 1.0, 1e2, 1e4), (1e2, 1e4))
"""Physics weights. From a light one the network follows the readings and the unknowns follow the network,
which finds its way from afar. But between sparse readings it may then satisfy the equations with spikes
and a vanishing coefficient. If that goes wrong, a heavy start first solves the equations as they stand."""
_SHARE = 500
"""The most readings of one set that steer the weights. All of them judge the unknowns."""
_UNSOLVED = 1e-2
"""The relative error of the fields that means that the equations are not solved."""
_POOR = 0.05
"""A misfit, as a share of the readings' range, that is worth a second try."""
_LARGEST = 4e7
"""Entries of the Jacobian past which no more points are drawn."""


@dataclass(frozen=True)
class Readings:
    """One set of observations, with the equations kept satisfied."""

    name: str
    places: np.ndarray
    values: np.ndarray
    signal: float
    """The range of the field that they read."""
    block: np.ndarray
    """Shape (points, 1 + unknowns): model minus reading, then its slopes by the unknowns."""
    absorbed: float
    """How many of its degrees of freedom the fields take up where the equations leave them free."""


@dataclass(frozen=True)
class Training:
    solved: bool
    """Whether the equations are satisfied. If not, nothing else here means much."""
    reasons: list[str]
    values: dict[str, float]
    sizes: np.ndarray
    """The values, kept away from zero, for errors to be relative to."""
    readings: list[Readings]
    shift: np.ndarray
    """How far the unknowns would move if the equation were held at other points."""
    history: list[dict[str, float]]


def train(
    model: Any,
    variables: Mapping[str, Any],
    rng: np.random.Generator,
    callback: Callback,
    labels: Mapping[int, str],
    heaviest: float = RIGID,
) -> Training:
    """In place, for a model that has passed ``check``. DeepXDE's global generators draw points too."""
    ordinary = _Ordinary(model, variables, take_apart(model, variables, rng, labels), rng, callback)
    start, tries = ordinary.descent, []
    for schedule in filter(None, (tuple(w for w in each if w <= heaviest) for each in _SCHEDULES)):
        ordinary.descent = replace(start, parts=start.parts[:], scatter=start.scatter[:])
        tries.append((not ordinary.approach(schedule), ordinary.misfit(), ordinary.descent))
        if tries[-1][:2] < (False, _POOR):
            break
    unsolved, _, ordinary.descent = min(tries, key=lambda outcome: outcome[:2])
    reasons = [Unsettled.PHYSICS.value] * unsolved
    if variables and not reasons and heaviest == RIGID:
        reasons = ordinary.settle()
    descent = ordinary.descent
    readings = ordinary.constrained(descent.parts)
    fresh = ordinary.constrained([ordinary.fresh(descent.parts[0].count), *descent.parts[1:]])
    descent.assign(descent.values)
    assign_weights(model.net, descent.weights)
    values = dict(zip(variables, descent.values.tolist(), strict=True))
    shift = _best_step(fresh, descent.sizes) - _best_step(readings, descent.sizes)
    return Training(
        not unsolved,
        reasons,
        values,
        np.copysign(descent.sizes, descent.values),
        readings,
        shift,
        ordinary.history,
    )


def _scatter(one: Readings) -> float:
    return max(float(np.sqrt(np.mean(one.block[:, 0] ** 2))), RESOLUTION * one.signal)


def _best_step(readings: list[Readings], sizes: np.ndarray) -> np.ndarray:
    rows = np.vstack([np.zeros(1 + len(sizes)), *(one.block / _scatter(one) for one in readings)])
    return np.linalg.lstsq(rows[:, 1:] * sizes, -rows[:, 0], rcond=1e-5)[0] * sizes


class _Ordinary:
    """A ``Trainable`` that solves for its own weights, from those of the nearest unknowns so far."""

    def __init__(
        self, model: Any, variables: Mapping[str, Any], whole: list[Part], rng: Any, callback: Callback
    ) -> None:
        self.data, self.names, self.rng, self.callback = model.data, list(variables), rng, callback
        self.whole = whole
        dense = Dense(model.net, self.whole[0].points[0])
        dense.spread(rng)
        starts = np.array([variable.numpy().item() for variable in variables.values()])
        self.descent = Descent(
            dense,
            list(variables.values()),
            parts=[part.pieces(_SHARE)[0] for part in self.whole],
            scatter=[part.signal for part in self.whole],
            weights=flat_weights(model.net),
            values=starts,
            least=np.where(starts == 0, 1.0, 1e-3 * np.abs(starts)),
        )
        self.history: list[dict[str, float]] = []
        self.weights = np.zeros(0)
        self.groups: list[Group] = []

    def descend(self, most: int, move_unknowns: bool = True, rigid: bool = False) -> None:
        descent = self.descent
        for physics, data in descent.steps(most, move_unknowns):
            row = {"physics_weight": RIGID if rigid else descent.weight, "loss_physics": physics}
            self.history.append(
                row | {"loss_data": data} | dict(zip(self.names, descent.values, strict=True))
            )
            self.callback(self.history[-1])

    def fresh(self, count: int) -> Part:
        """The equation at random points, but for the worst fiftieth: no network follows a jump."""
        points = collocation(self.data, count, self.rng, fresh=True)
        self.descent.assign(self.descent.values)
        squares = self.whole[0].residuals.values(self.descent.weights, *points) ** 2
        order = np.argsort(np.sum(squares / (squares.mean(axis=1, keepdims=True) + 1e-300), axis=0))
        return replace(
            self.whole[0], points=tuple(array[order[: round(0.98 * len(order))]] for array in points)
        )

    def errors(self) -> tuple[float, float, float]:
        """Relative errors: of all the physics, of the equation at its points, and of it at fresh ones."""
        descent, system = self.descent, self.descent.system()
        scales = system.scales(descent.dense, descent.scatter)
        weighted, equation = system.own[:, 0] * scales.rows, descent.parts[0]
        fresh = equation.residuals.values(descent.weights, *self.fresh(4 * equation.count).points)
        factors = scales.rows[scales.owner == 0][:: equation.count]
        beyond = np.sqrt(equation.count * np.mean(fresh**2, axis=1)) * factors
        parts = weighted[~scales.observed], weighted[scales.owner == 0], beyond
        physics, trained, elsewhere = (float(np.linalg.norm(part)) for part in parts)
        return physics, trained, elsewhere

    def span(self, part: Part) -> float:
        """A few readings may all be alike, though their field is not."""
        places = self.descent.parts[0].points[0]
        if len(part.points) == 1:
            return part.signal
        field = part.residuals.values(self.descent.weights, places, np.zeros(len(places)))
        return max(part.signal, float(np.ptp(field)))

    def misfit(self) -> float:
        """The worst set of readings' root mean square, as a share of its field's range."""
        descent = self.descent
        descent.assign(descent.values)
        seen = [
            p.residuals.values(descent.weights, *p.points) / self.span(p) for p in descent.parts if p.signal
        ]
        return max((float(np.sqrt(np.mean(part**2))) for part in seen), default=0.0)

    def approach(self, schedule: tuple[float, ...]) -> bool:
        """Raise the weight until the data no longer bend the fields. Return whether the physics is solved."""
        descent = self.descent
        descent.weight = schedule[0]
        # An untrained network's derivatives say nothing of the unknowns.
        self.descend(10 if descent.weight < 1 else 30, move_unknowns=False)
        for descent.weight in schedule:
            self.descend(35 if descent.weight < 1 else 60)
            if descent.weight < 1:
                continue
            physics, trained, elsewhere = self.errors()
            if physics > _UNSOLVED and descent.weight > 1:
                break
            while trained < _UNSOLVED and elsewhere > 3 * max(trained, RESOLUTION) and self.doubled():
                self.descend(30)
                physics, trained, elsewhere = self.errors()
            readings = self.constrained(descent.parts, every=False)
            seen = [n for n, part in enumerate(descent.parts) if part.signal]
            bending = []
            for n, one in zip(seen, readings, strict=True):
                now = descent.parts[n].residuals.values(descent.weights, *descent.parts[n].points).ravel()
                descent.scatter[n] = _scatter(one)
                bending.append(np.sqrt(np.mean((one.block[:, 0] - now) ** 2)) / _scatter(one))
            if max(bending, default=0) < 0.3 and max(physics, elsewhere) < _UNSOLVED / 10:
                break
        return max(physics, elsewhere) < _UNSOLVED

    def doubled(self) -> bool:
        """Draw twice the points, since the network has learnt to pass between them."""
        descent, equation = self.descent, self.descent.parts[0]
        points = collocation(self.data, 2 * equation.count, self.rng)
        size = equation.residuals.values(descent.weights, *points).size * len(descent.weights)
        if size > _LARGEST or len(points[0]) > 10_000 or len(points[0]) <= equation.count:
            return False
        descent.parts[0] = replace(equation, points=points)
        return True

    def constrained(self, parts: list[Part], every: bool = True) -> list[Readings]:
        """The readings to first order, at a weight so heavy that they move only what is left free."""
        descent, system = self.descent, self.descent.system(parts)
        scales = system.scales(descent.dense, descent.scatter)
        weight = 1e4 * descent.weight
        factors = scales.at(weight)
        ridge = Ridge(system, factors, scales.sizes)
        solve = ridge.solver(1e-11 * weight)
        response = solve(system.own * factors[:, None]) * scales.sizes[:, None]
        found = []
        for number, (whole, share) in enumerate(zip(self.whole, parts, strict=True)):
            if whole.readings is None:
                continue
            pieces = whole.pieces(2000) if every else [share]
            rows = (piece.residuals.rows(descent.weights, *piece.points) for piece in pieces)
            block = np.vstack([own[0] + jacobian[0] @ response for own, jacobian in rows])
            places = np.vstack([piece.points[0] for piece in pieces])
            values = np.concatenate(
                [piece.points[1] if piece.points[1:] else whole.readings for piece in pieces]
            )
            # Hutchinson's estimate of the trace of the matrix that takes readings to fitted values.
            probes = np.random.default_rng(0).choice([-1.0, 1.0], (len(factors), 32))
            probes[scales.owner != number] = 0
            absorbed = -np.sum(probes * (ridge.jacobian @ solve(probes))) / 32
            found.append(
                Readings(whole.residuals.name, places, values, self.span(whole), block, float(absorbed))
            )
        return found

    def settle(self) -> list[str]:
        """The data alone now choose the unknowns, and not the residual that the network cannot remove."""
        descent = self.descent
        self.unknowns = [
            Unknown(*entry) for entry in zip(self.names, descent.values, descent.sizes, strict=True)
        ]
        self.variables, self.solved = new_variables(self.unknowns), [descent]
        fit = levenberg_marquardt([self], RIGID, tolerance=3e-4, draft=True)
        self.descent = self.nearest(np.array([fit.history[-1][name] for name in self.names]))
        return fit.reasons

    def nearest(self, values: np.ndarray) -> Descent:
        return min(self.solved, key=lambda other: np.abs((other.values - values) / other.sizes).max())

    def linearise(self, weights: np.ndarray, theta: np.ndarray, final: bool = False) -> Linearisation | None:
        values = np.array([unknown.value(t) for unknown, t in zip(self.unknowns, theta, strict=True)])
        self.descent = replace(self.nearest(values), values=values)
        if theta.any():
            self.descend(15, move_unknowns=False, rigid=True)
            self.solved.append(self.descent)
        readings = self.constrained(self.descent.parts)
        scales = np.array([1, *(unknown.scale for unknown in self.unknowns)])
        self.groups = self.groups or [Group(one.name, RESOLUTION * one.signal) for one in readings]
        terms = [
            Term.at(one.name, {"x": one.places[:, 0]}, list, group=group)
            for one, group in zip(readings, self.groups, strict=True)
        ]
        blocks = [one.block * scales for one in readings]
        return Linearisation(terms, blocks) if all(np.isfinite(block).all() for block in blocks) else None
