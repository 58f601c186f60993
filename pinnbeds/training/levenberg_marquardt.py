"""Levenberg-Marquardt for models that share unknowns, with the physics weight raised until they settle.

At the weight ``mu`` a step minimises

    mu |P (r + J dw + K d_theta)|^2 + |d + D dw + E d_theta|^2

where ``r`` are the physics residuals, ``d`` the observations' and ``P`` projects onto the range of ``J``.
What ``P`` removes is the residual that no weights could, the network's discretisation error. Left in, it
would choose the unknowns as ``mu`` grows, and the data would not. With ``dw`` eliminated the rest is a
small quadratic form in ``d_theta``, to which each model adds its own part.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pinnbeds.errors import UntrustedError
from pinnbeds.training.formulation import Group, Unknown
from pinnbeds.training.linearise import Evaluator, Linearisation
from pinnbeds.training.misfit import Misfit, damped_step
from pinnbeds.training.model import Model
from pinnbeds.training.penalty import PenaltyMethod

RIGID = 1e6
"""From this physics weight on, the data bend the fields by less than the network resolves."""
_REACH = 14.0
"""The furthest that a logarithmic unknown may go from its start."""


@dataclass(frozen=True)
class Fit:
    settled: bool
    unknowns: list[Unknown]
    theta: np.ndarray
    misfit: Misfit
    history: list[dict[str, float]]

    @property
    def values(self) -> dict[str, float]:
        return {u.name: float(u.value(theta)) for u, theta in zip(self.unknowns, self.theta, strict=True)}


def levenberg_marquardt(
    models: Sequence[Model],
    first_weight: float = 1e2,
    tolerance: float = 1e-3,
    callback: Callable[[dict[str, float]], None] = lambda row: None,
) -> Fit:
    """Train the models' weights and variables in place.

    They have settled when neither a step nor a heavier physics weight moves an unknown by more than
    ``tolerance`` or a twentieth of its standard error. That last step is taken too.
    """
    trainer = _Trainer(models, tolerance, callback)
    settled = PenaltyMethod(first_weight, 100.0, stages=5).run(trainer.stage)
    return trainer.finish(settled)


@dataclass(frozen=True)
class _State:
    weights: list[np.ndarray]
    theta: np.ndarray
    parts: list[Linearisation]
    misfit: Misfit

    @property
    def defect(self) -> float:
        return max(part.defect for part in self.parts)


@dataclass
class _Trainer:
    models: Sequence[Model]
    tolerance: float
    callback: Callable[[dict[str, float]], None]
    history: list[dict[str, float]] = field(default_factory=list)
    reach: float = 1.0
    exhausted: bool = False

    def __post_init__(self) -> None:
        formulations = [model.formulation for model in self.models]
        self.unknowns = list({u.name: u for f in formulations for u in f.unknowns}.values())
        self.columns = [[0, *(1 + self.unknowns.index(u) for u in f.unknowns)] for f in formulations]
        self.evaluators = [[Evaluator(f, term) for term in f.terms] for f in formulations]
        self.variables = {name: v for model in self.models for name, v in model.variables.items()}
        self.limits = np.array([[u.theta(bound) for bound in u.bounds] for u in self.unknowns]).reshape(-1, 2)
        logarithmic = np.array([u.scale is None for u in self.unknowns], bool)
        self.limits[logarithmic] = np.clip(self.limits[logarithmic], -_REACH, _REACH)
        self.strides = np.where(logarithmic, 1.0, 3.0)
        theta = np.array([self.variables[u.name].numpy() for u in self.unknowns])
        state = self._state([model.net.flat.numpy() for model in self.models], theta)
        if state is None:
            raise UntrustedError("the equations are not finite at the start: check the case's values")
        self.state = state
        self.pending = [np.zeros_like(weights) for weights in state.weights], np.zeros_like(theta)

    def _state(self, weights: list[np.ndarray], theta: np.ndarray, ceiling: float = np.inf) -> _State | None:
        """Linearise, unless a residual is not finite or the physics loss is above the ``ceiling``."""
        evaluated = [
            [(evaluator, *evaluator.evaluate(own, np.r_[1, theta][columns][1:])) for evaluator in evaluators]
            for evaluators, own, columns in zip(self.evaluators, weights, self.columns, strict=True)
        ]
        losses = [
            (e.term.group, r @ r) for model in evaluated for e, residuals, _ in model for r in residuals
        ]
        physics = sum(loss for group, loss in losses if group is None)
        if not (sum(loss for _, loss in losses) < 1e100 and physics <= ceiling):
            return None
        parts = [
            Linearisation([rows for e, found, inputs in model for rows in e.linearise(found, inputs)], own)
            for model, own in zip(evaluated, weights, strict=True)
        ]
        terms, blocks, models = [], [], []
        for number, (part, columns) in enumerate(zip(parts, self.columns, strict=True)):
            for rows, reduced in zip(part.observed, part.reduced, strict=True):
                terms.append(rows.term)
                models.append(number)
                blocks.append(np.zeros((len(reduced), 1 + len(theta))))
                blocks[-1][:, columns] = reduced
        finite = all(np.isfinite(block).all() for block in blocks)
        return _State(weights, theta, parts, Misfit(terms, blocks, models, len(theta))) if finite else None

    def _advance(
        self, state: _State, moves: list[np.ndarray], step: np.ndarray, ceiling: float
    ) -> _State | None:
        for fraction in 0.5 ** np.arange(8):
            weights = [own + fraction * move for own, move in zip(state.weights, moves, strict=True)]
            if found := self._state(weights, state.theta + fraction * step, ceiling):
                return found
        return None

    def _restored(self, state: _State | None, defect: float) -> _State | None:
        """Gauss-Newton on the physics alone, until the linearised misfit can be believed."""
        for _ in range(12):
            if state is None or state.defect < defect:
                return state
            moves = [part.response[:, 0] for part in state.parts]
            state = self._advance(
                state, moves, 0 * state.theta, sum(p.physics_loss + p.ridge_loss for p in state.parts)
            )
        return None

    def _region(self) -> tuple[np.ndarray, np.ndarray]:
        """The bounds on the next step, and its trust radius."""
        return self.limits.T - self.state.theta, self.reach * self.strides

    def _propose(
        self, weight: float, scatter: dict[Group, float]
    ) -> tuple[list[np.ndarray], np.ndarray, float]:
        """The moves of the weights, the step of the unknowns, and the promised fall in chi-squared."""
        state = self.state
        form, responses = state.misfit.form(scatter), [part.response for part in state.parts]
        if weight < RIGID:
            for n, (part, columns) in enumerate(zip(state.parts, self.columns, strict=True)):
                groups = [(rows.term.group, len(rows.own)) for rows in part.observed if rows.term.group]
                if not groups:
                    continue
                # A weight of 1 trusts the physics as much as all the observations together.
                total = sum(size * (g.signal / scatter[g]) ** 2 for g, size in groups)
                responses[n], slack = part.relaxed([scatter[g] ** -2 for g, _ in groups], weight * total)
                form[np.ix_(columns, columns)] -= slack
        step = damped_step(form, *self._region())
        full = np.r_[1, step]
        moves = [response @ full[columns] for response, columns in zip(responses, self.columns, strict=True)]
        return moves, step, float(form[0, 0] - full @ form @ full)

    def stage(self, weight: float) -> bool:
        """Train at one weight. Return whether the unknowns needed no step, or no step can help."""
        rigid = weight >= RIGID
        for steps in range(25 if rigid else 4):
            if rigid:
                if (state := self._restored(self.state, 0.03)) is None:
                    self.exhausted = True
                    return True
                self.state = state
            misfit = self.state.misfit
            scatter = misfit.consistent_scatter(*self._region()) if rigid else misfit.scatter()
            moves, step, gain = self._propose(weight, scatter)
            self._record(weight)
            self.pending = moves, step
            small = np.abs(step).max(initial=0) < (self.tolerance if rigid else 0.1) or gain < 0.05**2
            if small and (self.state.defect < 3 * self.tolerance if rigid else len(self.history) > 1):
                self.exhausted = rigid and self._stalled(scatter)
                return self.exhausted or (rigid and steps == 0)
            trial = self._advance(self.state, moves, step, np.inf)
            if rigid and not small:
                trial = self._judged(self._restored(trial, 0.03), step, scatter)
            self.state = trial or self.state
        self.exhausted = rigid
        return rigid

    def _stalled(self, scatter: dict[Group, float]) -> bool:
        """Whether the step is small only because failures have shrunk the trust region."""
        form = self.state.misfit.form(scatter)
        full = np.r_[1, damped_step(form, self._region()[0], self.strides)]
        return bool(
            np.abs(full[1:]).max(initial=0) > 3 * self.tolerance and form[0, 0] - full @ form @ full > 0.5**2
        )

    def _judged(self, trial: _State | None, step: np.ndarray, scatter: dict[Group, float]) -> _State | None:
        """Keep a step that lowers chi-squared. Otherwise shorten the next, from a better linearisation."""
        if trial and trial.misfit.form(scatter)[0, 0] <= self.state.misfit.form(scatter)[0, 0]:
            self.reach = min(2 * self.reach, 1.0)
            return trial
        if self.state.defect > self.tolerance / 10 and (
            polished := self._restored(self.state, self.tolerance / 10)
        ):
            return polished
        self.reach = float(np.abs(step / self.strides).max()) / 3
        return None

    def _record(self, weight: float) -> None:
        state = self.state
        observed = np.concatenate(
            [
                rows.own[:, 0] / rows.term.group.signal
                for part in state.parts
                for rows in part.observed
                if rows.term.group and rows.term.group.signal
            ]
            or [np.zeros(1)]
        )
        row = {
            "physics_weight": weight,
            "loss_physics": sum(part.physics_loss for part in state.parts),
            "loss_data": float(np.mean(observed**2)),
        }
        self.history.append(
            row | {u.name: u.value(t) for u, t in zip(self.unknowns, state.theta, strict=True)}
        )
        self.callback(self.history[-1])

    def finish(self, stopped: bool) -> Fit:
        settled = stopped and not self.exhausted
        moves, step = self.pending
        fraction = 1.0 if settled else 0.0
        theta = self.state.theta + fraction * step
        for model, weights, move in zip(self.models, self.state.weights, moves, strict=True):
            model.net.flat.assign(weights + fraction * move)
        for unknown, value in zip(self.unknowns, theta, strict=True):
            self.variables[unknown.name].assign(value)
        return Fit(settled, self.unknowns, theta, self.state.misfit.after(fraction * step), self.history)
