"""x-y planes of a flow, in SI and at cell centres."""

import numpy as np

from pinnbeds.channel.simulate.case import Output
from pinnbeds.channel.simulate.drive import Books
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.medium import Scales, at_enthalpy
from pinnbeds.io.channel.stored import GRADIENTS


def chosen_planes(output: Output, nz: int) -> np.ndarray:
    """Evenly spaced, and including ``nz // 2``."""
    count = output.planes or nz
    return np.sort((nz // 2 + np.arange(count) * nz // count) % nz)


def snapshot(flow: ChannelFlow, books: Books, scales: Scales, output: Output) -> dict[str, np.ndarray]:
    """Fields shaped ``(z, y, x)``, moved back to the walls' frame by a whole number of cells."""
    grid, inside = flow.grid, flow.grid.inside
    planes, (u, v, w) = chosen_planes(output, grid.cells[2]), flow.velocity

    def centred(z: int) -> list[np.ndarray]:
        faces = (u, {"x": 1, "z": z}), (v, {"y": 1, "z": z}), (w, {"z": z + 1})
        return [
            scales.velocity * (inside(f, z=z)[:, planes] + inside(f, **far)[:, planes]) / 2
            for f, far in faces
        ]

    fields = dict(zip("uvw", centred(0), strict=True))
    fields["u"] += scales.velocity * flow.frame
    rho, rho_h = (inside(field)[:, planes] for field in flow.scalars)
    fields["T"] = at_enthalpy(scales.temperatures, rho_h / rho)
    if output.gradients:
        span = 2 * grid.faces[2][1] * scales.length
        fields |= {
            name: (b - a) / span for name, a, b in zip(GRADIENTS, centred(-1), centred(1), strict=True)
        }
    shift = round(books.shift / grid.faces[0][1])
    moved = {
        name: np.roll(values, shift, axis=2).swapaxes(0, 1).astype(np.float32)
        for name, values in fields.items()
    }
    return moved | {"time": np.array(books.time * scales.time)}
