import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.conditions import Operating
from pinnbeds.bed.readings.draft import draft_files
from pinnbeds.bed.readings.observations import read_observations
from pinnbeds.errors import InputError
from pinnbeds.io.case import read_case

ANSWERS = {
    "inlet_section": "0 mm",
    "outlet_section": "0 mm",
    "heat_source": "0 W/m^3",
    "name": "helium",
    "pressure": "1 bar",
    "velocity": "0.05 m/s",
    "temperature": "700 K",
    "left": "635 K",
    "right": "symmetry",
}


def drafted(tmp_path, table):
    table.to_csv(file := tmp_path / 'my "data".csv', index=False)
    return draft_files(file, tmp_path / "case")["case.toml"]


def test_the_draft_reads_once_every_placeholder_is_filled(tmp_path, field):
    text = drafted(tmp_path, field.rename(columns={"y (m)": "z (m)"}))
    assert set(re.findall(r'(?m)^(\w+) = "\?', text)) == set(ANSWERS)
    (tmp_path / "case").mkdir()
    for key, answer in ANSWERS.items():
        (tmp_path / "case/case.toml").write_text(text)
        with pytest.raises(InputError):
            read_case(tmp_path / "case").validate(BedCase)
        text = re.sub(rf'(?m)^{key} = "[^"]*"', f'{key} = "{answer}"', text)
    (tmp_path / "case/case.toml").write_text(text)
    case = read_case(tmp_path / "case")
    valid = case.validate(BedCase)
    assert (valid.bed.width, valid.bed.length) == pytest.approx((0.0125, 0.01), rel=0.01)
    assert len(read_observations(Operating(case.name, case), valid.data, valid.bed).samples["T"].x) == len(
        field
    )


def test_sizes_that_the_data_cannot_tell(tmp_path, field):
    assert tomllib.loads(drafted(tmp_path, field[:24]))["bed"]["width"] == "? mm"
    with_outlet = pd.concat([field, field.assign(**{"y (m)": field["y (m)"] + 0.01, "p (Pa)": 0.0})])
    assert tomllib.loads(drafted(tmp_path, with_outlet))["bed"]["length"] == "? mm"


def test_a_tube_with_flow_against_z(tmp_path):
    area, angle, z = np.random.default_rng(0).random((3, 3000))
    x, y = 25 * np.sqrt(area) * [np.cos(7 * angle), np.sin(7 * angle)]
    table = pd.DataFrame({"x (mm)": x, "y (mm)": y, "z (mm)": 200 * z, "p": z, "T (K)": 300, "Temp (K)": 310})
    case = tomllib.loads(drafted(tmp_path, table))
    assert (case["bed"]["shape"], case["bed"]["radius"], list(case["walls"])) == ("tube", "25 mm", ["outer"])
    assert {key: case["data"][key] for key in ("axes", "origin", "units", "columns")} == {
        "axes": {"flow": "-z"},
        "origin": {"z": "? mm"},
        "units": {"p": "?"},
        "columns": {"T": "?"},
    }


def test_an_axisymmetric_export_is_a_tube(tmp_path):
    x, y = np.random.default_rng(0).random((2, 2000)) * [[0.3], [0.02]]
    columns = {"nodenumber": range(2000), "x-coordinate": x, "y-coordinate": y, "temperature": 300}
    case = tomllib.loads(
        drafted(tmp_path, pd.DataFrame(columns | {"axial-velocity": 1, "radial-velocity": 0}))
    )
    assert (case["bed"]["shape"], case["bed"]["radius"], case["data"]["axes"]) == (
        "tube",
        "20 mm",
        {"flow": "x"},
    )
