"""Write readings.csv: 40 thermocouples with a noise of 0.1 K, in a bed of 0.8 W/(m K), by scikit-fem."""

from pathlib import Path

import numpy as np
import pandas as pd
from skfem import Basis, ElementTriP1, MeshTri, condense, solve
from skfem.models.poisson import laplace, unit_load

PITCH, RADIUS, COOLANT, SOURCE, CONDUCTIVITY = 0.1, 0.01, 25.0, 2e4, 0.8


def simulated_readings(noise=0.1, count=40):
    """An eighth of the cell is meshed, along rays from the pipe. Its other edges are mirrors."""
    square = MeshTri.init_tensor(np.linspace(0, 1, 160), np.linspace(0, np.pi / 4, 80))
    outward, angle = square.p
    distance = RADIUS * (PITCH / 2 / np.cos(angle) / RADIUS) ** outward
    basis = Basis(MeshTri(distance * np.array([np.cos(angle), np.sin(angle)]), square.t), ElementTriP1())
    system = CONDUCTIVITY * laplace.assemble(basis), SOURCE * unit_load.assemble(basis)
    rise = solve(*condense(*system, D=np.flatnonzero(outward == 0)))

    rng = np.random.default_rng(0)
    nodes = rng.choice(len(rise), count, replace=False)
    x, y = 1e3 * rng.permuted(basis.mesh.p[:, nodes], axis=0) * rng.choice([-1, 1], (2, count))
    return pd.DataFrame(
        {"x (mm)": x, "y (mm)": y, "T (degC)": COOLANT + rise[nodes] + rng.normal(0, noise, count)}
    )


if __name__ == "__main__":
    simulated_readings().round(3).to_csv(Path(__file__).with_name("readings.csv"), index=False)
