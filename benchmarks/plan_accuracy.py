"""Planned errors against fits of simulated experiments, and twelve planned thermocouples against a grid.

python benchmarks/plan_accuracy.py [EXPERIMENTS]

Each of the 100 experiments is a whole fit, so it takes a minute.
"""

import sys
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import pinnbeds

TRUTH = {"permeability": 8.6e-9, "conductivity": 0.55, "wall_coefficient": 95.0}
GUESSES = {"permeability": "8.6e-9 m^2", "conductivity": "0.55 W/(m K)", "wall_coefficient": "95 W/(m^2 K)"}
EXACT = {
    "inlet.velocity": "0.6 m/s +- 0",
    "inlet.temperature": "20 degC +- 0",
    "walls.outer.ambient": "100 degC +- 0",
    "data.accuracy.position": "0 mm",
}


def tube():
    """The heated tube before it has data."""
    case = tomllib.loads((Path(__file__).parents[1] / "cases/heated_tube/case.toml").read_text())
    case["parameters"] |= GUESSES
    return case | {"data": {"accuracy": case["data"]["accuracy"]}}


def experiment(sensors, errors):
    """The fit of a rig whose inputs, gauge, offsets and positions are so many of their accuracies off."""
    (flow, inlet, jacket, gauge), (offsets, across, along) = errors[:4], errors[4:].reshape(3, -1)
    real = {
        "inlet.velocity": f"{0.6 * (1 + 0.02 * flow)} m/s",
        "inlet.temperature": f"{20 + inlet} degC",
        "walls.outer.ambient": f"{100 + jacket} degC",
    }
    bed = pinnbeds.simulate_bed(tube(), overrides=real, samples=1)
    r, z = np.abs(sensors["r (mm)"] + 0.5 * across).clip(0, 25), sensors["z (mm)"] + 0.5 * along
    T = bed.evaluate(r / 1000, z / 1000)["T (K)"] + 0.5 * offsets
    log = pd.DataFrame([T.to_numpy()], columns=sensors["sensor"] + " (K)")
    data = {"file": log, "sensors": sensors, "pressure_drop": f"{bed.pressure_drop + 4 * gauge} Pa"}
    return pinnbeds.run(tube(), overrides={"data": data})


def gains():
    """The case's sensors are a plain grid: four radii at three depths, in the middles of equal cells."""
    r, z = (
        np.ravel(axis) for axis in np.meshgrid((np.arange(4) + 0.5) * 25 / 4, (np.arange(3) + 0.5) * 200 / 3)
    )
    grid = {"data.sensors": pd.DataFrame({"sensor": range(1, 13), "r (mm)": r, "z (mm)": z})}
    for title, changes in (("default accuracies", {}), ("exact inputs and positions", EXACT)):
        layouts = pinnbeds.plan(tube(), 12, overrides=grid | changes).tables["layouts"]
        print(title, layouts.to_string(index=False), sep="\n")


def against_experiments(count):
    """The draws are made uncorrelated and of unit variance, or 100 would only show a scatter to 7 %."""
    plan = pinnbeds.plan(tube(), 12)
    normal = np.random.default_rng(0).normal(size=(count, 40))
    normal = np.linalg.qr(normal - normal.mean(axis=0))[0] * np.sqrt(count - 1)
    warnings.simplefilter("ignore")
    fits = [experiment(plan.tables["sensors"], errors) for errors in normal]
    print(f"{sum(fit.converged for fit in fits)} of {count} verified")
    for name, truth in TRUTH.items():
        values, stds = (
            np.array([fit.parameters[name][key] for fit in fits], float) for key in ("value", "std")
        )
        planned, scatter = plan.parameters[name]["std"], np.sqrt(np.nanmean((values - truth) ** 2))
        print(
            f"{name}: planned {planned / truth:.2%}, rms miss {scatter / truth:.2%} "
            f"({planned / scatter - 1:+.1%}), median reported {np.nanmedian(stds) / truth:.2%}, "
            f"{np.isnan(values).sum()} undetermined"
        )


if __name__ == "__main__":
    gains()
    against_experiments(max(int(sys.argv[1]), 41) if sys.argv[1:] else 100)
