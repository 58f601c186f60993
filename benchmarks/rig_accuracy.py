"""The shipped rigs against their truths, and the published pressure drops against Ergun's constants.

python benchmarks/rig_accuracy.py
"""

from rig_cases import TRUTH, exact, shipped

import pinnbeds

PUBLISHED = {"ergun_points": (1e-3, 0.4), "helium_drops": (1e-3, 0.373)}
"""The pebbles' diameter and the porosity."""


def ergun_constants(parameters, diameter, porosity):
    """The viscous and the inertial one, each with its standard error."""
    permeability, forchheimer = parameters["permeability"], parameters["forchheimer"]
    viscous = diameter**2 * porosity**3 / (1 - porosity) ** 2 / permeability["value"]
    factor = diameter * porosity**3 / (1 - porosity)
    inertial = [factor * (forchheimer[key] or float("nan")) for key in ("value", "std")]
    return (viscous, viscous * permeability["std"] / permeability["value"]), tuple(inertial)


def main():
    for name, truth in TRUTH.items():
        noisy, clean = (pinnbeds.run(case(name)).summary for case in (shipped, exact))
        print(f"{name}: verified {noisy['converged']}, and without noise {clean['converged']}")
        for key, true in truth.items():
            found, error = noisy["parameters"][key], clean["parameters"][key]["value"] / true - 1
            apart = (found["value"] - true) / found["std"]
            shown = f"{found['value']:.5g} +- {found['std']:.2g} ({apart:+.1f} standard errors)"
            print(f"  {key} {shown}; without noise {error:+.3%}")
    for name, bed in PUBLISHED.items():
        summary = pinnbeds.run(shipped(name)).summary
        constants = ", ".join(
            "{:.4g} +- {:.2g}".format(*one) for one in ergun_constants(summary["parameters"], *bed)
        )
        print(f"{name}: verified {summary['converged']}, Ergun's constants {constants}", *summary["reasons"])


if __name__ == "__main__":
    main()
