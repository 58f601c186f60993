"""The forward model of a case whose parameters are all given, and simulated samples of it."""

from pathlib import Path

import numpy as np
import pandas as pd

from pinnbeds.bed.build import read_bed, require_parameters, with_local_density
from pinnbeds.bed.case import BedCase
from pinnbeds.bed.dataset import bed_dataset
from pinnbeds.bed.elements.mesh import BedMesh
from pinnbeds.bed.elements.solver import BedSolution, solve_bed
from pinnbeds.errors import UntrustedError
from pinnbeds.io import result_folder
from pinnbeds.io.case import Case
from pinnbeds.io.netcdf import write_netcdf
from pinnbeds.io.outputs import replacing
from pinnbeds.io.portable import without_places
from pinnbeds.io.result_csv import write_csv
from pinnbeds.io.result_vtu import write_vtu

GROUP, FILES = "forward", ("summary.json", "fields.nc", "fields.vtu", "samples.csv")


def simulate_bed(case: Case, refinement: float = 2.0) -> BedSolution:
    if "conditions" in case.document:
        raise case.error(
            "conditions", "the forward model takes one condition: simulate each as a case of its own"
        )
    settings = case.validate(BedCase)
    if settings.bed.unknown_ends:
        raise case.error(
            "bed.unknown_ends", "the forward model needs both ends' conditions: remove this line"
        )
    bed, parameters = read_bed(case, settings), settings.values
    needed = ["permeability", "conductivity", *["wall_coefficient"] * bed.shares_coefficient]
    require_parameters(case, needed, parameters, ", here or on the command line")
    solution = solve_bed(BedMesh(bed, parameters, refinement), parameters)
    if reason := solution.out_of_range():
        raise UntrustedError(reason)
    # The potential does not depend on how density follows pressure, so that can be settled now.
    solution.mesh.bed = with_local_density(case, settings, bed, solution.drop)
    return solution


def sample(solution: BedSolution, count: int, noise: float = 0.0, seed: int = 0) -> pd.DataFrame:
    """Points scattered evenly over the volume. ``noise`` is a share of each field's range."""
    rng, bed = np.random.default_rng(seed), solution.mesh.bed
    power = 2 if bed.radial else 1
    x, y = (
        rng.uniform(bed.span[0] ** power, bed.span[1] ** power, count) ** (1 / power),
        rng.uniform(0, bed.length, count),
    )
    table = {"r (m)" if bed.radial else "x (m)": x, "y (m)": y}
    for kind, unit in (("p", "Pa"), ("T", "K")):
        clean = solution.at(x, y, kind)
        table[f"{kind} ({unit})"] = clean + rng.normal(0, noise * np.ptp(clean), count)
    return pd.DataFrame(table)


def write_forward(case: Case, solution: BedSolution, samples: pd.DataFrame, folder: Path) -> None:
    bed = solution.mesh.bed
    x, y = (axis.ravel() for axis in np.meshgrid(*bed.grid(101)))
    fields = bed_dataset(bed, 101, {kind: solution.at(x, y, kind) for kind in "pTuv"})
    summary = {
        "format": result_folder.FORMAT,
        "simulated": "bed",
        "pressure_drop": solution.pressure_drop,
        "max_temperature": solution.max_temperature,
        "parameters": solution.parameters,
        "case": case.document,
    }
    with replacing(folder, GROUP) as stage:
        result_folder.write_summary(without_places(result_folder.plain(summary), case.folder), stage)
        write_netcdf(fields, stage.path("fields.nc"))
        write_vtu(fields, stage.path("fields.vtu"))
        write_csv(samples, stage.path("samples.csv"))
