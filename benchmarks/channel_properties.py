"""How far the fluid model lies from CoolProp's Peng-Robinson and from its reference equations. Takes 5 s.

    python benchmarks/channel_properties.py [RHEA_TABLE]

RHEA_TABLE is a CSV of nitrogen with the columns T/Tc, T, P, rho, cp, cv, c, mu and kappa, in SI.
"""

import sys
from dataclasses import replace

import numpy as np
from CoolProp.CoolProp import AbstractState, PropsSI

from pinnbeds.physics import realgas

FLUIDS = {"Nitrogen": realgas.NITROGEN, "CarbonDioxide": realgas.CARBON_DIOXIDE}
KEYS = {"rho": "D", "cp": "CPMASS", "cv": "CVMASS", "c": "A", "mu": "V", "kappa": "L"}


def gaps(fluid: realgas.Substance, T: np.ndarray, P: float, truth: dict[str, np.ndarray]) -> str:
    state = realgas.properties(fluid, realgas.density(fluid, T, P), T)
    return ", ".join(
        f"{name} {100 * abs(state[name] / true - 1).max():.2g} %" for name, true in truth.items()
    )


if __name__ == "__main__":
    print("Largest gaps from 0.75 to 1.5 Tc")
    for name, fluid in FLUIDS.items():
        T, peer = fluid.critical_temperature * np.linspace(0.75, 1.5, 151), AbstractState("PR", name)
        same = replace(
            fluid,
            molar_mass=peer.molar_mass(),
            critical_temperature=peer.T_critical(),
            critical_pressure=peer.p_critical(),
            acentric_factor=peer.acentric_factor(),
        )
        for ratio in (1.1, 2):
            P = ratio * fluid.critical_pressure
            print(f"{name} at {ratio} Pc")
            print("  Peng-Robinson:", gaps(same, T, P, {"rho": PropsSI("D", "T", T, "P", P, f"PR::{name}")}))
            reference = {ours: PropsSI(key, "T", T, "P", P, name) for ours, key in KEYS.items()}
            print("  reference:", gaps(fluid, T, P, reference))
    for path in sys.argv[1:]:
        _, T, P, *columns = np.loadtxt(path, delimiter=",", skiprows=1).T
        print("RHEA:", gaps(realgas.NITROGEN, T, P[0], dict(zip(KEYS, columns, strict=True))))
