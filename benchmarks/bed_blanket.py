"""The blanket's 20 inversions against least squares through finite elements, and one law for all of them.

python benchmarks/bed_blanket.py
"""

import tempfile
import warnings
from pathlib import Path

import pandas as pd
from bed_cases import ROOT
from bed_peer_fem import least_squares

import pinnbeds

CASES = sorted(ROOT.glob("cases/blanket_u*"))


def each(scratch):
    for folder in CASES:
        summary, peer = pinnbeds.run(folder, scratch, report=False).summary, least_squares(folder, 1.5)
        row = {"case": folder.name, "converged": summary["converged"]}
        for name, found in summary["parameters"].items():
            row |= {
                name: found["value"],
                f"{name} std": found["std"],
                f"{name} %": 100 * (found["value"] / peer[name] - 1),
            }
        yield row | {
            f"{name} %": 100 * (v["model"] / v["data"] - 1) for name, v in summary["verification"].items()
        }


def joint(scratch, left_out):
    conditions = [{"case": f"../{folder.name}", "hold_out": left_out in folder.name} for folder in CASES]
    result = pinnbeds.run(ROOT / "cases/blanket_joint", scratch, 0, {"conditions": conditions}, report=False)
    table = result.tables["conditions"]
    table = table[table["held out"]] if table["held out"].any() else table
    row = {"left out": left_out, "converged": result.summary["converged"]}
    for name, found in result.summary["parameters"].items():
        row |= {name: found["value"], f"{name} std": found["std"]}
    for name, unit in (("pressure_drop", "Pa"), ("max_temperature", "K")):
        row[f"{name} %"] = (
            100 * (table[f"{name} model ({unit})"] / table[f"{name} data ({unit})"] - 1).abs().max()
        )
    return row | {"T rms (K)": table["T rms error (K)"].max()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        print(pd.DataFrame(each(Path(folder))).to_string(float_format="{:.4g}".format), flush=True)
        rows = [joint(Path(folder), part) for part in ("none", "T300", "T900", "u005", "u025")]
        print(pd.DataFrame(rows).to_string(float_format="{:.4g}".format))
