"""The packed-bed scale model of Wang et al. (2024), Table 1, as residuals of jets."""

from typing import Any

from pinnbeds.bed.model import Bed, Parameters
from pinnbeds.physics.jet import Jet

Vector = tuple[Any, Any]


def divergence(bed: Bed, x: Jet, vector: Vector) -> Jet:
    return (bed.metric(x) * vector[0]).dx / bed.metric(x) + vector[1].dy


def mass_flux(bed: Bed, x: Jet, stream: Jet) -> Vector:
    """``rho V`` from a stream function, which satisfies continuity identically."""
    return -stream.dy / bed.metric(x), stream.dx / bed.metric(x)


def continuity(bed: Bed, x: Jet, flux: Vector) -> Jet:
    """div(rho V) = 0"""
    return divergence(bed, x, flux)


def darcy(bed: Bed, p: Jet, T: Jet, flux: Vector, parameters: Parameters) -> Vector:
    """grad p + (mu / kappa + beta rho |V|) V = 0"""
    resistance = bed.resistance(T, flux, parameters)
    return p.dx + resistance * flux[0], p.dy + resistance * flux[1]


def conduction(T: Jet, conductivities: Vector) -> Vector:
    """Fourier's heat flux."""
    return -conductivities[0] * T.dx, -conductivities[1] * T.dy


def convection_diffusion(bed: Bed, x: Jet, T: Jet, flux: Vector, conductivities: Vector, source: Any) -> Jet:
    """rho cp V.grad T - div(lambda grad T) - q = 0"""
    convected = bed.fluid.heat_capacity(T) * (flux[0] * T.dx + flux[1] * T.dy)
    return convected + divergence(bed, x, conduction(T, conductivities)) - source
