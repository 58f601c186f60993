"""The unit of a reading whose header states none, where the case leaves only one possibility."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.bed.build import read_bed
from pinnbeds.bed.case import BedCase
from pinnbeds.bed.model import Bed
from pinnbeds.io.case import Case
from pinnbeds.io.tables import Table
from pinnbeds.io.tables.table import SI

_LARGEST_GRAIN = 0.01


@dataclass(frozen=True)
class Clues:
    case: Case
    table: Table
    in_metres: bool
    """Whether the coordinates are in metres with no header that says so, as in a file that is all SI."""

    @cached_property
    def _stated(self) -> tuple[BedCase, Bed]:
        settings = self.case.validate(BedCase)
        return settings, read_bed(self.case, settings)

    def unit(self, key: str, x: np.ndarray, y: np.ndarray, values: np.ndarray) -> str:
        """The unit of the ``values`` of the column ``key`` at these points of the bed."""
        if not len(values):
            return SI[key]
        if key == "p":
            if self._is_absolute(values) or (not self.table.doubt(key) and self._is_pascal(y, values)):
                return "Pa"
            raise self.table.unitless(key, "Pa", "the case does not tell Pa from mbar or kPa")
        if key == "T":
            if not self.table.doubt(key) and self._is_kelvin(x, y, values):
                return "K"
            likely = "degC" if values.min() < self._temperatures[0] - 30 else "K"
            raise self.table.unitless(
                key, likely, f"{values.min():.4g} to {values.max():.4g} could be K or degC"
            )
        # Pores and heating speed the flow up some times, and the next smaller unit would a hundred times.
        is_slow = np.mean(np.abs(values)) < 15 * self.inlet_speed
        if self.in_metres and is_slow and not self.table.doubt(key):
            return "m/s"
        raise self.table.unitless(key, "m/s")

    @property
    def inlet_speed(self) -> float:
        return self._stated[1].inlet_velocity

    @property
    def _temperatures(self) -> tuple[float, float]:
        known = self._stated[1].boundary_temperatures
        return min(known), max(known)

    def _is_kelvin(self, x: np.ndarray, y: np.ndarray, T: np.ndarray) -> bool:
        (settings, bed), (low, high) = self._stated, self._temperatures
        margin = 10 + 0.05 * (high - low)
        heating = [settings.bed.heat_source or 0.0, *(wall.heat_flux for wall in bed.walls)]
        if T.min() <= 0 or (T.min() < low - margin and min(heating) >= 0):
            return False
        source_unknown = "heat_source" in settings.unknowns.model_fields_set
        if not (any(heating) or source_unknown or bed.unknown_ends):
            # With no heating, every temperature lies between those of the inlet and the walls.
            readings = (T, T + 273.15, (T + 459.67) / 1.8)
            possible = [low - margin <= one.min() and one.max() <= high + margin for one in readings]
            if possible == [True, False, False]:
                return True
        anchors = [
            (np.abs(x - at) < 0.1 * bed.width, wall.temperature)
            for at, wall in zip(bed.span, bed.walls, strict=True)
            if wall.temperature
        ]
        power = bed.source({"heat_source": heating[0]}) + 2 * sum(heating[1:]) / bed.width
        rise = high - bed.inlet_temperature + power * bed.length / bed.heat_capacity_flux()
        # Conduction into an open section can heat the inlet face by just the 273 K in question.
        if "inlet" not in bed.unknown_ends and (not bed.inlet_section or (rise < 200 and not source_unknown)):
            anchors.append((y < 0.1 * bed.length, bed.inlet_temperature))
        return any(near.any() and np.abs(T[near] - stated).min() < 30 for near, stated in anchors)

    def _is_absolute(self, p: np.ndarray) -> bool:
        working = self._stated[0].fluid.pressure
        return bool(working and 0.8 * working < p.min() and p.min() < 1.2 * working)

    def _is_pascal(self, y: np.ndarray, p: np.ndarray) -> bool:
        """By the stated drop, or else by the grain size that the gradient implies (Kozeny and Carman).

        Read as Pa, mbar make the grains 10 times larger, and kPa 30 times.
        """
        settings, bed = self._stated
        if np.ptp(y) < 1e-3 * bed.length or not (gradient := abs(np.polyfit(y, p, 1)[0])):
            return False
        if settings.data and settings.data.pressure_drop:
            return bool(0.4 < gradient * bed.length / settings.data.pressure_drop < 2.5)
        porosity = bed.porosity or 0.4
        permeability = bed.fluid.viscosity(bed.inlet_temperature) * self.inlet_speed / gradient
        grain = (180 * permeability * (1 - porosity) ** 2 / porosity**3) ** 0.5
        if settings.bed.pebble_diameter:
            return bool(0.2 < grain / settings.bed.pebble_diameter < 2)
        across = bed.width * (2 if settings.bed.shape == "tube" else 1)
        return bool(self.in_metres and grain < min(across / 2, _LARGEST_GRAIN))
