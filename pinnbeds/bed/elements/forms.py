"""Galerkin's weak form of declared balances.

For each node's shape function v, a steady balance div(flux) = source leaves the residual

    - integral of (flux . grad v + source v) over its regions - integral of influx v over its sides
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy.sparse

from pinnbeds.bed import laws
from pinnbeds.bed.elements.mesh import Mesh, Patch
from pinnbeds.bed.equations import Balance, Held, Influx, Side
from pinnbeds.bed.model import Bed, State, Vector
from pinnbeds.bed.parameters import Parameters

Nodal = Mapping[str, Any]
"""Each field's values at the nodes. The ``drop`` is one number."""
_Integrand = Callable[[State], dict[str, Any]]
"""What multiplies v, under "", and its slope along each axis."""


def state_on(
    patch: Patch,
    bed: Bed,
    parameters: Parameters,
    nodal: Nodal,
    region: str = "bed",
    flux: Vector | None = None,
) -> State:
    spread = [name for name in nodal if np.ndim(nodal[name]) and (region == "bed" or name == "T")]
    fields = dict(nodal) | {name: patch.values(nodal[name]) for name in spread}
    gradients = {name: {axis: patch.values(nodal[name], axis) for axis in bed.axes} for name in spread}
    return State.of(bed, parameters, patch.at, fields, gradients, flux, region)


def _inside(balance: Balance, s: State) -> dict[str, Any]:
    return {"": balance.source(s)} | balance.flux(s)


def _across(balance: Balance, side: Side, s: State) -> dict[str, Any]:
    return {"": balance.boundary(s, side).influx(s.fields[balance.field])}


@dataclass(frozen=True)
class Forms:
    """Balances that are solved together. Their vectors hold one field's nodes after another's."""

    mesh: Mesh
    bed: Bed
    parameters: Parameters
    balances: Sequence[Balance]

    def _condition(self, number: int, region: str, side: Side, drop: float = 1.0) -> Held | Influx:
        """At the side's nodes, and the reference temperature."""
        nodes = self.mesh.nodes_on(region, side)
        at = {axis: places[nodes] for axis, places in self.mesh.nodes.items()}
        typical = State.of(self.bed, self.parameters, at, {"drop": drop}, region=region)
        return self.balances[number].boundary(typical, side)

    @cached_property
    def _boundaries(self) -> list[tuple[int, str, Side, bool]]:
        """Each side that is not insulated: its balance's number, its region, and if it is held exactly."""
        found = []
        for number, balance in enumerate(self.balances):
            for region, side in balance.sides(self.bed):
                condition = self._condition(number, region, side)
                if isinstance(condition, Held):
                    found.append((number, region, side, not condition.resistance))
                elif np.any(condition.given) or np.any(condition.coefficient):
                    found.append((number, region, side, False))
        return found

    def held(self, nodal: Nodal) -> np.ndarray:
        """The value of each node that is held or outside its balance's regions, and NaN for the others.

        Where two held sides meet, the node takes their mean, weighted by how well each conducts to it.
        """
        mesh = self.mesh
        sums, weights = np.zeros((2, len(self.balances), mesh.size))
        exactly = np.zeros_like(sums, bool)
        for number, region, side, exact in self._boundaries:
            if isinstance(condition := self._condition(number, region, side, nodal.get("drop", 0.0)), Held):
                k = laws.conductivities(State.of(self.bed, self.parameters, region=region))["x"] or 1.0
                weight = 1 / (mesh.finest / 4 / k + (condition.resistance or 0.0))
                nodes = mesh.nodes_on(region, side)
                sums[number, nodes] += weight * condition.value
                weights[number, nodes] += weight
                exactly[number, nodes] |= exact
        values = np.where(exactly, sums / np.where(exactly, weights, 1), np.nan)
        for number, balance in enumerate(self.balances):
            if len(balance.regions(self.bed)) < len(self.bed.regions):
                outside = np.ones(mesh.size, bool)
                outside[mesh.nodes_on("bed")] = False
                values[number, outside] = nodal[balance.field][outside]
        return values.ravel()

    def _integrals(self, nodal: Nodal, flux: Vector | None) -> Iterator[tuple[int, Patch, State, _Integrand]]:
        """``flux`` is the mass flux at the bed's quadrature points, if it is not plug flow."""
        for region in self.bed.regions:
            acting = [(n, b) for n, b in enumerate(self.balances) if region in b.regions(self.bed)]
            if acting:
                patch = self.mesh.quadrature(region)
                s = state_on(
                    patch, self.bed, self.parameters, nodal, region, flux if region == "bed" else None
                )
                yield from ((number, patch, s, partial(_inside, balance)) for number, balance in acting)
        for number, region, side, exact in self._boundaries:
            if not exact:
                patch = self.mesh.quadrature(region, side)
                s = state_on(patch, self.bed, self.parameters, nodal, region)
                yield number, patch, s, partial(_across, self.balances[number], side)

    def residual(self, nodal: Nodal, flux: Vector | None = None) -> np.ndarray:
        total = np.zeros((len(self.balances), self.mesh.size))
        for number, patch, s, integrand in self._integrals(nodal, flux):
            weight = patch.measure * self.bed.metric(s.at["x"])
            local = sum(
                np.einsum("gp,gpn->gn", weight * part, patch.shapes[by]) for by, part in integrand(s).items()
            )
            total[number] -= np.bincount(patch.nodes.ravel(), np.ravel(local), self.mesh.size)
        return total.ravel()

    def jacobian(self, nodal: Nodal, flux: Vector | None = None) -> scipy.sparse.csr_array:
        """Of the residual, by differences of each integrand in each field and slope at its own point."""
        size, entries = self.mesh.size, []
        for number, patch, s, integrand in self._integrals(nodal, flux):
            weight, before = patch.measure * self.bed.metric(s.at["x"]), integrand(s)
            tests = np.concatenate([patch.shapes[by] for by in before], axis=1).swapaxes(1, 2)
            for other, balance in enumerate(self.balances):
                if balance.field in s.gradients:
                    trials = 0.0
                    for by, shape in patch.shapes.items():
                        nudged, step = self._nudged(s, balance.field, by)
                        slopes = [weight * (before[k] - v) / step for k, v in integrand(nudged).items()]
                        trials = trials + np.stack(slopes, axis=1)[..., None] * shape[:, None]
                    local = tests @ np.reshape(trials, (len(tests), -1, patch.nodes.shape[1]))
                    rows, columns = np.broadcast_arrays(patch.nodes[:, :, None], patch.nodes[:, None])
                    entries.append((local, rows + number * size, columns + other * size))
        values, rows, columns = (np.concatenate(part, axis=None) for part in zip(*entries, strict=True))
        return scipy.sparse.csr_array((values, (rows, columns)), shape=(len(self.balances) * size,) * 2)

    def _nudged(self, s: State, name: str, axis: str) -> tuple[State, float]:
        step = 1e-7 * float(np.abs(s.fields[name]).max() or 1.0)
        if not axis:
            return replace(s, fields={**s.fields, name: s.fields[name] + step}), step
        slopes = s.gradients[name]
        step = 10 * step / self.bed.length + 1e-7 * float(np.abs(slopes[axis]).max())
        return replace(s, gradients={**s.gradients, name: slopes | {axis: slopes[axis] + step}}), step
