"""One design solved, with what each source of error does to everything that is forecast of it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from scipy import ndimage

from pinnbeds.bed.build import with_local_density
from pinnbeds.bed.forecast import packing, reach, rivals, steady
from pinnbeds.bed.forecast.design import Design
from pinnbeds.bed.forecast.fitted import Fitted
from pinnbeds.bed.forecast.rivals import Move
from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.pressures import pressure_excess
from pinnbeds.bed.study import PRESSURE_PLACE, Condition
from pinnbeds.errors import UntrustedError
from pinnbeds.inference.assessment import NUMERICAL
from pinnbeds.physics.norms import rms

Figures = dict[str, Any]
"""Numbers and arrays, by name."""
FITTED, OUTSIDE, SCATTER = "fitted parameters", "outside the fit", "scatter of pebbles"
_NUDGE, _STRIDE = 0.01, 0.2
"""The steps of a difference: a share of a parameter, and a share of an input's error."""
_MATERIAL = ("parameters.", "solid.", "fluid.", "bed.porosity", "bed.pebble_")
"""An accuracy that the fitted case gives these still holds. Any other was of that rig's instruments."""


@dataclass(frozen=True)
class Outcome:
    fitted: Fitted
    design: Design

    @cached_property
    def regime(self) -> ModuleType:
        if self.design.condition.settings.initial is None:
            return steady
        from pinnbeds.bed.forecast import transient

        return transient

    @cached_property
    def _solved(self) -> tuple[Condition, Any, Any]:
        """The condition, its solution and a rough one."""
        condition, p = self.design.condition, self.design.parameters
        fine, rough = self.regime.solutions(condition.bed, p)
        if not condition.bed.hydraulic or "permeability" not in p:
            return condition, fine, rough
        # The potential does not depend on how density follows pressure, so that can be settled now.
        bed = with_local_density(condition.case, condition.settings, condition.bed, fine.drop)
        doubt = pressure_excess(bed, None, fine.drop, bool(condition.settings.entry(PRESSURE_PLACE)))[1]
        return (
            replace(condition, bed=bed, pressure_doubt=doubt),
            replace(fine, bed=bed),
            replace(rough, bed=bed),
        )

    @property
    def solution(self) -> Any:
        return self._solved[1]

    def _measure(self, solution: Any) -> Figures:
        return self.regime.measure(solution, self.design.condition.settings.bed.depth)

    @cached_property
    def values(self) -> Figures:
        return self._measure(self.solution)

    @cached_property
    def _rough(self) -> Figures:
        return self._measure(self._solved[2])

    def _change(self, move: Move, share: float, bed: Any = None) -> Figures:
        """For the whole ``move``, from a ``share`` of it, or from less if the solver cannot go so far."""
        p = self.design.parameters
        falls = [
            -step / p[name] for name, step in move.items() if p.get(name) and PARAMETERS[name].sign != "any"
        ]
        share = min(share, 0.5 / max([*falls, 1e-99]))
        moved = {name: rivals.absent(name, p) + share * step for name, step in move.items()}
        if "axial_conductivity" in move and "axial_conductivity" not in p:
            moved["axial_conductivity"] += share * move.get("conductivity", 0.0)
        try:
            found = self._measure(self._solved[2].nearby(bed, p | moved))
        except UntrustedError:
            if bed is not None or not _NUDGE < share <= 1:
                raise
            return self._change(move, share / 4)
        return {name: (found[name] - before) / share for name, before in self._rough.items()}

    @cached_property
    def beyond(self) -> list[reach.Beyond]:
        bed = self.solution.bed
        return list(reach.beyond(self.fitted, bed, np.ravel(self.values.get("T", bed.inlet_temperature))))

    @cached_property
    def drifts(self) -> dict[str, dict[str, float]]:
        """By source, the relative errors that the parameters have here and did not have in the fit."""
        design, settings = self.design, self.design.condition.settings
        own = [
            n
            for n in design.parameters
            if (p := PARAMETERS[n]).section == "parameters" and not design.states(p.key)
        ]
        own = [
            name
            for name in own
            if name != "wall_nusselt_exponent" and PARAMETERS[name].acts(self.solution.bed)
        ]
        laws, pour = (
            rivals.weighed(self.fitted, design),
            packing.pour(design.base, settings, self.solution.bed),
        )
        return {
            OUTSIDE: {name: math.hypot(*(one.drift(name, laws) for one in self.beyond)) for name in own},
            "other pebbles or fluid": {name: one.doubt for name, one in design.carried.items()},
            "another packing": {name: size * pour for name, size in packing.POUR.items() if name in own},
        }

    def _of_parameters(self) -> Iterator[tuple[str, Figures]]:
        design, p = self.design, self.design.parameters
        sought = [name for name in design.condition.settings.sought if name in p]
        factors = np.array(
            [design.carried[name].factor if name in design.carried else 1.0 for name in sought]
        )
        covariance = self.fitted.covariance.loc[sought, sought].to_numpy() * np.outer(factors, factors)
        stds = dict(zip(sought, np.sqrt(np.diag(covariance)), strict=True))
        slopes = {}
        for name, value in p.items():
            if stds.get(name) or (value and any(drift.get(name) for drift in self.drifts.values())):
                slopes[name] = self._change({name: 1.0}, _NUDGE * max(abs(value), stds.get(name, 0.0)))
        found = {}
        for key, value in self.values.items():
            rows = np.array([slopes[n][key] if n in slopes else 0 * value for n in sought])
            found[key] = np.einsum("i...,ij,j...->...", rows, covariance, rows) if sought else 0 * value
        yield FITTED, found
        for source, drift in self.drifts.items():
            for name in drift.keys() & slopes.keys():
                yield (
                    source,
                    {key: (slope * p[name] * drift[name]) ** 2 for key, slope in slopes[name].items()},
                )

    def _of_inputs(self) -> Iterator[tuple[str, Figures]]:
        design, condition = self.design, self._solved[0]
        for key, value in condition.inputs.items():
            kept = design.states(key) or key.startswith(_MATERIAL)
            if not (kept and value.accuracy and value.accuracy.of(value)):
                continue
            shifted = value.shifted(value.accuracy, _STRIDE)
            bed, given = condition.shifted({key: shifted})
            ratios = {
                name: v / condition.given[name] for name, v in given.items() if condition.given.get(name)
            }
            if design.states(key) and key.startswith(("bed.porosity", "bed.pebble_")):
                section = condition.settings.bed.model_copy(update={key.removeprefix("bed."): shifted})
                here = replace(design.base, settings=condition.settings, bed=condition.bed)
                carried = packing.carried(
                    here, condition.settings.model_copy(update={"bed": section}), bed, 0
                )
                ratios |= {
                    n: one.factor for n, one in carried.items() if not design.states(PARAMETERS[n].key)
                }
            move = {name: v * (ratios.get(name, 1.0) - 1) for name, v in design.parameters.items()}
            move |= {name: v for name, v in given.items() if not condition.given.get(name)}
            yield key, {name: change / _STRIDE for name, change in self._change(move, 1.0, bed).items()}

    @cached_property
    def variances(self) -> dict[str, Figures]:
        """By source."""
        changes = [(source, self._change(move, 1.0)) for source, move in self._rivals]
        changes += self._of_inputs()
        changes += [(NUMERICAL, {name: self._numerical(name) for name in self.values})]
        squares = [(source, {name: one**2 for name, one in change.items()}) for source, change in changes]
        found: dict[str, Figures] = {}
        for source, parts in (*self._of_parameters(), *squares):
            found[source] = {
                name: part + found.get(source, {}).get(name, 0.0) for name, part in parts.items()
            }
        return found

    def _numerical(self, name: str) -> Any:
        value, warm = self.values[name], name[0] == "T" or name.endswith("temperature")
        scale = np.ptp(self.values["T"]) if warm else np.abs(value).max()
        return self.regime.numerical(value, self._rough[name], scale)

    @property
    def _rivals(self) -> list[tuple[str, Move]]:
        return [
            (source, move) for source, move in rivals.moves(self.fitted, self.design) if any(move.values())
        ]

    def std(self, name: str, but: str = "") -> Any:
        return np.sqrt(sum(np.abs(parts[name]) for source, parts in self.variances.items() if source != but))

    def budget(self, name: str, place: int = -1) -> dict[str, float]:
        """At one place of an array."""
        return {
            source: abs(float(np.ravel(parts[name])[place])) ** 0.5
            for source, parts in self.variances.items()
        }

    def hottest(self) -> tuple[float, Mapping[str, float]]:
        """Its temperature and budget. The error is that of the peak which two errors would make highest."""
        if not self.solution.bed.thermal:
            return float(self.solution.bed.inlet_temperature), {}
        peaks = [peak for name in self.values if name[0] == "T" for peak in self._peaks(name)]
        name, place, T, std = max(peaks, key=lambda peak: peak[2] + 2 * peak[3])
        share = 1 - (max(peak[2] for peak in peaks) - T) / (2 * std or 1.0)
        budget = {source: share * error for source, error in self.budget(name, place).items()}
        return self.solution.max_temperature, budget | {SCATTER: self._scatter()}

    def _peaks(self, name: str) -> Iterator[tuple[str, int, float, float]]:
        """The place, temperature and error of each. A level ridge, as a held wall is, has its median."""
        T, std = self.values[name], self.std(name, but=NUMERICAL)  # which is large in a singular corner
        field = T.round(6).reshape(self.regime.shape(self.solution.bed))
        ridges, _ = ndimage.label(field == ndimage.maximum_filter(field, 3, mode="nearest"))
        for (places,) in ndimage.value_indices(ridges.ravel(), ignore_value=0).values():
            place = int(places[np.argsort(std[places])[len(places) // 2]])
            yield name, place, float(T[place]), float(std[place])

    def _scatter(self) -> float:
        """The fit's, grown with the range of temperatures or with the heat that a pebble must shed."""
        fitted, base, bed = self.fitted, self.design.base, self.solution.bed
        hottest = self.solution.max_temperature
        seen = rms(np.array([np.ptp(fitted.temperatures(name)) for name in fitted.conditions]))
        scatter = fitted.scatter * np.ptp(self.values["T"]) / max(seen, 1.0)
        if (source := self.design.parameters.get("heat_source", 0.0)) <= 0:
            heated = any(np.any(wall.heat_flux) for wall in bed.walls + bed.ends)
            # With no heat but that of its boundaries, nothing in a bed is hotter than they are.
            return scatter if heated else min(scatter, max(max(bed.boundary_temperatures) - hottest, 0) / 2)
        d = bed.pebble_diameter
        if before := base.parameters.get("heat_source"):
            growth = abs(source / before) * (d / (base.bed.pebble_diameter or d) if d else 1.0) ** 2
            return max(scatter, fitted.scatter * growth)
        if d and "T_solid" not in self.values and bed.fluid.conductivity(hottest):
            return max(scatter, source * bed.solid_share / rivals.usual_exchange(bed, hottest))
        return scatter
