"""All of a study's readings as rows, with the errors that its instruments give them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pinnbeds.bed.network.data_terms import Series, end_profiles
from pinnbeds.bed.study import Study
from pinnbeds.bed.transient.errors import between_scans, with_first_readings
from pinnbeds.bed.trust import accuracies
from pinnbeds.bed.trust.setup import ROUGH, Setup, halves, solved
from pinnbeds.inference.assessment import RESOLUTION
from pinnbeds.inference.errors import Errors, Source
from pinnbeds.inference.quantity import Quantity
from pinnbeds.io.stated import read_accuracy
from pinnbeds.training.formulation import Group, Unknown
from pinnbeds.training.levenberg_marquardt import Fit

OFFSETS, POSITIONS, ZERO = "sensor offsets", "sensor positions", "gauge zero"


@dataclass(frozen=True, eq=False)
class Rig:
    """The rows are in the order of a fit's misfit: each condition's series, then the priors of its ends."""

    study: Study
    setups: Sequence[Setup]
    scatter: Mapping[Group, float] = field(default_factory=dict)
    """What a fit left. It stands for the accuracy of readings that have none."""
    unexplained: float = 0.0
    """The scatter, in K, of temperatures that are far worse than their assumed accuracy."""

    @cached_property
    def measured(self) -> bool:
        return accuracies.is_measured(self.study)

    @cached_property
    def _starts(self) -> np.ndarray:
        counts = (
            sum(len(s.value) for s in one.series) + len(end_profiles(one.condition)) for one in self.setups
        )
        return np.cumsum([0, *counts])

    @property
    def size(self) -> int:
        return int(self._starts[-1])

    @cached_property
    def parts(self) -> list[tuple[Setup, Series, np.ndarray]]:
        """Each series, with its rows."""
        found = []
        for setup, start in zip(self.setups, self._starts, strict=False):
            for series in setup.series:
                found.append((setup, series, np.arange(start, start := start + len(series.value))))
        return found

    def by_setup(self, of: Callable[[Setup], np.ndarray | None]) -> np.ndarray:
        column = np.zeros(self.size)
        for setup, start in zip(self.setups, self._starts, strict=False):
            if (values := of(setup)) is not None:
                column[start : start + len(values)] = values
        return column

    def by_series(self, of: Callable[[Setup, Series], np.ndarray | float], rest: float = 0.0) -> np.ndarray:
        column = np.full(self.size, rest)
        for setup, series, rows in self.parts:
            column[rows] = of(setup, series)
        return column

    @cached_property
    def owner(self) -> np.ndarray:
        """The number of each row's setup."""
        return np.repeat(np.arange(len(self.setups)), np.diff(self._starts))

    @cached_property
    def weight(self) -> np.ndarray:
        """What a fit's misfit multiplies each row by."""
        return self.by_series(lambda _, series: series.weight, 1.0)

    @cached_property
    def data(self) -> np.ndarray:
        return self.by_series(lambda _, series: series.value)

    @cached_property
    def rows(self) -> dict[str, np.ndarray]:
        """Of each kind."""
        kinds = dict.fromkeys(series.kind for _, series, _ in self.parts)
        return {kind: np.concatenate([rows for _, s, rows in self.parts if s.kind == kind]) for kind in kinds}

    @cached_property
    def scale(self) -> np.ndarray:
        """A gauge's error at no flow is that at the least flow."""
        scale = self.by_series(lambda _, series: series.scale, 1.0)
        if (rows := self.rows.get("pressure_drop")) is not None:
            flowing = [setup.condition.drop for setup in self.setups if setup.condition.drop]
            scale[rows] = np.maximum(np.abs(self.data[rows]), min(flowing, default=1.0))
        return scale

    @cached_property
    def accuracy(self) -> np.ndarray:
        """Stated or assumed. NaN where there is none."""
        usual = {"T": accuracies.SENSOR if self.measured else np.nan}
        accuracy = np.full(self.size, np.nan)
        for setup, series, rows in self.parts:
            if series.samples:
                accuracy[rows] = series.samples.accuracy if series.stated else usual.get(series.kind, np.nan)
            elif series.stated or self.measured:
                gauge = setup.condition.observations.pressure_drop_accuracy or accuracies.GAUGE
                accuracy[rows] = gauge.of(self.scale[rows])
        return accuracy

    @cached_property
    def sensors(self) -> tuple[list[str], np.ndarray]:
        """The sensors' names, and each row's number among them. A row with none gets a higher one."""
        numbers: dict[tuple[str, str], int] = {}
        sensor = self.size + np.arange(self.size)
        for _, series, rows in self.parts:
            if (names := series.sensor) is not None:
                distinct, index = np.unique(names, return_inverse=True)
                own = [numbers.setdefault((series.kind, str(n)), len(numbers)) if n else -1 for n in distinct]
                sensor[rows] = np.where(names == "", sensor[rows], np.array(own)[index])
        return [name for _, name in numbers], sensor

    @cached_property
    def points(self) -> dict[str, np.ndarray]:
        return {axis: self.by_series(lambda _, s, axis=axis: s.points.get(axis, 0.0)) for axis in "xyt"}  # type: ignore[misc]

    @cached_property
    def _offsets(self) -> np.ndarray:
        """The accuracy of each row that a sensor reads."""
        sensed = self.by_series(lambda _, series: self.measured and series.samples is not None)
        return np.nan_to_num(self.accuracy) * sensed

    @cached_property
    def _noises(self) -> tuple[np.ndarray, np.ndarray]:
        """What weights the fit, and the least that the data may show.

        A sensor that is read once has its whole error in its offset. One that is read again may also
        differ from itself by up to its accuracy.
        """
        least = self.by_series(lambda _, series: series.group.least_scatter / series.weight, 1.0)
        scatter = self.by_series(lambda _, series: self.scatter.get(series.group, 0.0) / series.weight)
        scans, sensor = self.by_series(_scan_error), self.sensors[1]
        own = np.hypot(scans, np.where(self._offsets > 0, 0.0, self.accuracy))
        again = np.hypot(own, self._offsets * (np.bincount(sensor)[sensor] > 1))
        unknown, floor = np.isnan(self.accuracy), RESOLUTION * self.scale
        noise = np.where(unknown, np.maximum(scatter, least), np.maximum(again, floor))
        noise = np.maximum(noise, self.by_series(lambda _, series: self.unexplained * (not series.stated)))
        return noise, np.where(unknown, least, own)

    @cached_property
    def errors(self) -> Errors:
        offsets, owners = (
            Source.of(OFFSETS, self._offsets, self.sensors[1]),
            self.sensors[1][self._offsets > 0],
        )
        sources = [
            *self._of_inputs(),
            *self._of_gauge(),
            *between_scans(self),
            *with_first_readings(self, offsets, np.unique(owners)),
        ]
        if any(column.any() for column in self.displacements):
            places = np.column_stack([self.sensors[1], self.points["x"], self.points["y"]])
            place = np.unique(places, axis=0, return_inverse=True)[1]
            sources += [Source.of(POSITIONS, column, place) for column in self.displacements]
        return Errors(self._noises[0], [source for source in sources if source.columns.nnz])

    def whiten(self, stacked: np.ndarray) -> np.ndarray:
        """A fit's weighted rows, with the instruments' errors made independent."""
        return self.errors.whiten(stacked / self.weight[:, None])

    @cached_property
    def displacements(self) -> np.ndarray:
        """What a position error does to each row: across the bed, along it, and through the curvature."""
        found = np.zeros((3, self.size))
        for setup, series, rows in self.parts:
            size = accuracies.position(setup.condition, self.measured)
            if size and series.samples and not np.isnan(self.accuracy[rows[0]]):
                for axis in setup.condition.bed.axes:
                    found["xy".index(axis), rows], curved = setup.displaced(series, axis, size)
                    found[2, rows] += curved
        return found

    def _of_inputs(self) -> Iterator[Source]:
        """The same key in several conditions is one instrument."""
        doubts = {setup: accuracies.doubted(setup.condition, self.measured) for setup in self.setups}
        for key in dict.fromkeys(key for own in doubts.values() for key in own):

            def effect(errors: float, key: str = key) -> np.ndarray:
                return self.by_setup(
                    lambda s: s.effect(key, doubts[s][key], errors) if key in doubts[s] else None
                )

            def noise(setup: Setup, _: Series, key: str = key) -> float:
                if key not in doubts[setup]:
                    return 0.0
                value = setup.condition.inputs[key]
                return _logged_noise(setup, key, value.unit) / abs(doubts[setup][key].of(value) or 1.0)

            # A sharp front that comes early or late is far from linear in the flow.
            moving = self.points["t"].any() and accuracies.usual(key) == accuracies.METER
            columns = halves(effect(1), effect(-1)) if moving else (effect(1),)
            yield from (Source.of(key, column) for column in columns)
            yield Source.of(f"scatter of {key}", columns[0] * self.by_series(noise), self.owner)

    def _of_gauge(self) -> Iterator[Source]:
        if not self.measured or len(rows := self.rows.get("pressure_drop", ())) < 2:
            return
        gauged = self.by_series(lambda _, series: series.samples is None)
        if accuracies.finds_zero(self.study):
            yield Source.of(ZERO, gauged * np.median(self.scale[rows]))
        elif known := accuracies.stated_zero(self.study):
            yield Source.of(ZERO, gauged * known)

        def calibration(setup: Setup, series: Series) -> float:
            """In proportion to the model: to the readings, it would bias the fit low (Peelle's puzzle)."""
            stated = setup.condition.observations.pressure_drop_accuracy
            return stated.of(setup.solution.pressure_drop) if stated and series.samples is None else 0.0

        yield Source.of("pressure gauge", self.by_series(calibration))

    @cached_property
    def _runs(self) -> np.ndarray:
        """From 0 to 1, over the conditions in the order of their flows, and over each one's time."""
        rank = np.argsort(np.argsort([abs(s.condition.bed.mass_flux) for s in self.setups], kind="stable"))
        run = rank[self.owner] + self.points["t"] / (self.points["t"].max() or 1.0)
        return run / (run.max() or 1.0)

    @cached_property
    def _places(self) -> np.ndarray:
        def share(axis: str) -> Callable[[Setup, Series], np.ndarray]:
            def of(setup: Setup, series: Series) -> np.ndarray:
                bed = setup.condition.bed
                start, size = (bed.span[0], bed.width) if axis == "x" else (0.0, bed.length)
                return (series.points[axis] - start) / size * (axis in bed.axes)

            return of

        return np.column_stack([self.by_series(share(axis)) for axis in "xy"])

    def quantity(self, kind: str, rows: np.ndarray) -> Quantity:
        names, sensor = self.sensors
        stated = all(series.stated for _, series, _ in self.parts if series.kind == kind)
        scale = self.scale[rows]
        if kind == "pressure_drop":
            # One gauge. A discrepancy in proportion to its own readings would explain any misfit.
            model = np.abs([self.setups[n].solution.pressure_drop for n in self.owner[rows]])
            sensor, scale = 0 * sensor, np.where(model > 0, model, scale)
        return Quantity(
            kind,
            rows,
            scale,
            self._places[rows],
            self._runs[rows],
            sensor[rows] if (sensor[rows] < max(len(names), 1)).all() else None,
            float(np.median(self.accuracy[rows] / self.scale[rows])) if stated else None,
            self._noises[1][rows],
            not np.isnan(self.accuracy[rows]).any(),
        )

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [self.quantity(kind, rows) for kind, rows in self.rows.items()]

    def slopes(self, unknowns: Sequence[Unknown]) -> np.ndarray:
        return np.column_stack([self.by_setup(lambda setup, u=u: setup.slope(u)) for u in unknowns])  # type: ignore[misc]


def is_weighted(study: Study) -> bool:
    return accuracies.is_measured(study) or any(accuracies.doubted(c, False) for c in study.fitted)


def weighting(study: Study, data: Sequence[Sequence[Series]], fit: Fit) -> Rig | None:
    """The rig at a first fit's values, to weight the next. None if no instrument's errors come into it."""
    if not is_weighted(study):
        return None
    setups = [
        Setup(c, solved(c, fit.values, own, ROUGH), own) for c, own in zip(study.fitted, data, strict=True)
    ]
    return Rig(study, setups, fit.misfit.scatter())


def _scan_error(setup: Setup, series: Series) -> np.ndarray | float:
    """The standard error of a mean of scans."""
    if series.samples is None:
        return _logged_noise(setup, "data.pressure_drop", "Pa")
    scatter = series.samples.scatter
    return 0.0 if scatter is None else np.nan_to_num(scatter) / np.sqrt(series.samples.scans)


def _logged_noise(setup: Setup, key: str, unit: str) -> float:
    text = setup.condition.observations.input_noise.get(key)
    return read_accuracy(text, unit).size if text else 0.0
