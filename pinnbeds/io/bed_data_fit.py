"""Whether a file's points fit the bed and, if not, which unit, axes or origin would make them fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.bed_data_axes import Coordinates, Placement, in_bed
from pinnbeds.io.bed_data_section import DataSection
from pinnbeds.io.tables import Table

if TYPE_CHECKING:
    from pinnbeds.io.bed_case import BedSection

LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254}
_DENSE = 50
"""Fewer points than this say nothing about where the walls are."""
_MOST_OUTSIDE = 0.25
_TINY = 0.12
"""Just over a tenth, as centimetres taken for millimetres give."""
_SNUG = 0.06


@dataclass(frozen=True)
class Fit:
    """Some of a file's points, in metres, as one placement puts them."""

    coordinates: Coordinates
    placement: Placement
    bed: "BedSection"

    @property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        return self.placement.place(self.coordinates, self.bed)

    def scaled(self, factor: float, keys: list[str]) -> "Fit":
        return replace(
            self, coordinates={**self.coordinates, **{key: self.coordinates[key] * factor for key in keys}}
        )

    def fault(self, cropped: bool = False) -> str | None:
        """``cropped`` says that the user placed the bed within a larger export."""
        bed, (x, y) = self.bed, self.points
        low, width = bed.span[0], bed.span[1] - bed.span[0]
        if not in_bed(x, y, bed).any():
            return "no point lies in the bed"
        within = in_bed(x, y, bed, sections=True)
        if (
            y.min() < -_SNUG * bed.length
            and abs(y.min() + y.max()) > _SNUG * bed.length
            and y.max() > 0.9 * bed.length
        ):
            # Open sections that the case leaves out. Only a centred origin would fall inside them by chance.
            within = in_bed(x, np.zeros_like(y), bed) & (in_bed(x, y, bed).mean() > 0.05)
        if (outside := 1 - within.mean()) > (0.999 if cropped else _MOST_OUTSIDE):
            return f"{outside:.0%} of the points lie outside the bed"
        small_across = not self.placement.across or np.abs(x - low).max() <= _TINY * width
        in_corner = small_across and np.abs(y).max() <= _TINY * bed.length
        in_patch = np.ptp(x) <= _TINY * width and np.ptp(y) <= _TINY * bed.length and self.is_dense
        return "the points fill only a tiny part of the bed" if (in_corner and y.any()) or in_patch else None

    @property
    def is_dense(self) -> bool:
        x, y = self.points
        return len(np.unique(x + 1j * y)) >= _DENSE

    @property
    def is_snug(self) -> bool:
        """Whether the points reach both walls, and both ends of the bed or of its open sections."""
        bed, (x, y) = self.bed, self.points
        across, along = _SNUG * (bed.span[1] - bed.span[0]), _SNUG * bed.length
        return bool(
            (abs(x.min() - bed.span[0]) < across or bed.shape == "tube")
            and abs(x.max() - bed.span[1]) < across
            and min(abs(y.min()), abs(y.min() + bed.inlet_section)) < along
            and min(abs(y.max() - bed.length), abs(y.max() - bed.length - bed.outlet_section)) < along
        )

    def turned(self) -> Iterator["Fit"]:
        """The same points with other axes."""
        keys, placement = [key for key in self.coordinates if key != "r"], self.placement
        for flow, *rest in permutations(keys):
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
                shift = (values.min() + values.max()) / 2 + (target if axis[0] == "-" else -target)
                origin[axis[-1]] = round(shift, 2 - int(np.floor(np.log10(bed.length)))) + 0.0
                if abs(shift) < _SNUG * np.ptp(values) / 2:
                    origin[axis[-1]] = 0.0
            yield replace(self, placement=replace(placement, origin=origin))


def sample_fit(coordinates: Coordinates, rows: np.ndarray, placement: Placement, bed: "BedSection") -> Fit:
    if len(rows) > 20_000:
        rows = np.random.default_rng(0).choice(rows, 20_000)
    return Fit({key: values[rows] for key, values in coordinates.items()}, placement, bed)


def length_unit(fit: Fit, bare: list[str], table: Table, data: DataSection) -> str:
    """The one unit in which the ``bare`` coordinates fit the bed."""
    fits = {unit: fit.scaled(factor, bare) for unit, factor in LENGTHS.items()}
    units = [unit for unit, one in fits.items() if not one.fault()]
    if len(units) > 1 and fit.is_dense:
        units = [unit for unit in units if fits[unit].is_snug] or units
    if len(units) == 1 and not table.doubt(bare[0]) and (units == ["m"] or len(fit.points[0]) > 3):
        return units[0]
    if not units and not table.doubt(bare[0]):
        for unit, one in fits.items():
            if _rearranged(one, data):
                return unit  # require_fit names the axes or the origin
    why = (
        f"the points fit the bed in {' and in '.join(units)}"
        if units
        else f"{_spans(fit, '')} fits the bed in none"
    )
    raise table.unitless(bare[0], units[0] if units else "m", why)


def require_fit(fit: Fit, table: Table, data: DataSection) -> None:
    fault = fit.fault(cropped=bool(fit.placement.origin or fit.bed.unknown_ends))
    if not fault and (not fit.is_dense or fit.is_snug):
        return
    remedy = _rearranged(fit, data)
    if not (fault or remedy):
        return
    if not remedy and not any(table.columns[key].unit is None for key in fit.coordinates):
        remedy = _rescaled(fit, table.columns[fit.placement.flow[-1]].unit or "m")
    low, high = fit.bed.span
    raise InputError(
        f"{table.name}: {fault or 'the points do not line up with the bed'} ({_spans(fit, ' m')}, {fit.placement}; "
        f"the bed is {low:g} to {high:g} m across and {fit.bed.length:g} m long): "
        + (remedy or "check the units and [bed], and set axes and origin under [data] in case.toml")
    )


def require_downstream(fit: Fit, kind: str, values: np.ndarray, table: Table) -> None:
    """The pressure falls, and the velocity points, along the flow. ``fit`` holds the points of ``values``."""
    flow = fit.placement.flow
    back = flow[-1] if flow[0] == "-" else f"-{flow}"
    if kind == "v" and len(values) > 1 and np.mean(values < 0) > 0.9:
        raise _turn(table, "the velocity points against the flow", back)
    if kind != "p" or len(values) < 5:
        return
    trend = {key: _correlation(fit.placement.along(fit.coordinates, key), values) for key in fit.coordinates}
    along = _correlation(fit.points[1], values)
    if along > max(0.8, 2 / np.sqrt(len(values))):
        raise _turn(table, "the pressure rises along the flow", back)
    for key, correlation in trend.items():
        if key != "r" and abs(correlation) > 0.9 and abs(along) < 0.5 and len(values) >= 20:
            raise _turn(
                table, f"the pressure changes along {key}, not {flow}", key if correlation < 0 else f"-{key}"
            )


def _turn(table: Table, fault: str, flow: str) -> InputError:
    remedy = table.settings.remedy("axes.flow", flow, "")
    return InputError(f"{table.name}: {fault}: {remedy}, and origin.{flow[-1]} to the inlet face's position")


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) > 1e-12 and np.ptp(b) > 0 else 0.0


def _rearranged(fit: Fit, data: DataSection) -> str | None:
    """The lines that make the points fit, among the axes and origin that the case leaves open."""
    turned = [] if data.axes.flow and data.axes.across else list(fit.turned())
    turned = [one for one in turned if one.placement.flow == (data.axes.flow or one.placement.flow)]
    if not fit.is_dense:
        better = [one for one in turned if not one.fault()]
    else:
        shifted = [] if fit.placement.origin else [moved for one in (fit, *turned) for moved in one.shifted()]
        better = [one for one in (*turned, *shifted) if one.is_snug]
    if not better:
        return None
    new, old = better[0].placement, fit.placement
    lines = [f'axes.flow = "{new.flow}"'] if new.flow != old.flow else []
    if new.across != old.across and len(new.across) == 1:
        lines.append(f'axes.across = "{new.across[0]}"')
    lines += [f'origin.{key} = "{at:g} m"' for key, at in new.origin.items() if at and not old.origin]
    if not lines:
        return None
    return f"they fit with {' and '.join(lines)} under [data] in case.toml; or state the true axes and origin there"


def _rescaled(fit: Fit, stated: str) -> str | None:
    if stated not in LENGTHS:
        return None
    fits = {
        unit: fit.scaled(factor / LENGTHS[stated], list(fit.coordinates)) for unit, factor in LENGTHS.items()
    }
    units = sorted((unit for unit in fits if not fits[unit].fault()), key=lambda unit: not fits[unit].is_snug)
    return (
        f"they would fit in {units[0]} instead of {stated}: correct their unit, or [bed]" if units else None
    )


def _spans(fit: Fit, unit: str) -> str:
    return ", ".join(f"{key} {v.min():.4g} to {v.max():.4g}{unit}" for key, v in fit.coordinates.items())
