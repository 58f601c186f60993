"""Whether a file's points fit the bed and, if not, which unit, axes or origin would make them fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.axes import Coordinates, Placement, in_bed, sign
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.bed.readings.weights import JUDGED, generator
from pinnbeds.errors import InputError
from pinnbeds.io.tables import Table

LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254}
_DENSE = 50
"""Fewer points than this, or a line of them, say nothing about where the walls are."""
_MOST_OUTSIDE = 0.25
_TINY = 0.12
"""Just over a tenth, as centimetres taken for millimetres give."""
_SNUG = 0.06


@dataclass(frozen=True)
class Fit:
    """Some of a file's points, in metres, as one placement puts them."""

    coordinates: Coordinates
    placement: Placement
    bed: BedSection

    @property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        return self.placement.place(self.coordinates, self.bed)

    def scaled(self, factor: float, keys: list[str]) -> "Fit":
        return replace(
            self, coordinates={**self.coordinates, **{key: self.coordinates[key] * factor for key in keys}}
        )

    def fault(self, may_crop: bool = False) -> str | None:
        """With ``may_crop``, the export may reach far past the bed along each axis whose origin is stated."""
        bed, origin, (x, y) = self.bed, self.placement.origin, self.points
        low, width = bed.span[0], bed.span[1] - bed.span[0]
        inside = in_bed(x, y, bed)
        if inside.mean() < 1e-3:
            return f"{'hardly any' if inside.any() else 'no'} point lies in the bed"
        flow, across = self.placement.flow[-1:], [axis[-1] for axis in self.placement.across]
        crop_across = may_crop and any(key in origin or (key == "r" and origin) for key in across)
        crop_along = may_crop and (flow in origin or bool(bed.unknown_ends))
        # Points on both sides of the bed are open sections that the case leaves out, unless they centre on 0.
        is_centred = abs(y.min() + y.max()) < _SNUG * bed.length
        surrounds = y.min() < -_SNUG * bed.length and y.max() > 0.9 * bed.length and not is_centred
        within = in_bed(
            np.clip(x, *bed.span) if crop_across else x,
            np.zeros_like(y) if crop_along or (surrounds and inside.mean() > 0.05) else y,
            bed,
            sections=True,
        )
        if (outside := 1 - within.mean()) > _MOST_OUTSIDE:
            return f"{outside:.0%} of the points lie outside the bed"
        small_across = not self.placement.across or np.abs(x - low).max() <= _TINY * width
        in_corner = small_across and np.abs(y).max() <= _TINY * bed.length
        in_patch = np.ptp(x) <= _TINY * width and np.ptp(y) <= _TINY * bed.length and self.is_dense
        return "the points fill only a tiny part of the bed" if (in_corner and y.any()) or in_patch else None

    @property
    def is_dense(self) -> bool:
        x, y = self.points
        return len(self.placement.keys) > 1 and len(np.unique(x + 1j * y)) >= _DENSE

    @property
    def is_snug(self) -> bool:
        """Whether the points reach both walls, and both ends of the bed or of its open sections."""
        bed, (x, y) = self.bed, self.points
        across, along = _SNUG * (bed.span[1] - bed.span[0]), _SNUG * bed.length
        starts, ends = np.array([0, -bed.inlet_section]), bed.length + np.array([0, bed.outlet_section])
        at_ends = max(np.abs(y.min() - starts).min(), np.abs(y.max() - ends).min()) < along
        at_left = abs(x.min() - bed.span[0]) < across or bed.shape == "tube"
        at_walls = at_left and abs(x.max() - bed.span[1]) < across
        return bool((at_ends or not self.placement.flow) and (at_walls or not self.placement.across))

    def turned(self) -> Iterator["Fit"]:
        """The same points with other axes."""
        keys, placement = [key for key in self.coordinates if key != "r"], self.placement
        for flow, *rest in permutations(keys) if placement.flow else ():
            across = placement.across if placement.across == ("r",) else tuple(rest[: len(placement.across)])
            if (flow, set(across)) != (placement.flow[-1], {axis[-1] for axis in placement.across}):
                yield replace(self, placement=replace(placement, flow=flow, across=across))

    def shifted(self) -> Iterator["Fit"]:
        """The same points centred on the bed, and on the bed with its open sections."""
        bed, placement = self.bed, self.placement
        for middle in (bed.length / 2, (bed.length + bed.outlet_section - bed.inlet_section) / 2):
            middles = {placement.flow: middle}
            if bed.shape == "slab" or len(placement.across) == 2:
                middles |= dict.fromkeys(placement.across, bed.span[1] / 2 if bed.shape == "slab" else 0.0)
            origin = {}
            for axis, target in middles.items():
                values = self.coordinates[axis[-1]]
                centre, near = (values.min() + values.max()) / 2, _SNUG * np.ptp(values) / 2
                shift = centre - sign(axis) * target
                if abs(shift) > near:
                    slack = np.ptp(values) / len(values) + 1e-5 * bed.length
                    origin[axis[-1]] = -sign(axis) * target if abs(centre) < near else _rounded(shift, slack)
            yield replace(self, placement=replace(placement, origin={**origin, **placement.origin}))


def sample_fit(coordinates: Coordinates, rows: np.ndarray, placement: Placement, bed: BedSection) -> Fit:
    if len(rows) > JUDGED:
        rows = generator().choice(rows, JUDGED)
    return Fit({key: values[rows] for key, values in coordinates.items()}, placement, bed)


def length_unit(fit: Fit, bare: list[str], table: Table, data: DataSection) -> str:
    """The one unit in which the ``bare`` coordinates fit the bed."""
    if table.doubt(bare[0]):
        raise table.unitless(bare[0], "m")
    fits = {unit: fit.scaled(factor, bare) for unit, factor in LENGTHS.items()}
    units = [unit for unit, one in fits.items() if not one.fault()]
    if len(units) > 1 and fit.is_dense:
        units = [unit for unit in units if fits[unit].is_snug] or units
    if not units:
        for unit, one in fits.items():
            if one.is_dense and _rearranged(one, data):
                return unit  # require_fit names the axes or the origin
        raise table.unitless(bare[0], "m", f"the points ({_spans(fit, '')}) fit the bed in no usual one")
    # Along one axis, or at a few points, a reading of the unit that crowds them into a corner may be true.
    is_spread = len(fit.placement.keys) > 1 and len(fit.points[0]) > 3
    if units == ["m"] or (len(units) == 1 and (is_spread or fits[units[0]].is_snug)):
        return units[0]
    choices = " or ".join(units if len(units) > 1 else [*units, "a smaller unit"])
    raise table.unitless(bare[0], units[0], f"the points could be in {choices}")


def require_fit(fit: Fit, table: Table, data: DataSection) -> None:
    fault = fit.fault(may_crop=True)
    if not fault and (not fit.is_dense or fit.is_snug):
        return
    remedy = _rearranged(fit, data) or _rescaled(
        fit, table.columns[fit.placement.keys[0]].unit, sure=not fault
    )
    if fault or remedy:
        low, high = fit.bed.span
        bed = f"the bed is {low:g} to {high:g} m across and {fit.bed.length:g} m long"
        fault = fault or "the points do not line up with the bed"
        remedy = remedy or (
            "check the units and [bed]; if they are right, place the bed in the file "
            "with axes and origin under [data] in case.toml"
        )
        raise InputError(f"{table.name}: {fault} ({_spans(fit, ' m')}, {fit.placement}; {bed}): {remedy}")


def _rearranged(fit: Fit, data: DataSection) -> str | None:
    """The lines that make the points fit, among the axes and origin that the case leaves open."""
    turned = [] if data.axes.flow and data.axes.across else list(fit.turned())
    turned = [one for one in turned if one.placement.flow == (data.axes.flow or one.placement.flow)]
    if fit.is_dense:
        shifted = [moved for one in (fit, *turned) for moved in one.shifted()]
        better = [one for one in (*turned, *shifted) if one.is_snug]
    else:
        if fit.placement.flow.startswith("-"):  # heights from the outlet
            origin = {fit.placement.flow[-1]: fit.bed.length, **fit.placement.origin}
            turned.insert(0, replace(fit, placement=replace(fit.placement, origin=origin)))
        better = [one for one in turned if not one.fault()]
    if not better:
        return None
    new, old = better[0].placement, fit.placement
    lines = [f'axes.flow = "{new.flow}"'] if new.flow != old.flow else []
    if new.across != old.across and len(new.across) == 1:
        lines.append(f'axes.across = "{new.across[0]}"')
    lines += [f'origin.{key} = "{at:.8g} m"' for key, at in new.origin.items() if key not in old.origin]
    return f"set {' and '.join(lines)} under [data] in case.toml, or their exact values" if lines else None


def _rescaled(fit: Fit, stated: str | None, sure: bool) -> str | None:
    """Another unit in which the points would fit or, to be ``sure``, would fill the bed."""
    if stated not in LENGTHS:
        return None
    keys = list(fit.coordinates)
    fits = {unit: fit.scaled(factor / LENGTHS[stated], keys) for unit, factor in LENGTHS.items()}
    units = [unit for unit, one in fits.items() if one.is_snug]
    if sure and not fit.fault():
        return None
    units += [] if sure else [unit for unit, one in fits.items() if not one.fault()]
    return (
        f"they would fit in {units[0]} instead of {stated}: correct their unit, or [bed]" if units else None
    )


def _rounded(value: float, slack: float) -> float:
    return next(short for digits in range(16) if abs((short := round(value, digits)) - value) <= slack)


def _spans(fit: Fit, unit: str) -> str:
    return ", ".join(f"{key} {v.min():.4g} to {v.max():.4g}{unit}" for key, v in fit.coordinates.items())
