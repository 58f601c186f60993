"""A ``dde.Model`` taken apart into its equation, its conditions and its observations."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.training.backend import dde, tf
from pinnbeds.training.ordinary.dense import build, flat_weights
from pinnbeds.training.ordinary.pointwise import Function, Pointwise

MOST_WEIGHTS = 20_000
_READINGS = dde.icbc.PointSetBC, dde.icbc.PointSetOperatorBC
_PAIRS = dde.icbc.PeriodicBC, dde.icbc.Interface2DBC


@dataclass(frozen=True)
class Part:
    """Residuals at their points."""

    residuals: Pointwise
    points: tuple[np.ndarray, ...]
    """The places, and any further arrays with a row for each."""
    readings: np.ndarray | None = None
    """What was observed there. Without, the part is physics."""

    @property
    def count(self) -> int:
        return len(self.points[0])

    @property
    def signal(self) -> float:
        """The range of the readings, or 0 for physics."""
        return 0.0 if self.readings is None else float(np.ptp(self.readings) or abs(self.readings[0]) or 1)

    def pieces(self, most: int) -> list["Part"]:
        """Random shares of plain readings. Other conditions are traced with their own points built in."""
        if self.readings is None or len(self.points) == 1:
            return [self]
        order = np.random.default_rng(0).permutation(self.count)
        shares = [np.sort(order[start : start + most]) for start in range(0, self.count, most)]
        return [replace(self, points=tuple(array[share] for array in self.points)) for share in shares]


def check(model: Any, variables: Mapping[str, Any]) -> None:
    """Refuse by name whatever cannot be fitted."""
    if not isinstance(model, dde.Model):
        raise InputError(f"fit takes a dde.Model, not a {type(model).__name__}")
    if not (isinstance(variables, Mapping) and all(isinstance(name, str) for name in variables)):
        raise InputError('give the unknowns as a dictionary: {"name": variable}')
    data, net = model.data, model.net
    if (
        type(data).losses is not dde.data.PDE.losses
        or type(data).losses_train is not dde.data.PDE.losses_train
    ):
        raise InputError(f"the data is a {type(data).__name__}: only dde.data.PDE and TimePDE can be fitted")
    if not isinstance(net, dde.nn.FNN | dde.nn.PFNN):
        raise InputError(f"the network is a {type(net).__name__}: only dde.nn.FNN and PFNN can be fitted")
    refused = {
        "the data has no pde: give it one": data.pde is None,
        "dropout makes the residuals random: remove it": getattr(net, "dropout_rate", 0),
        "regularization would bias the unknowns: remove it": net.regularizer is not None,
        'forward autodiff is not supported: set it to "reverse"': dde.config.autodiff != "reverse",
        "float16 is too coarse: use float32 or float64": net.compute_dtype not in ("float32", "float64"),
        "no PointSetBC holds observations, so nothing determines the unknowns: add one": variables
        and not any(isinstance(bc, _READINGS) for bc in data.bcs),
        "loss_weights turns a term off: remove that term": model.loss_weights is not None
        and not np.all(model.loss_weights),
        "two names share one variable: give each its own": len(set(map(id, variables.values())))
        < len(variables),
    }
    for message in filter(refused.get, refused):
        raise InputError(message)
    for name, variable in variables.items():
        if not isinstance(variable, tf.Variable):
            raise InputError(f"{name}: is a {type(variable).__name__}: give the dde.Variable itself")
        if variable.shape.num_elements() != 1:
            raise InputError(
                f"{name}: has the shape {variable.shape}: give each unknown a variable of its own"
            )
    build(net, data.train_x)
    if (count := len(flat_weights(net))) > MOST_WEIGHTS:
        raise InputError(f"the network has {count} weights, and the limit is {MOST_WEIGHTS}: make it smaller")


def collocation(
    data: Any, count: int, rng: np.random.Generator, fresh: bool = False
) -> tuple[np.ndarray, ...]:
    """About ``count`` points for the equation, and its auxiliary variables there. ``fresh`` ones are random.

    A model without ``num_domain`` keeps to its own points, as its geometry may only be a box around them.
    """
    if data.num_domain:
        distribution = "pseudo" if fresh else "Hammersley"
        anchors = None if data.anchors is None else rng.permutation(data.anchors)[: count // 8]
        points = _drawn(data, num_domain=count, train_distribution=distribution, anchors=anchors)
    else:
        points = rng.permutation(data.train_x_all)[:count]
    return (points,) if data.auxiliary_var_fn is None else (points, data.auxiliary_var_fn(points))


def _drawn(data: Any, **settings: Any) -> np.ndarray:
    """The model's own points under other settings, each once and in their order."""
    data = copy.copy(data)
    vars(data).update(settings, train_x_all=None)
    points = data.train_points()
    return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


def take_apart(
    model: Any, variables: Mapping[str, Any], rng: np.random.Generator, labels: Mapping[int, str]
) -> list[Part]:
    """The equation first. A second-order method would fit a few points exactly, so more are drawn."""
    data, weights = model.data, flat_weights(model.net)
    dimensions = min(data.geom.dim, 3)

    def part(name: str, function: Function, points: tuple[np.ndarray, ...], readings: Any = None) -> Part:
        try:
            residuals = Pointwise(name, function, model.net, list(variables.values()), points)
            residuals.require_local(weights, *points)
        except tf.errors.InvalidArgumentError as error:
            raise InputError(
                f"{name}: works only on the model's own points: make it a function of x"
            ) from error
        if not np.isfinite(residuals.values(weights, *points)).all():
            raise InputError(
                f"{name}: is not finite at the start: check its values and the variables' starts"
            )
        return Part(residuals, points, readings)

    parts = [part("pde", data.pde, collocation(data, (200, 600, 1500)[dimensions - 1], rng))]
    edge = (2, 150, 500)[dimensions - 1]
    more = {
        key: max(edge, getattr(data, key)) for key in ("num_boundary", "num_initial") if getattr(data, key, 0)
    }
    pool = _drawn(
        data, **more, anchors=None if data.anchors is None else rng.permutation(data.anchors)[:2000]
    )
    for number, bc in enumerate(data.bcs):
        name = labels.get(number, f"bcs[{number}]")
        places = bc.collocation_points(data.train_x_all if isinstance(bc, dde.icbc.Interface2DBC) else pool)
        if not len(places):
            raise InputError(
                f"{name}: no point lies on this {type(bc).__name__}: raise num_boundary or num_initial"
            )
        readings: Any = _readings(name, bc) if isinstance(bc, _READINGS) else None
        if type(bc) is dde.icbc.PointSetBC:
            parts.append(part(name, _misfit(bc.component), (places, readings), readings))
            continue
        if not isinstance(bc, _PAIRS + _READINGS):
            places = rng.permutation(places)[: max(4 * edge, 200)]
        parts.append(part(name, _error(bc, places), (places,), readings))
    used = set().union(*(part.residuals.used for part in parts))
    for name in (name for number, name in enumerate(variables) if number not in used):
        raise InputError(f"{name}: appears in no equation, condition or transform of the model")
    return parts


def _readings(name: str, bc: Any) -> Any:
    values = np.asarray(bc.values, float)
    if values.size != 1 and values.shape != (len(bc.points), 1):
        raise InputError(f"{name}: its values have the shape {values.shape}: make it ({len(bc.points)}, 1)")
    return np.broadcast_to(values.ravel(), len(bc.points))


def _misfit(component: int) -> Function:
    return lambda inputs, outputs, readings: outputs[:, component] - readings


def _error(bc: Any, places: np.ndarray) -> Function:
    return lambda inputs, outputs: bc.error(places, inputs, outputs, 0, len(places))
