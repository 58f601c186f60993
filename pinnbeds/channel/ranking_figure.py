"""The mutual-information ranking as bars."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pinnbeds.report.style import COLOURS, grid


def ranking_figure(table: pd.DataFrame) -> Figure:
    figure, axes = grid(size=(4.5, 0.28 * len(table)), left=1.1, top=0.15)
    plot, rows, height = axes[0, 0], np.arange(len(table)), 0.8 / table.shape[1]
    for n, (target, values) in enumerate(table.items()):
        plot.barh(rows - 0.4 + n * height, values, height, align="edge", color=COLOURS[n], label=target)
    plot.set_yticks(rows, table.index)
    plot.set(xlabel="mutual information (nats)", ylim=(len(table) - 0.5, -0.5))
    plot.legend(loc="lower right")
    return figure
