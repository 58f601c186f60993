"""What follows from the output transform's fields."""

import numpy as np

from pinnbeds.bed import equations
from pinnbeds.bed.equations import Vector
from pinnbeds.bed.model import Bed, Parameters
from pinnbeds.bed.network.layout import TEMPERATURES
from pinnbeds.physics.jet import Jet
from pinnbeds.training.formulation import Jets


def conductivities(bed: Bed, region: str, T: Jet | float, parameters: Parameters) -> Vector:
    return bed.conductivities(T, parameters) if region == "bed" else (bed.fluid.conductivity(T),) * 2


def energy(bed: Bed, region: str, x: Jet, fields: Jets, parameters: Parameters) -> Jet:
    """The open sections carry the inlet's mass flux as plug flow, and have no source."""
    T, packed = fields[TEMPERATURES[region]], region == "bed"
    flux = equations.mass_flux(bed, x, fields["stream"]) if packed else (0.0, bed.mass_flux)
    source = bed.source(parameters) if packed else 0.0
    return equations.convection_diffusion(bed, x, T, flux, conductivities(bed, region, T, parameters), source)


def observable(kind: str, bed: Bed, x: Jet, fields: Jets, parameters: Parameters) -> Jet:
    """``p``, ``T``, ``u``, ``v``, ``rho``, ``pressure_drop`` or ``energy_residual`` in the bed."""
    if kind == "T":
        return fields["T"]
    if kind == "energy_residual":
        return energy(bed, "bed", x, fields, parameters)
    p, compression = bed.pressure(fields["drop" if kind == "pressure_drop" else "potential"], fields["drop"])
    if kind in ("p", "pressure_drop"):
        return p
    density = bed.fluid.density(fields["T"]) * compression + 0 * x
    return (
        density
        if kind == "rho"
        else equations.mass_flux(bed, x, fields["stream"])["uv".index(kind)] / density
    )


def inside(bed: Bed, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points moved onto the bed from just outside it, and off the axis, where velocities are 0/0."""
    return np.clip(x, bed.span[0] or 1e-9 * bed.width * bed.radial, bed.span[1]), np.clip(y, 0, bed.length)
