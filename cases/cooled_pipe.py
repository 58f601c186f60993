"""A heated bed around a cooling pipe, as an ordinary DeepXDE model: one cell of a square array of pipes.

Its readings are simulated, by cases/cooled_pipe/simulate_readings.py. Run it as python cases/cooled_pipe.py
"""

from pathlib import Path

import pinnbeds
from pinnbeds.training.backend import dde


@pinnbeds.register_model(
    "cooled-pipe",
    inputs={"x": "m", "y": "m"},
    outputs={"T": "K"},
    parameters={"pitch": "m", "radius": "m", "coolant": "K"},
    unknowns={"conductivity": "W/(m K)", "heat_source": "W/m^3"},
)
def cooled_pipe(readings, pitch, radius, coolant, conductivity, heat_source):
    pipe = dde.geometry.Disk([0, 0], radius)
    bed = dde.geometry.Rectangle([-pitch / 2] * 2, [pitch / 2] * 2) - pipe

    def conduction(x, T):
        laplacian = dde.grad.hessian(T, x, i=0, j=0) + dde.grad.hessian(T, x, i=1, j=1)
        return conductivity * laplacian + heat_source

    cooled = dde.icbc.DirichletBC(bed, lambda x: coolant, lambda x, on: on and pipe.on_boundary(x))
    mirror = dde.icbc.NeumannBC(bed, lambda x: 0, lambda x, on: on and not pipe.on_boundary(x))
    data = dde.data.PDE(bed, conduction, [cooled, mirror, *readings], num_domain=500, num_boundary=100)
    net = dde.nn.FNN([2, 20, 20, 20, 1], "tanh", "Glorot uniform")
    net.apply_feature_transform(lambda x: x / pitch)
    net.apply_output_transform(lambda x, rise: coolant + 10 * rise)
    return dde.Model(data, net)


if __name__ == "__main__":
    result = pinnbeds.run(Path(__file__).with_suffix("") / "pipe.toml")
    print(result)
