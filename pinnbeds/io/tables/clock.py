"""Clock times and dates, as loggers write them."""

import contextlib
import re

import numpy as np
import pandas as pd

_DAY = 86400.0
# The two sides of a stamp's first colon.
_BEFORE = r"(?i)^(?P<date>.*?)[\sT,_]*(?<!\d)(?P<first>\d+)$"
_AFTER = (
    r"(?i)^(?P<second>\d\d)(?::(?P<third>\d\d))?(?P<fraction>[.,:]\d+)?"
    r"\s*(?:(?P<half>[AP])\.?M\.?)?\s*(?:Z|UTC|GMT)?$"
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
    texts = stamps.tolist()
    before, i = _fields([text.partition(":")[0] for text in texts], _BEFORE)
    after, j = _fields([text.partition(":")[2] for text in texts], _AFTER)
    first, dates = before["first"].astype(float).to_numpy()[i], before["date"].replace("", np.nan)
    second, third = (after[key].astype(float).to_numpy()[j] for key in ("second", "third"))
    fraction = after["fraction"].fillna(".0").str.replace("[,:]", ".", regex=True).astype(float).to_numpy()[j]
    noon = after["half"].map({"A": 0, "a": 0, "P": 12, "p": 12}).to_numpy(float)[j]
    if np.isnan(third).all() and np.isnan(noon).all() and dates.isna().all() and unit != "h":
        if not (fraction.any() or unit == "min"):
            raise ValueError("11:30 may be hh:mm or mm:ss: add which to the header, in brackets")
        return _unwrapped(60 * first + second + fraction, 3600)
    hours = np.where(np.isnan(noon), first, first % 12 + noon)
    seconds = 3600 * hours + 60 * second + np.nan_to_num(third) + fraction
    if dates.isna().all():
        return _unwrapped(seconds, _DAY)
    return seconds + _dates(dates, month_first=bool(re.search(r"(?i)\d\s*[AP]\.?M", stamps.max())))[i]


def _fields(texts: list[str], pattern: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Those of each distinct text, and each text's row among them. A long log repeats most of its texts."""
    index, distinct = pd.factorize(np.array(texts, object))
    return pd.Series(distinct, dtype=object).str.extract(pattern), index


def _unwrapped(seconds: np.ndarray, period: float) -> np.ndarray:
    """A clock that steps back by most of its period has started again."""
    steps = pd.Series(seconds).ffill().diff().to_numpy()
    return seconds + period * np.cumsum(steps < -period / 2) if np.nanmax(seconds) < period else seconds


def _dates(dates: pd.Series, month_first: bool = False) -> np.ndarray:
    """Of the orders of day and month that suit every date, the one that keeps the days closest.

    A tie goes to the day first or, as is usual beside AM and PM, to the ``month_first``.
    """
    orders = sorted(_ORDERS, key=lambda order: month_first and not order.startswith("%m"))
    index, distinct = pd.factorize(dates)
    words = pd.Series(distinct).str.replace(r"\W+", " ", regex=True).str.strip()
    readings = [pd.to_datetime(words, format=order, errors="coerce") for order in orders]
    if not (readings := [days for days in readings if days.notna().all()]):
        raise ValueError("its dates have no one known form: write them as 2026-03-02 11:30:00")
    days = min(readings, key=lambda days: days.max() - days.min())
    return np.append((days - pd.Timestamp(0)).dt.total_seconds(), np.nan)[index]
