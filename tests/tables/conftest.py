import numpy as np
import pandas as pd
import pytest
import tomli_w
from bed_cases import BLANKET

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.conditions import Operating
from pinnbeds.bed.readings.observations import read_observations
from pinnbeds.io.case import read_case

SLAB = BLANKET | {
    "bed": BLANKET["bed"] | {"porosity": 0.4},
    "unknowns": {"permeability": {}, "conductivity": {}},
    "data": {"file": "data.csv"},
}
TUBE = SLAB | {
    "bed": {"shape": "tube", "radius": "25 mm", "length": "200 mm"},
    "inlet": {"velocity": "0.6 m/s", "temperature": "293 K"},
    "walls": {"outer": {"ambient": "373 K", "coefficient": "100 W/(m^2 K)"}},
}


@pytest.fixture
def field():
    """Evenly scattered points of the slab, with fields that suit its case."""
    x, y = np.random.default_rng(1).random((2, 400)) * [[0.0125], [0.01]]
    T = 635 + 400 * np.sin(x / 0.0125 * np.pi / 2)
    return pd.DataFrame({"x (m)": x, "y (m)": y, "p (Pa)": 2500 * (0.01 - y), "T (K)": T})


@pytest.fixture
def observe(tmp_path):
    """Read a frame or text as a case's data. Double underscores in a setting's key stand for dots."""

    def read(data=None, tube=False, **settings):
        if data is not None:
            text = data if isinstance(data, str) else data.to_csv(index=False)
            (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        (tmp_path / "case.toml").write_text(tomli_w.dumps(TUBE if tube else SLAB))
        case = read_case(tmp_path, {key.replace("__", "."): value for key, value in settings.items()})
        valid = case.validate(BedCase)
        return read_observations(Operating(case.name, case), valid.data, valid.bed)

    return read
