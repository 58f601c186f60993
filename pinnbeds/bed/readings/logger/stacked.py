"""A log with a row for each reading, as plant historians export it."""

from dataclasses import replace

import pandas as pd

from pinnbeds.io.tables import Log
from pinnbeds.io.tables.cells import Cells
from pinnbeds.io.tables.quantities import QUANTITIES, rank


def unstacked(log: Log) -> Log:
    """With a row for each scan, if it names each row's sensor beside one value and no position."""
    headers = list(enumerate(log.headers))
    names = [column for column, header in headers if rank(header, "sensor")]
    values = log.sheet.find("|".join(["value|reading", *QUANTITIES["T"].names, *QUANTITIES["p"].names]))
    values = [column for column in values if not rank(log.headers[column], "time")]
    if (
        len(names) != 1
        or len(values) != 1
        or any(rank(header, key) for _, header in headers for key in "xyzr")
    ):
        return log
    cells = pd.concat([part.frame for part in log.parts])
    sensor = pd.Series(log.text(names[0]), cells.index).str.removesuffix(".0")
    others = [column for column, _ in headers if column not in (names[0], values[0])]
    times = [cells[column] for column in others if rank(log.headers[column], "time") or log.is_date(column)]
    turn = sensor.groupby([sensor, *times], dropna=False).cumcount()
    scan = turn.groupby([*times, turn], dropna=False, sort=False).ngroup()
    wide = pd.DataFrame({"scan": scan, "sensor": sensor, "value": cells[values[0]]})
    wide = wide.pivot(index="scan", columns="sensor", values="value")
    first = cells.loc[~scan.duplicated(), others]
    frame = pd.concat([first, wide.set_axis(first.index)], axis=1, ignore_index=True)
    unit = f" ({log.unit(values[0])})" if log.unit(values[0]) else ""
    sheet = replace(log.sheet, headers=[*(log.headers[n] for n in others), *(name + unit for name in wide)])
    return Log(sheet, log.settings, [Cells(frame, sheet.headers, sheet.decimal, log.parts[0].place)])
