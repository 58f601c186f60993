"""The bed's equations and soft boundary conditions at their collocation points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.bed import equations
from pinnbeds.bed.equations import Vector
from pinnbeds.bed.model import Wall
from pinnbeds.bed.network.fields import conductivities, energy
from pinnbeds.bed.network.geometry import Points, Region
from pinnbeds.bed.network.layout import FLOW_SHARE, TEMPERATURES, Layout
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets, Residuals, Term


def physics_terms(layout: Layout) -> Iterator[Term]:
    bed = layout.bed
    heat = {name: Heat(layout, name) for name in layout.regions}
    yield _darcy(layout)
    for region in heat.values():
        yield Term(f"energy in {region.name}", *region.weighted_interior())
        for wall, x, inward in zip(bed.walls, bed.span, (1, -1), strict=True):
            if wall.temperature is None:
                yield region.wall(wall if region.name == "bed" else Wall(), x, inward)
    for section, y in (("inlet", 0.0), ("outlet", bed.length)):
        if section in heat:
            yield from heat["bed"].joined(heat[section], y)
    if "inlet" not in heat:
        yield heat["bed"].inlet()
    yield heat[layout.regions[-1]].outlet()


def _darcy(layout: Layout) -> Term:
    bed = layout.bed

    def residuals(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
        flux = equations.mass_flux(bed, x, fields["stream"])
        scale = bed.length / fields["drop"]
        return [
            scale * part for part in equations.darcy(bed, fields["potential"], fields["T"], flux, parameters)
        ]

    units = layout.units("across", FLOW_SHARE), layout.units("bed", FLOW_SHARE)
    x, y, area = Region((layout.gradings["across"], layout.gradings["bed"]), units).interior()
    return Term("Darcy", x, y, residuals, np.sqrt(area / area.sum()))


@dataclass(frozen=True)
class Heat:
    """The energy equation in one region.

    Each residual is divided by the conductance through which it would leak away, which turns it into a
    temperature error. Near a singular corner the distance to it is the length in that conductance.
    """

    layout: Layout
    name: str

    @cached_property
    def region(self) -> Region:
        layout = self.layout
        return Region(
            (layout.gradings["across"], layout.gradings[self.name]),
            (layout.units("across"), layout.units(self.name)),
            layout.corners(self.name),
            layout.corner_units,
        )

    def _heat_flux(self, fields: Jets, parameters: Jets) -> Vector:
        T = fields[TEMPERATURES[self.name]]
        return equations.conduction(T, conductivities(self.layout.bed, self.name, T, parameters))

    def _scales(self, points: Points) -> dict[str, np.ndarray]:
        """The weight of each kind of residual at ``points``."""
        layout, bed = self.layout, self.layout.bed
        nearness = sum(
            (1 / np.hypot(points.x - c.x, points.y - c.y) for c in self.region.corners), 0 * points.x
        )
        along = layout.gradings[self.name]
        kx, ky = nearness + 1 / bed.width, nearness + 1 / (along.end - along.start)
        across, axial = conductivities(bed, self.name, bed.reference_temperature, layout.estimate)
        conduction, capacity = across * kx**2 + axial * ky**2, bed.heat_capacity_flux()
        total = conduction + capacity * ky
        common = np.sqrt(points.measure) / layout.temperature_scale
        # A residual confined to a thin strip upsets little heat. At full weight, long thin cells would
        # also make the equations too ill-conditioned to solve.
        strip_x = np.minimum(3 * kx / layout.gradings["across"].nearness(points.x), 1)
        strip_y = np.minimum(3 * ky / along.nearness(points.y), 1)
        return {
            "energy": common * np.sqrt(kx * ky) / total * np.sqrt(strip_x * strip_y),
            "wall flux": common * np.sqrt(ky / (across * total)),
            "face flux": common * np.sqrt(kx) / (np.sqrt(axial * conduction) + capacity),
            "temperature": common * np.sqrt(kx),
        }

    def weighted_interior(self) -> tuple[np.ndarray, np.ndarray, Residuals, np.ndarray]:
        points = self.region.interior()

        def residuals(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            return [energy(self.layout.bed, self.name, x, fields, parameters)]

        return points.x, points.y, residuals, self._scales(points)["energy"]

    def wall(self, wall: Wall, position: float, inward: int) -> Term:
        def residuals(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            influx, coefficient = wall.influx(parameters)
            T = fields[TEMPERATURES[self.name]]
            return [inward * self._heat_flux(fields, parameters)[0] - influx + coefficient * T]

        points = self.region.edge(0, position)
        scales = self._scales(points)
        weight = 1 / (1 / scales["wall flux"] + wall.influx(self.layout.estimate)[1] / scales["temperature"])
        return Term(f"wall of {self.name} at {position:g}", points.x, points.y, residuals, weight)

    def joined(self, section: "Heat", position: float) -> Iterator[Term]:
        """Temperature and heat flux are continuous across a face."""

        def jump(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            return [fields["T"] - fields[TEMPERATURES[section.name]]]

        def leak(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            return [self._heat_flux(fields, parameters)[1] - section._heat_flux(fields, parameters)[1]]

        points = self.region.edge(1, position)
        scales = self._scales(points)
        yield Term(f"temperature at the {section.name} face", points.x, points.y, jump, scales["temperature"])
        yield Term(f"heat flux at the {section.name} face", points.x, points.y, leak, scales["face flux"])

    def inlet(self) -> Term:
        bed = self.layout.bed

        def residuals(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            return [fields["T"] - bed.inlet_temperature - bed.profile("inlet_temperature", x, parameters)]

        points = self.region.edge(1, 0.0)
        return Term("inlet", points.x, points.y, residuals, self._scales(points)["temperature"])

    def outlet(self) -> Term:
        def residuals(x: Jet, y: Jet, fields: Jets, parameters: Jets) -> list[Jet]:
            influx = self.layout.bed.profile("outlet_heat_flux", x, parameters)
            return [self._heat_flux(fields, parameters)[1] + influx]

        points = self.region.edge(1, self.layout.gradings[self.name].end)
        return Term("outlet", points.x, points.y, residuals, self._scales(points)["face flux"])
