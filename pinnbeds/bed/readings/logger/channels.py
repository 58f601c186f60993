"""One instrument's column in a log: where it is, its unit, its times and its gaps."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.io.tables import Log
from pinnbeds.io.tables.cells import is_blank
from pinnbeds.io.tables.quantities import ACCURACY, letters, parse_header
from pinnbeds.io.tables.table import listed
from pinnbeds.io.units import conversion, si_unit, spelt

_TIME = re.compile(r"(?i)(?<![a-z])(date\W*time|time\W*stamp|time|elapsed|(uhr)?zeit|x_value)(?![a-z])")
_ABOUT_A_CHANNEL = re.compile(
    rf"(?i)(?<![a-z])(alarm|status|flag|quality|min|max|set\W*point|{ACCURACY})(?![a-z])"
)
_OVERLOAD = 1e30
_MARKERS = [sign * size for sign in (1, -1) for size in (999, 999.9, 999.99, 9999, 9999.9, 99999)]
_MARKERS += [-888.88, -6999, 7999, -3276.8, 3276.7, -32768, 32767, 65535]
_RANGE_ENDS = [-270.0, -200.0, -127.0, 850.0, 1370.0, 1372.0]
"""In degC: what thermometers' converters give for a broken wire."""


@dataclass(frozen=True, eq=False)
class Record:
    """A log, with its columns of times."""

    log: Log

    @cached_property
    def clocks(self) -> list[int]:
        log = self.log
        if (stated := log.settings.columns.get("time")) is not None:
            return log.find(stated)[:1] if stated != "" else []
        found = [column for column in range(len(log.headers)) if self._holds_times(column)]
        return found or self._dates[:1]

    @cached_property
    def head(self) -> "Record":
        """Its first rows, since reading a million clock times takes seconds."""
        cells = self.log.parts[0]
        return Record(replace(self.log, parts=[replace(cells, frame=cells.frame.head(1000))]))

    @cached_property
    def _dates(self) -> list[int]:
        return [column for column in range(len(self.log.headers)) if self.log.is_date(column)]

    @cached_property
    def _seconds(self) -> dict[int, np.ndarray]:
        return {}

    def _holds_times(self, column: int) -> bool:
        log, header = self.log, self.log.headers[column]
        if log.is_clock(column) or log.is_date(column):
            return log.is_clock(column)
        unit = None if "\ufffd" in header else log.unit(column)
        if parse_header(header).name == "ms":  # the thousandths of a clock time in the column before
            return False
        if spelt(unit or ""):
            return si_unit(unit) == "s" and bool(
                without_unit(header) != header or _TIME.search(header) or header.startswith("t")
            )
        is_paired = header.startswith("t") and f"T{header[1:]}" in [one[: len(header)] for one in log.headers]
        return bool(_TIME.search(header) or header == "t" or is_paired)

    def clock_of(self, column: int) -> int | None:
        """The channel's own column of times, by name or just before it, or else the table's."""
        headers = self.log.headers
        name = _stem(headers[column])
        own = [clock for clock in self.clocks if name and _stem(headers[clock]) == name]
        before = [clock for clock in self.clocks if clock < column and clock + 1 not in self.clocks]
        if len(before) == 1 and not own:  # several columns in a row tell the same time in different ways
            told = [clock for clock in self.clocks if clock < column]
            before = [clock for clock in told if si_unit(self.log.unit(clock)) == "s"] or told[:1]
        return next(iter(own or before[::-1] or self.clocks), None)

    def seconds(self, clock: int) -> np.ndarray:
        if clock not in self._seconds:
            seconds = self.log.seconds(clock, self.log.settings.units.get("time"))
            if self._dates and self.log.is_clock(clock) and np.nanmin(seconds) < 86400:
                date = min(self._dates, key=lambda column: abs(column - clock))
                seconds = seconds % 86400 + self.log.seconds(date)
            self._seconds[clock] = seconds
        return self._seconds[clock]

    def find(self, name: str | int) -> int | None:
        """By number, by header with or without its unit, or as words within just one header."""
        log = self.log
        if isinstance(name, int) or name.strip() in log.headers:
            found = log.find(name)
        else:
            parts = re.findall(r"[^\W\d_]+|\d+", without_unit(name))
            words = re.compile(r"(?i)(?<![^\W_])(?<!\d\.)" + r"[\W_]*".join(parts) + r"(?![^\W_]|\.\d)")
            found = [
                column
                for column, header in enumerate(log.headers)
                if parts and column not in self.clocks and words.search(without_unit(header))
            ]
            whole = [
                column
                for column in found
                if words.fullmatch(without_unit(log.headers[column]).strip("()[] "))
            ]
            found = whole or [column for column in found if not is_about_a_channel(log.headers[column])]
        if len(found) > 1:
            headers = listed([log.headers[column] for column in found])
            raise InputError(f"{log.name}: {name!r} could be {headers}: give the whole header, or rename one")
        return next(iter(found), None)


def without_unit(header: str) -> str:
    named = re.fullmatch(
        r"(.+?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])",
        unicodedata.normalize("NFKC", header).strip(),
    )
    unit = named and (named[2] or named[3] or "")
    return named[1] if named and unit and (spelt(unit) or "/" in unit) and ":" not in unit else header.strip()


def is_about_a_channel(header: str) -> bool:
    """Whether it names an alarm, a set point or a statistic, and not the reading."""
    return bool(_ABOUT_A_CHANNEL.search(without_unit(header)))


def unit_in(name: str | int) -> str | None:
    """The unit that follows a column's name in the case."""
    return parse_header(name).unit if isinstance(name, str) and without_unit(name) != name.strip() else None


def _stem(header: str) -> str:
    """What ``t_TC1`` and ``T_TC1`` have in common."""
    return letters(re.sub(r"(?i)^(t|temp(erature)?)(?=[\W_])", "", _TIME.sub("", without_unit(header))))


def is_in(unit: str, si: str) -> bool:
    if known := si_unit(unit):
        return known == (si_unit(si) or si)
    try:
        return bool(conversion(unit, si))
    except ValueError:
        return False


@dataclass(frozen=True, eq=False)
class Channel:
    record: Record
    column: int
    unit: str
    """Empty for a plain number."""
    values: np.ndarray
    """In that unit, with NaN for gaps."""
    marked: int
    """How many cells held a word or a number that stands for no reading."""

    @property
    def header(self) -> str:
        return self.record.log.headers[self.column]

    @property
    def clock(self) -> int | None:
        return self.record.clock_of(self.column)

    def seconds(self, why: str) -> np.ndarray:
        if (clock := self.clock) is None:
            log = self.record.log
            remedy = log.settings.remedy("columns.time", "its header", "")
            raise InputError(f"{log.name}: no column of times among {listed(log.headers)}, {why}: {remedy}")
        return self.record.seconds(clock)


def read_channel(record: Record, column: int, unit: str) -> Channel:
    log = record.log
    values = log.numbers(column, strict=False).copy()
    marked = 0
    if (gaps := np.isnan(values)).any():
        words, counts = np.unique(log.text(column)[gaps].astype(str), return_counts=True)
        if any(re.search(r"(^|\s)\W?\d", word) and "#" not in word for word in words):
            log.numbers(column)  # a mistyped number is refused with its line
        marked = sum(int(count) for word, count in zip(words, counts, strict=True) if not is_blank(word))
    bad = _markers(values, unit)
    values[bad] = np.nan
    return Channel(record, column, unit, values, marked + int(bad.sum()))


def _markers(values: np.ndarray, unit: str) -> np.ndarray:
    """A number that loggers write for an open circuit counts as one only if no reading comes near it."""
    bad, is_temperature = np.abs(values) > _OVERLOAD, si_unit(unit) == "K"
    suspects = np.isin(values, _MARKERS + _RANGE_ENDS * (spelt(unit) == "degC"))
    others = values[np.isfinite(values) & ~bad & ~suspects]
    for marker in np.unique(values[suspects]):
        if len(others):
            gap = max(marker - others.max(), others.min() - marker)
            is_alone = gap > max(np.ptp(others), 200 if is_temperature else 10 * np.abs(others).max())
        else:
            is_alone = len(values) > 2 and marker != 850
        bad |= is_alone & (values == marker)
    if is_temperature:
        factor, offset = conversion(unit, "K")
        bad |= values * factor + offset <= 0
    return bad
