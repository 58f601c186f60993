"""How much does the stated pressure drop matter? A sweep from Python, with overridden settings.

The blanket's five cases at 700 K are fitted as they are, and then to their interior pressures
alone. A packing is looser at its ends, so the second fit finds a lower permeability.

    python cases/sweep_blanket.py
"""

from pathlib import Path

import pinnbeds

cases = Path(__file__).parent / "blanket_u*_T700"
stated = pinnbeds.sweep(cases, out="results/stated")
interior = pinnbeds.sweep(cases, out="results/interior", overrides={"data.pressure_drop": None})

table = stated[["case", "permeability"]].assign(interior=interior["permeability"])
table["change (%)"] = 100 * (table["interior"] / table["permeability"] - 1)
print(table.to_string(index=False))
