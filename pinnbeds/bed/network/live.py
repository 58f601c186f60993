"""A fitted bed as a live ``dde.Model``, rebuilt from its results alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.bed.network import paper
from pinnbeds.bed.network.fields import by_name, read, state_of
from pinnbeds.bed.network.formulate import geometry
from pinnbeds.bed.network.paper_network import PaperNetwork
from pinnbeds.bed.network.physics_terms import physics_terms
from pinnbeds.bed.network.trained import Trained
from pinnbeds.bed.predict import Predictor
from pinnbeds.bed.transient import live as transient
from pinnbeds.bed.transient.trained import Marched
from pinnbeds.io.result import Result
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Formulation, Group, Jets, Term, Unknown
from pinnbeds.training.live import live
from pinnbeds.training.model import Model, new_variables

PHYSICS_WEIGHT = 100.0
_MOST_READINGS = 2000
"""Of one kind, which keeps a step of DeepXDE's optimisers quick."""


def to_deepxde(result: Result, **options: Any) -> Any:
    """Its inputs are ``model.axes``, its outputs ``model.fields``, and both are in SI.

    Each of ``model.variables`` is an unknown over its fitted value, so that one rate suits them all.
    """
    predictor = Predictor.restore(result, **options)
    network, table = predictor.network, result.tables["observations"]
    table = table[table["condition"].astype(str) == predictor.name].sample(frac=1, random_state=0)
    readings = {str(kind): rows[:_MOST_READINGS] for kind, rows in table.groupby("kind")}
    fitted = {name: network.parameters[name] for name in result.summary["parameters"]}
    unknowns = [Unknown(name, 0.0, value or 1.0) for name, value in fitted.items()]
    theta = {name: float(value != 0) for name, value in fitted.items()}
    if isinstance(network, Marched):
        return transient.restored(network, unknowns, theta, readings["T"])
    if isinstance(network, PaperNetwork):
        return paper.restored(predictor.bed, network, unknowns, readings)

    bed, layout = network.layout.bed, network.layout
    terms = [*physics_terms(layout), *_observed(network, readings, _drop(result, predictor.name))]
    # DeepXDE takes each residual's mean square, where the physics' weights are meant for a sum.
    terms = [t if t.group else replace(t, weight=t.weight * (PHYSICS_WEIGHT * t.count) ** 0.5) for t in terms]

    def outputs(at: dict[str, Jet], fields: Jets, parameters: Jets) -> Jets:
        s = state_of(bed, at, fields, parameters)
        return {kind: read(kind, s) for kind in predictor.kinds}

    transform = by_name(bed, layout.transform)
    formulation = Formulation(network.network, transform, terms, unknowns, geometry(bed), network.parameters)
    model = Model(formulation, new_variables(unknowns, theta), by_name(bed, outputs))
    model.weights, model.axes, model.fields = network.weights, bed.axes, predictor.kinds
    model.precondition()
    return live(model, model.variables.values())


def _drop(result: Result, condition: str) -> float:
    """The stated pressure drop, or 0."""
    drops = [result.summary["verification"]["pressure_drop"]["data"] or 0.0]
    if (table := result.tables.get("conditions")) is not None:
        drops = table["pressure_drop data (Pa)"][table["condition"].astype(str) == condition].tolist()
    return float(np.nan_to_num(drops[0] or 0.0))


def _observed(network: Trained, readings: dict[str, pd.DataFrame], drop: float) -> Iterator[Term]:
    """Each reading less the offset and gain that the fit gave its instrument."""
    bed = network.layout.bed

    def term(kind: str, points: dict[str, np.ndarray], values: np.ndarray, scale: float) -> Term:
        def residuals(at: dict[str, Jet], fields: Jets, parameters: Jets) -> list[Jet]:
            return [read(kind, state_of(bed, at, fields, parameters)) - values]

        return Term.at(
            f"readings of {kind}", bed.inside(points), by_name(bed, residuals), 1 / scale, Group(kind)
        )

    for kind, rows in readings.items():
        points = {axis: rows[axis].to_numpy() for axis in "xy"}
        values = network.at(points, kind)[kind] + (rows["data"] - rows["model"]).to_numpy()
        speed = np.abs(network.at(points, "v")["v"]).max() if kind in "uv" else 0.0
        scale = network.layout.temperature_scale if kind == "T" else speed or np.abs(values).max()
        yield term(kind, points, values, scale or 1.0)
    if drop:
        yield term(
            "pressure_drop", {"x": np.array([np.mean(bed.span)]), "y": np.zeros(1)}, np.array([drop]), drop
        )
