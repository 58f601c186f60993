"""A run's mean profiles beside those that the paper's group publishes (github.com/marc-bernades/LES-TT).

    python benchmarks/channel_profiles.py [RESULTS [FIGURE.png]]

RESULTS is an output folder of the paper's case, by default the shipped one.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from pinnbeds.io.result_csv import read_csv
from pinnbeds.report.style import COLOURS, grid, png

HALF_HEIGHT = 100e-6
PUBLISHED = pd.DataFrame(
    {
        "u (m/s)": [0.38, 0.91, 1.55, 2.12, 2.68, 2.85, 2.75, 2.29, 1.88, 1.35, 0.66],
        "T (K)": [99.0, 105.6, 113.8, 121.0, 128.3, 132.5, 136.7, 142.0, 145.3, 151.0, 166.4],
    },
    index=[0.02, 0.05, 0.1, 0.2, 0.6, 1, 1.4, 1.8, 1.9, 1.95, 1.98],
)


def draw(y: pd.Series, profiles: pd.DataFrame, path: Path) -> None:
    figure, axes = grid(1, 2, top=0.15)
    for plot, name in zip(axes[0], PUBLISHED, strict=True):
        plot.plot(y, profiles[name], color=COLOURS[0], label="pinnbeds")
        plot.plot(PUBLISHED[name], "o", color=COLOURS[1], label="published")
        plot.set(xlabel="y / half-height", ylabel=name)
    axes[0, 0].legend()
    path.write_bytes(png(figure))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "data/channel"
    profiles = read_csv(folder / "profiles.csv")
    y = profiles["y (m)"] / HALF_HEIGHT
    found = PUBLISHED.apply(lambda column: np.interp(column.index, y, profiles[column.name]))
    print(found.join(PUBLISHED.add_prefix("published ")).round(2).T.to_string())
    if sys.argv[2:]:
        draw(y, profiles, Path(sys.argv[2]))
