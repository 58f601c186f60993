"""Remake readings.csv by finite elements, with the case's stated noise, and print the gauge's reading."""

from pathlib import Path

import numpy as np
import pandas as pd

from pinnbeds.bed.simulation import simulate_bed
from pinnbeds.io.case import read_case

TRUTH = {"permeability": "8.6e-9 m^2", "conductivity": "0.55 W/(m K)", "wall_coefficient": "95 W/(m^2 K)"}

folder, rng = Path(__file__).parent, np.random.default_rng(0)
solution = simulate_bed(read_case(folder, {"parameters": TRUTH}))
r, z = (axis.ravel() for axis in np.meshgrid([0, 5, 10, 14, 18, 22], [40, 80, 130, 180]))
celsius = solution.at({"x": r / 1000, "y": z / 1000}, "T") - 273.15 + rng.normal(0, 0.5, len(r))
with open(folder / "readings.csv", "w", encoding="utf-8", newline="") as file:
    file.write("Simulated thermocouple readings\n")
    pd.DataFrame({"r (mm)": r, "z (mm)": z, "T (degC)": celsius.round(1)}).to_csv(file, index=False)
print(f'pressure_drop = "{solution.pressure_drop + rng.normal(0, 4):.1f} Pa"')
