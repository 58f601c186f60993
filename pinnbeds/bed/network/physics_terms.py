"""The declared balances and their soft boundary conditions, as residuals at collocation points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pinnbeds.bed import equations, laws
from pinnbeds.bed.equations import Balance, Held, Side
from pinnbeds.bed.model import State
from pinnbeds.bed.network.fields import by_name, state_of
from pinnbeds.bed.network.geometry import Collocation, Region
from pinnbeds.bed.network.layout import FLOW_SHARE, Corner, Layout, output_name
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets, Term


def physics_terms(layout: Layout) -> Iterator[Term]:
    """The term of each output's own equation has that output's name."""
    if layout.bed.hydraulic:
        yield _darcy(layout)
    for balance, region in layout.heat:
        heat = Heat(layout, balance, region)
        yield heat.interior()
        for bounded, side in balance.sides(layout.bed):
            if bounded == region and layout.held(balance, region, side) is None:
                yield heat.boundary(side)
        if region != "bed":
            yield from Heat(layout, balance, "bed").joined(region)


def _region(layout: Layout, name: str, share: float, corners: list[Corner]) -> Region:
    directions = layout.directions(name)
    gradings = {axis: layout.gradings[direction] for axis, direction in directions.items()}
    units = {axis: layout.units(direction, share) for axis, direction in directions.items()}
    return Region(gradings, units, corners, layout.corner_units)


def _darcy(layout: Layout) -> Term:
    bed = layout.bed

    def residuals(at: dict[str, Jet], outputs: Jets, parameters: Jets) -> list[Jet]:
        s = state_of(bed, at, outputs, parameters)
        resistance, scale = equations.resistance(s), bed.length / outputs["drop"]
        return [scale * (s.gradients["potential"][a] + resistance * s.mass_flux[a]) for a in bed.axes]

    if bed.uniform:
        return Term.at("potential", {"y": np.array([bed.length / 2])}, by_name(bed, residuals))
    at, area = _region(layout, "bed", FLOW_SHARE, []).interior()
    return Term.at("potential", at, by_name(bed, residuals), np.sqrt(area / area.sum()))


@dataclass(frozen=True)
class Heat:
    """One heat balance in one region.

    A residual is an unwanted source of heat. Divided by the conductance through which that would leak away,
    it is the error that it causes in the temperature, so all residuals can be added with no weight left to
    choose. A disturbance of size 1/k along each axis leaks by conduction at lambda k^2 per volume, and by
    convection at G cp k. The size is that of the region, or the distance to a nearer singular corner.
    """

    layout: Layout
    balance: Balance
    name: str

    @property
    def output(self) -> str:
        return output_name(self.balance.field, self.name)

    @cached_property
    def region(self) -> Region:
        return _region(self.layout, self.name, 1.0, self.layout.corners(self.balance, self.name))

    def _wavenumbers(self, at: dict[str, np.ndarray]) -> dict[str, Any]:
        near = sum(1 / np.hypot(at["x"] - c.x, at["y"] - c.y) for c in self.region.corners)
        return {axis: near + 1 / (g.end - g.start) for axis, g in self.region.gradings.items()}

    def _leaks(self, k: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The conductance per volume, and per area of a side that is normal to each axis."""
        layout, bed = self.layout, self.layout.bed
        typical = State.of(bed, layout.estimate, region=self.name)
        phases = [laws.conductivities(typical, b.field) for b, region in layout.heat if region == self.name]
        conductivity = {axis: sum(phase[axis] for phase in phases) for axis in k}
        conduction, capacity = sum(conductivity[axis] * k[axis] ** 2 for axis in k), bed.heat_capacity_flux()
        total = conduction + capacity * k.get("y", 0.0)
        across = {"x": total, "y": conduction}
        return total, {a: np.sqrt(conductivity[a] * across[a]) + capacity * (a == "y") for a in k}

    def _weight(self, points: Collocation, k: dict[str, Any], normal: str = "") -> np.ndarray:
        """Makes the sum of squares of a temperature its mean square over such a disturbance, as a share."""
        share = points.measure
        for axis in k:
            share = share if axis == normal else share * k[axis]
        return np.sqrt(share) / self.layout.temperature_scale

    def _term(
        self, name: str, points: Collocation, residual: Callable[..., Any], weight: Any, *regions: str
    ) -> Term:
        def residuals(at: dict[str, Jet], outputs: Jets, parameters: Jets) -> list[Jet]:
            bed = self.layout.bed
            return [residual(*(state_of(bed, at, outputs, parameters, r) for r in (self.name, *regions)))]

        return Term.at(name, points.at, by_name(self.layout.bed, residuals), weight)

    def interior(self) -> Term:
        points = self.region.interior()
        k = self._wavenumbers(points.at)
        weight = self._weight(points, k) / self._leaks(k)[0]
        # A residual confined to a thin strip upsets little heat. At full weight, long thin cells would
        # also make the equations too ill-conditioned to solve.
        for axis, grading in self.region.gradings.items():
            weight *= np.sqrt(np.minimum(3 * k[axis] / grading.nearness(points.at[axis]), 1))
        return self._term(self.output, points, lambda s: equations.imbalance(self.balance, s), weight)

    def boundary(self, side: Side) -> Term:
        def residual(s: State) -> Any:
            influx = side.inward * self.balance.flux(s)[side.axis]
            return self.balance.boundary(s, side).residual(s.fields[self.balance.field], influx)

        points, condition = self.region.edge(side), self.layout.condition(self.balance, self.name, side)
        k = self._wavenumbers(points.at)
        leak = self._leaks(k)[1][side.axis]
        stiffness = (
            1 + (condition.resistance or 0.0) * leak
            if isinstance(condition, Held)
            else leak + condition.coefficient
        )
        name = f"{self.output} at the {'last' if side.end else 'first'} {side.axis}"
        return self._term(name, points, residual, self._weight(points, k, side.axis) / stiffness)

    def joined(self, section: str) -> Iterator[Term]:
        """Temperature and heat flux are continuous across a face."""
        points, flux = self.region.edge(Side("y", 0 if section == "inlet" else -1)), self.balance.flux
        k = self._wavenumbers(points.at)
        weight, leak = self._weight(points, k, "y"), self._leaks(k)[1]["y"]
        yield self._term(
            f"temperature at the {section} face", points, lambda a, b: a.T - b.T, weight, section
        )
        yield self._term(
            f"heat flux at the {section} face",
            points,
            lambda a, b: flux(a)["y"] - flux(b)["y"],
            weight / leak,
            section,
        )
