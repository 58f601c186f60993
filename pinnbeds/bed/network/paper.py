"""The recipe of Wang et al. (2024), section 3.1, in stock DeepXDE: the baseline for the tuned method.

The residuals are those of the paper's Table 1, in SI units and with its weights. It gives no sizes, rate or
scaling; here the network's inputs and outputs are of order one and the unknowns train as logarithms.
"""

import contextlib
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.bed import equations
from pinnbeds.bed.network.data_terms import series
from pinnbeds.bed.network.fields import state_of
from pinnbeds.bed.network.paper_network import OUTPUTS, PaperNetwork
from pinnbeds.bed.study import Study
from pinnbeds.bed.unknowns import shared_unknowns
from pinnbeds.physics import jet
from pinnbeds.progress import Progress
from pinnbeds.training.backend import dde, precision, seeded, tf
from pinnbeds.training.formulation import Unknown
from pinnbeds.training.model import differentiable

PHYSICS_WEIGHTS = [1e3, 1.0, 1.0, 1e-19]
"""Eq. 3: continuity, Darcy's two components, energy."""
DATA_WEIGHT = 1e4
"""Eq. 8."""
_LAYERS, _COLLOCATION, _RATE = [2, 32, 32, 32, 4], 2000, 1e-3


@dataclass(frozen=True)
class Recipe:
    model: Any
    variables: dict[Unknown, Any]
    inputs: np.ndarray
    outputs: np.ndarray
    observed: int
    """How many of the model's losses are of data."""

    def values(self) -> dict[str, float]:
        return {unknown.name: unknown.value(float(variable)) for unknown, variable in self.variables.items()}


def build(study: Study, seed: int, most: int | None = None) -> Recipe:
    """The model before it is compiled, with at ``most`` so many observations of a kind."""
    condition = study.conditions[0]
    bed, T = condition.bed, condition.typical_temperature
    speed, drop = bed.mass_flux / bed.fluid.density(T), condition.drop or 1.0
    inputs = np.array([[bed.width / 2, bed.length / 2]] * 2)
    outputs = np.array([[0, speed, drop / 2, T], [speed, speed, drop, condition.temperature_scale]])
    variables = {u: dde.Variable(0.0, dtype=dde.config.real(tf)) for u in shared_unknowns(study)}

    def residuals(points: Any, predicted: Any) -> list[Any]:
        columns = dict(zip(OUTPUTS, tf.split(predicted, 4, axis=1), strict=True))
        at, f = differentiable(points, bed.axes, columns)
        parameters = condition.given | {
            u.name: jet.constant(partial(u.value, v)) for u, v in variables.items()
        }
        density = bed.fluid.density(f["T"])
        flux = {"x": density * f["u"], "y": density * f["v"]}
        s = replace(state_of(bed, dict(zip(bed.axes, at, strict=True)), f, parameters), mass_flux=flux)
        # Eq. 5 states Darcy's law as a velocity.
        resistance = equations.resistance(s)
        darcy = [(f["p"].d(axis) / resistance + flux[axis]) / density for axis in bed.axes]
        every = [equations.divergence(s, flux), *darcy, equations.imbalance(equations.HEAT, s)]
        return [residual.value for residual in every]

    observed = [
        dde.icbc.PointSetBC(
            np.column_stack([s.points[axis] for axis in bed.axes]),
            (s.value - (s.offset.start if s.offset else 0.0))[:, None],
            component=OUTPUTS.index(s.kind),
        )
        for s in (whole.thinned(most or len(whole.value)) for whole in series(condition))
        if s.kind in OUTPUTS
    ]
    geometry = dde.geometry.Rectangle([0, 0], [bed.width, bed.length])
    net = dde.nn.FNN(_LAYERS, "tanh", "Glorot normal")
    net.apply_feature_transform(lambda points: (points - inputs[0]) / inputs[1])
    net.apply_output_transform(lambda _, raw: outputs[0] + outputs[1] * raw)
    model = dde.Model(dde.data.PDE(geometry, residuals, observed, num_domain=_COLLOCATION), net)
    return Recipe(model, variables, inputs, outputs, len(observed))


def compile_adam(recipe: Recipe) -> None:
    recipe.model.compile(
        "adam",
        lr=_RATE,
        loss_weights=PHYSICS_WEIGHTS + [DATA_WEIGHT] * recipe.observed,
        external_trainable_variables=list(recipe.variables.values()),
        verbose=0,
    )


def train(study: Study, seed: int, progress: Progress) -> tuple[PaperNetwork, pd.DataFrame]:
    steps, rows = study.conditions[0].settings.training.steps, []
    with precision("float32"), seeded(seed), contextlib.redirect_stdout(None):
        recipe = build(study, seed)
        compile_adam(recipe)
        state = recipe.model.train_state
        while state.step < steps:
            stretch = min(steps - state.step, max(steps // 300, 10))
            recipe.model.train(iterations=stretch, display_every=steps, verbose=0)
            physics, data = np.split(state.loss_train, [len(PHYSICS_WEIGHTS)])
            losses = {
                "physics_weight": 1 / DATA_WEIGHT,
                "loss_physics": physics.sum(),
                "loss_data": data.sum(),
            }
            rows.append({"step": state.step} | losses | recipe.values())
            progress(f"Adam step {state.step} of {steps}")
    layers = [weights.astype(float) for weights in recipe.model.net.get_weights()]
    network = PaperNetwork(layers, recipe.inputs, recipe.outputs, study.conditions[0].given | recipe.values())
    return network, pd.DataFrame(rows)
