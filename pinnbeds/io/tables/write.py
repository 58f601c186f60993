"""CSV output that is safe to open in a spreadsheet."""

from pathlib import Path
from typing import IO, Any

import pandas as pd


def write_csv(frame: pd.DataFrame, target: Path | IO[str], **options: Any) -> None:
    """Write ``frame`` without its index. Text that would start a formula gets a leading apostrophe."""
    texts = {name: frame[name].map(_defused) for name in frame.select_dtypes(exclude=["number", "bool"])}
    safe = frame.copy(deep=False)
    for name, column in texts.items():
        safe[name] = column
    safe.rename(columns=_defused).to_csv(target, index=False, **options)


def _defused(cell: Any) -> Any:
    starts_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if starts_formula else cell
