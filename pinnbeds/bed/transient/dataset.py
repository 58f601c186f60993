"""A transient's fields on a grid in space and time, with the heat that it stores."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from pinnbeds.bed.dataset import FIELDS, bed_dataset
from pinnbeds.bed.transient.energy import stored
from pinnbeds.bed.transient.solution import Transient, survey


def transient_dataset(solution: Transient, values: Mapping[str, np.ndarray]) -> xr.Dataset:
    """``values`` are on the lattice of ``survey``."""
    bed = solution.bed
    lines, plane = survey(bed), bed_dataset(bed, 2, {})
    attributes = {axis: plane[axis].attrs for axis in "xy"} | {"t": {"long_name": "time", "units": "s"}}
    shape = [len(line) for line in lines.values()]
    variables = {
        name: (list(lines), values[name].reshape(shape), {"long_name": title, "units": unit})
        for name, (title, unit) in FIELDS.items()
        if name in values
    }
    energy = {"long_name": "heat stored since the start", "units": "J" if bed.radial else "J/m"}
    variables["stored_energy"] = ["t"], stored(solution, lines["t"]), energy
    return xr.Dataset(
        variables, {axis: (axis, line, attributes[axis]) for axis, line in lines.items()}, plane.attrs
    )
