"""What a run produces."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr


@dataclass(frozen=True)
class Result:
    """The summary, the training history, the fields on a grid and the trained model."""

    summary: dict[str, Any]
    history: pd.DataFrame
    fields: xr.Dataset
    model: dict[str, np.ndarray]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    folder: Path | None = None
