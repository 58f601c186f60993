"""A run of scans over which the inputs stay level, and the part of it in which the bed has settled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinnbeds.bed.readings.logger.signals import LONG, Signals, UnsteadyError, column_means

_PARTS = 4
_FALSE_ALARM = 1e-5


def hold_start(signals: Signals, end: int) -> int:
    """Back to a step in an input, or to where its means over 1, 2, 4... scans leave a narrow band."""
    if not signals.inputs:
        return 0
    drift, reach = signals.drift(signals.values[end - 1, : signals.inputs]), 64
    largest = 1 + (2 * np.log(len(signals.values))) ** 0.5  # of so many normal deviates, with a margin
    while True:
        back = signals.values[max(end - reach, 0) : end, : signals.inputs][::-1]
        noise = signals.noise(end - len(back), end, signals.inputs)
        steps = (np.abs(np.diff(back, axis=0)) > drift + 2**0.5 * largest * noise).any(axis=1)
        length, means, size = 1 + int(steps.argmax()) if steps.any() else len(back), back, 1
        while len(means := means[: length // size]) > 1:
            spread = np.maximum.accumulate(means) - np.minimum.accumulate(means)
            if (left := (spread > 3 * drift + 10 * noise / size**0.5).any(axis=1)).any():
                length = size * int(left.argmax())
            means, size = (means[:-1:2] + means[1::2]) / 2, 2 * size
        if length < len(back) or end <= reach:
            return end - length
        reach *= 4


@dataclass(frozen=True)
class Hold:
    """The rows from ``start`` up to ``end``."""

    signals: Signals
    start: int
    end: int
    taken: int
    """The first row of the next stretch that was found steady."""

    @property
    def last(self) -> int:
        return len(self.signals.values)

    def stretch(self, is_log: bool, longest: int) -> np.ndarray | None:
        count, is_thermal = self.end - self.start, bool(len(self.signals.thermometers))
        if count == 1 and is_log and self.last > 1:
            return None
        end = self._level_end()
        least = max(min(3, count), -(-count // 3)) if is_log or is_thermal else 1
        if end - self.start < least:
            return None
        starts = end - np.unique(np.linspace(least, end - self.start, 40).astype(int))
        columns = None if is_log or is_thermal else self.signals.inputs
        if not (steady := self._steady(starts, np.full(len(starts), end), columns)).any():
            return None
        start = int(starts[steady][-1])
        if not is_log:
            return np.arange(start, end)
        if not self._is_plateau(start, end) or not self._has_answered(start, end, longest):
            return None
        self._require_no_other_level(start, end)
        if self._is_creeping(end):
            return None
        if start > self.start and end - start >= LONG:  # its first part barely passed
            start = (start + end) // 2
        return np.arange(start, end)

    def fault(self) -> UnsteadyError:
        """The largest change in its last third or, if nothing drifts there, since the scan before it."""
        for start in (self.end - max((self.end - self.start) // 3, 3), self.start - 1):
            rows = np.arange(max(start, 0), min(max(self.end + (start < 0), 3), self.last))
            block, part = self.signals.values[rows], max(len(rows) // _PARTS, 1) if start >= self.start else 1
            change = np.nan_to_num(column_means(block[-part:]) - column_means(block[:part]))
            usual = self.signals.drift(column_means(block)) / 3 + 4 * self._noise / part**0.5
            if (sizes := np.nan_to_num(np.abs(change) / usual)).max() > 1:
                break
        return UnsteadyError(rows, int(sizes.argmax()), float(change[sizes.argmax()]))

    @cached_property
    def _noise(self) -> np.ndarray:
        return self.signals.noise(self.start, self.end)

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Running sums and counts, without the single scans that jump out and back."""
        block = self.signals.values[self.start : self.end]
        sums = np.zeros((len(block) + 1, block.shape[1]), order="F")
        counts = np.zeros(sums.shape, np.int32, order="F")
        most = self.signals.most_noise(column_means(block[-100:]))
        for column, values in enumerate(block.T):
            known = np.isfinite(values)
            if len(values) >= LONG:
                steps = np.diff(values)
                jumps = np.minimum(np.abs(steps[1:]), np.abs(steps[:-1])) > most[column]
                known[1:-1] &= ~(jumps & (steps[1:] * steps[:-1] < 0))
            np.cumsum(np.where(known, values, 0.0), out=sums[1:, column])
            np.cumsum(known, out=counts[1:, column])
        return sums, counts

    def _means(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between the rows along the last axis of ``edges``, with the number of scans in each."""
        sums, counts = (np.diff(running[edges - self.start], axis=-2) for running in self._sums)
        return sums / np.where(counts, counts, np.nan), counts

    def _level(self, start: int, end: int) -> np.ndarray:
        return self._means(np.array([start, end]))[0][0]

    def _steady(self, starts: np.ndarray, ends: np.ndarray, columns: int | None = None) -> np.ndarray:
        """Whether, beyond the drift that does not matter, the parts of each window differ by noise."""
        from scipy.special import chdtri

        parts, counts = self._means(np.linspace(starts, ends, _PARTS + 1, axis=1).round().astype(int))
        level = self._means(np.column_stack([starts, ends]))[0]
        excess = np.maximum(np.abs(parts - level) - self.signals.drift(level) / 2, 0)
        scores = counts * (excess / np.maximum(self._noise, 1e-9 * self.signals.drift(level))) ** 2
        scores = np.nan_to_num(scores[..., :columns])
        return scores.sum(axis=(1, 2)) <= chdtri((_PARTS - 1) * max(scores.shape[2], 1), _FALSE_ALARM)

    def _level_end(self) -> int:
        """Without the last scans, if the inputs have already set out for their next values."""
        if self.end - self.start < LONG:
            return self.end
        later = self.signals.values[(self.start + self.end) // 2 : self.end, : self.signals.inputs]
        level = np.median(later, axis=0)
        near = np.abs(later - level) <= self.signals.drift(level) + 3 * self._noise[: self.signals.inputs]
        return self.end - int(near.all(axis=1)[::-1].argmax())

    def _is_plateau(self, start: int, end: int) -> bool:
        """Whether an input is clearly flatter here than its neighbours would make it on a ramp."""
        count = end - start
        after = (self.end, min(self.end + count, self.last))
        before = (max(self.start - count, 0), self.start)
        if self.end < self.last and (verdict := self._is_flatter(start, end, *after)) is not None:
            return verdict
        if self.taken < after[1]:  # it is the approach to that stretch
            return False
        return (self.start == 0 and self.end == self.last) or (
            self.start > 0 and bool(self._is_flatter(start, end, *before))
        )

    def _is_flatter(self, start: int, end: int, low: int, high: int) -> bool | None:
        """Than on a ramp to the rows from ``low`` up to ``high``. None if the inputs are the same there."""
        inputs, count = self.signals.values[:, : self.signals.inputs], end - start
        level, half = inputs[start:end].mean(axis=0), max(count // 2, 1)
        change = inputs[low:high].mean(axis=0) - level
        ramp = change / ((low + high - start - end) / 2) * (count - half)
        own = inputs[end - half : end].mean(axis=0) - inputs[start : start + half].mean(axis=0)
        doubt = 3 * self._noise[: self.signals.inputs] * (2 / half) ** 0.5
        moves, own = np.abs(change) > self.signals.drift(level), np.sign(ramp) * own
        is_flatter, keeps_pace = own + doubt < 0.8 * np.abs(ramp), own - doubt > 0.8 * np.abs(ramp)
        if not (moves & (np.abs(change) > doubt / 2)).any():
            return None
        return bool((moves & is_flatter).any() and not (moves & keeps_pace).any())

    def _is_creeping(self, end: int) -> bool:
        """Whether the mean temperature has far to go, by Aitken's rule on the last three quarters."""
        part, columns = (end - self.start) // 4, self.signals.thermometers
        if part < 2 or not len(columns):
            return False
        changes = np.diff(self._means(end - part * np.arange(3, -1, -1))[0][:, columns], axis=0)
        if not (known := np.isfinite(changes).all(axis=0)).any():
            return False
        earlier, later = changes[:, known].mean(axis=1) * np.sign(changes[1, known].mean())
        later -= 2.5 * np.linalg.norm(self._noise[columns][known]) / known.sum() * (2 / part) ** 0.5
        drift = self.signals.drift(self.signals.values[self.start])[columns].min()
        return bool(later > drift / 2 and earlier > 0 and later**2 > drift * (earlier - later))

    def _before(self) -> np.ndarray:
        """The temperatures before the hold. A log may open with the whole bed at one."""
        T = self.signals.values[max(self.start - 1, 0), self.signals.thermometers]
        return T if self.start > 0 else np.full(len(T), column_means(T))

    def _differ(self, T: np.ndarray, other: np.ndarray) -> np.ndarray:
        columns = self.signals.thermometers
        least = 5 * self.signals.drift(self.signals.values[self.start])[columns] + 10 * self._noise[columns]
        return (np.abs(T - other) > least).any(axis=-1)

    def _has_answered(self, start: int, end: int, longest: int) -> bool:
        """Just after an input is changed the temperatures are level too, because they have yet to move.

        If they have not moved, the hold must be among the long ones, and not a pulse of a thermostat.
        """
        signals, level, count = self.signals, self._level(start, end), self.end - self.start
        beside = signals.values[self.start - 1 if self.start else min(self.end, self.last - 1)]
        if not len(columns := signals.thermometers) or self._differ(level[columns], beside[columns]):
            return True
        is_switched = (np.abs(level - beside) > 3 * signals.most_noise(level))[: signals.inputs].any()
        return 4 * count >= longest and not (is_switched and LONG * count < self.last)

    def _require_no_other_level(self, start: int, end: int) -> None:
        """An earlier plateau under the same inputs shows that an input is missing from the case."""
        length, columns = max((end - start) // 2, 3), self.signals.thermometers
        if start - self.start < length or not len(columns):
            return
        starts = np.unique(np.linspace(self.start, start - length, 20).astype(int))
        starts = starts[self._steady(starts, starts + length)]
        levels = self._means(np.column_stack([starts, starts + length]))[0][:, 0, columns]
        change = self._level(start, end)[columns] - levels
        is_far = (np.abs(change) > self.signals.most_noise(self._level(start, end))[columns]).any(axis=1)
        for found in np.flatnonzero(is_far & self._differ(levels, self._before())):
            worst = int(np.nanargmax(np.abs(change[found])))
            raise UnsteadyError(
                np.arange(starts[found], end), columns[worst], change[found, worst], settles=True
            )
