"""Clock times and dates, as loggers write them."""

import contextlib
import re

import numpy as np
import pandas as pd

_DAY = 86400.0
_STAMP = (
    r"(?i)^(?P<date>.*?)[\sT,_]*(?<![\d:])(?P<first>\d+):(?P<second>\d\d)(?::(?P<third>\d\d))?"
    r"(?P<fraction>[.,:]\d+)?\s*(?:(?P<half>[AP])\.?M\.?)?\s*(?:Z|UTC|GMT)?$"
)
_ORDERS = [f"{order} {year}" for order in ("%d %m", "%m %d", "%d %b", "%b %d") for year in ("%Y", "%y")]
_ORDERS += ["%Y %m %d", "%y %m %d", "%d %B %Y", "%B %d %Y", "%a %b %d %Y"]


def is_clock(cell: str) -> bool:
    return len(cell) < 64 and bool(re.match(r"(?i)[-\w./, ]*?\d:\d\d[-+\d:.,\sapmzutcg]*$", cell))


def is_date(cell: str) -> bool:
    return bool(re.fullmatch(r"\d{1,4}([-./])(\d\d?|[A-Za-z]{3})\1(\d\d?|\d{4})", cell))


def clock_seconds(stamps: pd.Series, unit: str | None = None) -> np.ndarray:
    """Seconds from 1970, or from the first midnight if there are no dates. NaN for what is no time.

    ``unit`` is "h" or "min", that of the first field in a time such as 11:30.
    """
    with contextlib.suppress(ValueError):
        moments = pd.to_datetime(stamps, format="ISO8601", utc=True)
        return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)
    if is_date(stamps.max()):
        return _dates(stamps.where(stamps != ""))
    parts = stamps.str.extract(_STAMP)
    first, second, third = (parts[key].astype(float).to_numpy() for key in ("first", "second", "third"))
    fraction = ("0." + parts["fraction"].str[1:]).astype(float).fillna(0).to_numpy()
    half, dated = parts["half"].str.upper(), parts["date"].fillna("") != ""
    if np.isnan(third).all() and not (dated.any() or half.notna().any() or unit == "h"):
        if not (fraction.any() or unit == "min"):
            raise ValueError("11:30 may be hh:mm or mm:ss: add which to the header, in brackets")
        return _unwrapped(60 * first + second + fraction, 3600)
    hours = np.where(half.notna(), first % 12 + 12 * half.isin(["P"]), first)
    seconds = 3600 * hours + 60 * second + np.nan_to_num(third) + fraction
    return seconds + _dates(parts["date"].where(dated)) if dated.any() else _unwrapped(seconds, _DAY)


def _unwrapped(seconds: np.ndarray, period: float) -> np.ndarray:
    """A clock that steps back by most of its period has started again."""
    steps = pd.Series(seconds).ffill().diff().to_numpy()
    return seconds + period * np.cumsum(steps < -period / 2) if np.nanmax(seconds) < period else seconds


def _dates(dates: pd.Series) -> np.ndarray:
    """Of the orders of day and month that suit every date, the one that keeps the days closest."""
    index, distinct = pd.factorize(dates)
    words = pd.Series(distinct).str.replace(r"\W+", " ", regex=True).str.strip()
    readings = [pd.to_datetime(words, format=order, errors="coerce") for order in _ORDERS]
    if not (readings := [days for days in readings if days.notna().all()]):
        raise ValueError("its dates have no one known form: write them as 2026-03-02 11:30:00")
    days = min(readings, key=lambda days: days.max() - days.min())
    return np.append((days - pd.Timestamp(0)).dt.total_seconds(), np.nan)[index]
