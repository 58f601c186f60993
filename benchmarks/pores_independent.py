"""The blanket with pebbles that another group packed in LAMMPS: simulate it, then fit it.

python benchmarks/pores_independent.py PACKING.npz OUT

The packing is from github.com/wangjianfttt/fusion-pebble-bed-heat-transfer-ai (Jian Wang, Wen, Shen, Lei and
Song, CC BY 4.0). It holds ``centres_m`` and ``physical_radius_m``. The wall is at low x,
and the flow is along z.
"""

import sys
from pathlib import Path

import numpy as np

import pinnbeds
from pinnbeds.bed.pores.export import write_pebbles
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.simulation import simulate_pores
from pinnbeds.io.case import read_case
from pinnbeds.io.outputs import replacing_file

if __name__ == "__main__":
    stored, out = np.load(sys.argv[1]), Path(sys.argv[2]).resolve()
    centres = stored["centres_m"]
    with replacing_file(out / "pebbles.csv") as staged:
        write_pebbles(Packing(centres, np.full(len(centres), stored["physical_radius_m"])), staged)
    for name in ("blanket_u005_T700", "blanket_u020_T700"):
        given = {"pores.packing": str(out / "pebbles.csv"), "pores.axes": "xzy"}
        print(name, simulate_pores(read_case(Path(__file__).parents[1] / "cases" / name, given), out / name))
        print(pinnbeds.run(out / name).summary["parameters"], flush=True)
