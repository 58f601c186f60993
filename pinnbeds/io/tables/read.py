"""From a file or data frame to a table."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pinnbeds.io.tables.table import Column, Source, Table


def read_table(
    source: Source,
    wanted: Iterable[str],
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    section: str | None = "data",
) -> Table:
    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    found = {}
    for key in wanted:
        for header in frame.columns:
            match = re.fullmatch(r"(.*?)\s*(?:[(\[](.*)[)\]])?", header)
            if match and (match[1] == key or header == (columns or {}).get(key)):
                found[key] = Column(header, (units or {}).get(key, match[2]), frame[header].to_numpy(float))
    name = "the data frame" if isinstance(source, pd.DataFrame) else str(source)
    return Table(name, "table", found, np.ones(len(frame), bool))
