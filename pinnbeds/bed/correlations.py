"""Textbook estimates for beds of equal spheres, to set beside fitted values."""

import math


def kozeny_carman(porosity: float, diameter: float) -> float:
    """Permeability, with Carman's constant of 180."""
    return diameter**2 * porosity**3 / (180 * (1 - porosity) ** 2)


def zehner_schluender(porosity: float, fluid: float, solid: float) -> float:
    """Conductivity without flow, radiation or contact area, from the two phases' conductivities."""
    ratio = solid / fluid
    shape = 1.25 * ((1 - porosity) / porosity) ** (10 / 9)
    n = 1 - shape / ratio
    if abs(n) < 1e-3:  # the closed form is 0/0 at n = 0
        core = (2 * shape + 1) / 3 + n * (3 * shape + 1) / 6
    else:
        logarithm = (1 - 1 / ratio) * shape / n**2 * math.log(ratio / shape)
        core = 2 / n * (logarithm - (shape + 1) / 2 - (shape - 1) / n)
    share = math.sqrt(1 - porosity)
    return fluid * (1 - share + share * core)


def bauer_schluender(stagnant: float, peclet: float, narrowness: float) -> float:
    """k/k_f across the flow, from its ``stagnant`` value and the pebble's diameter over the tube's."""
    return stagnant + peclet / (7 * (2 - (1 - 2 * narrowness) ** 2))


def martin_nilles(stagnant: float, reynolds: float, prandtl: float, narrowness: float) -> float:
    """The wall's Nusselt number, with the arguments of ``bauer_schluender``."""
    return (1.3 + 5 * narrowness) * stagnant + 0.19 * reynolds**0.75 * prandtl ** (1 / 3)


def li_finlayson(reynolds: float) -> float:
    """The wall's Nusselt number, for Reynolds numbers of 20 to 7600."""
    return 0.17 * reynolds**0.79 if 20 <= reynolds <= 7600 else math.nan


def wakao_kaguei(
    mass_flux: float,
    porosity: float,
    diameter: float,
    viscosity: float,
    conductivity: float,
    heat_capacity: float,
) -> float:
    """The exchange coefficient between spheres and a fluid of these properties, per volume of bed."""
    from ht import Nu_Wakao_Kagei

    nusselt = Nu_Wakao_Kagei(mass_flux * diameter / viscosity, viscosity * heat_capacity / conductivity)
    return nusselt * conductivity / diameter * 6 * (1 - porosity) / diameter
