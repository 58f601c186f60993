"""Small made-up planes with the traits of a heated channel: shear, Reynolds stress and unequal walls.

T depends on v some way upstream, so a model must look at the neighbourhood to find it.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from pinnbeds.channel.isobar import Isobar
from pinnbeds.io.channel import Plane
from pinnbeds.io.channel.conditions import FluidInChannel
from pinnbeds.physics import realgas

HEIGHT, COLD, HOT, PRESSURE = 200e-6, 94.644, 189.288, 6.7916e6
DOCUMENT = {
    "fluid": {"name": "nitrogen", "pressure": "6.7916 MPa"},
    "channel": {"height": "200 um", "cold_wall": "94.644 K", "hot_wall": "189.288 K"},
}
ISOBAR = Isobar.of(FluidInChannel.model_validate(DOCUMENT))
CASE = """problem = "tinn"
[fluid]
name = "nitrogen"
pressure = "6.7916 MPa"
[channel]
height = "200 um"
cold_wall = "94.644 K"
hot_wall = "189.288 K"
[data]
train = ["train/*.csv"]
test = ["test/*.csv"]
"""


def plane(seed, nx=64, ny=24):
    rng = np.random.default_rng(seed)
    eta = 0.5 + 0.5 * np.tanh(1.2 * np.linspace(-1, 1, 2 * ny + 1)[1::2]) / np.tanh(1.2)
    e = eta[:, None]

    def eddies():
        field = gaussian_filter(rng.standard_normal((ny, nx + 40)), (1.5, 2), mode="wrap")
        return field / field.std()

    a, b, c, hidden = (eddies() for _ in range(4))
    here, upstream = slice(20, 20 + nx), slice(17, 17 + nx)
    envelope = np.sqrt(4 * e * (1 - e))
    u = 2.8 * (1 - (1 - e) ** 5) * (1 - e**9)
    u = u + 0.25 * envelope * (0.7 * np.tanh(8 * (e - 0.5)) * a + 0.7 * b)[:, here]
    v = (0.06 + 0.14 * e) * envelope**2 * a[:, here]
    w = 0.12 * envelope * c[:, here]
    # Symmetric in Kirchhoff's potential, so that the walls' heat fluxes balance.
    T = np.interp(
        0.5 * e + 0.25 * (1 - (1 - e) ** 6 + e**6), ISOBAR.potential / ISOBAR.potential[-1], ISOBAR.T
    )
    T = T + 4 * envelope**2 * (-a[:, upstream] + 0.4 * hidden[:, here])
    x, rho = np.arange(nx) * HEIGHT / 20, realgas.density(realgas.NITROGEN, T, PRESSURE)
    return Plane(f"plane {seed}", x, HEIGHT * eta, u, v, T, w, rho)


def table(plane, names=("u", "v", "w", "T")):
    x, y = np.meshgrid(plane.x, plane.y)
    return pd.DataFrame({"x": x.ravel(), "y": y.ravel()} | {n: getattr(plane, n).ravel() for n in names})


def write_case(folder: Path, train=3, test=2, names=("u", "v", "w", "T"), **size):
    for part, seeds in (("train", range(train)), ("test", range(1000, 1000 + test))):
        (folder / part).mkdir(parents=True)
        for seed in seeds:
            table(plane(seed, **size), names).to_csv(folder / part / f"t{seed}.csv", index=False)
    (folder / "case.toml").write_text(CASE)
    return folder
