"""From the output transform's fields to the state that laws and instruments take."""

from collections.abc import Callable, Mapping
from typing import Any

from pinnbeds.bed import equations
from pinnbeds.bed.model import Bed, State
from pinnbeds.bed.network.layout import output_name
from pinnbeds.bed.observables import observable
from pinnbeds.bed.parameters import Parameters
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets


def state_of(
    bed: Bed, at: Mapping[str, Jet], outputs: Jets, parameters: Parameters, region: str = "bed"
) -> State:
    """The mass flux comes from a stream function, which satisfies continuity. Sections have plug flow."""
    fields = dict(outputs) if region == "bed" else {"T": outputs[output_name("T", region)]}
    gradients = {name: {axis: field.d(axis) for axis in bed.axes} for name, field in fields.items()}
    flux = None
    if "stream" in fields:
        metric = bed.metric(at["x"])
        flux = {"x": -fields["stream"].dy / metric, "y": fields["stream"].dx / metric}
    return State.of(bed, parameters, at, fields, gradients, flux, region)


def by_name(bed: Bed, function: Callable[[dict[str, Jet], Jets, Jets], Any]) -> Callable[..., Any]:
    """A function of named coordinates, as a formulation calls it."""
    return lambda *given: function(dict(zip(bed.axes, given, strict=False)), *given[-2:])


def read(kind: str, s: State) -> Jet:
    """An observable or the ``energy_residual``, with a value at each point."""
    if kind == "energy_residual":
        balances = equations.heat_balances(s.bed, s.parameters)
        return sum(equations.imbalance(balance, s) for balance in balances) + 0 * s.at[s.bed.axes[0]]
    return observable(kind, s) + 0 * s.at[s.bed.axes[0]]
