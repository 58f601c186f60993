"""Tables with a row for each reading, which give only the coordinates that matter."""

import numpy as np
import pandas as pd
import pytest

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.readings.file import read_readings
from pinnbeds.bed.readings.points import read_points
from pinnbeds.bed.readings.section import KEYS
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case
from pinnbeds.io.tables import read_with

TUBE = {
    "problem": "packed-bed",
    "bed": {"shape": "tube", "radius": "25 mm", "length": "200 mm"},
    "fluid": {"name": "helium", "pressure": "1 bar"},
    "inlet": {"velocity": "0.6 m/s", "temperature": "293 K"},
    "walls": {"outer": "373 K"},
    "data": {"file": "data.csv"},
}
LINE = {"bed.dimensions": 1}
STORE = LINE | {
    "bed.porosity": 0.4,
    "initial.temperature": "20 degC",
    "solid": {"density": "2600 kg/m3", "heat_capacity": "900 J/kgK"},
}
STAGNANT = {"inlet": None, "fluid": None}


@pytest.fixture
def read(tmp_path):
    def readings(text, settings, rows=None):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        case = Case(tmp_path / "case.toml", (("case.toml", TUBE),)).overridden(settings)
        valid = case.validate(BedCase)
        table = read_with(tmp_path / "data.csv", KEYS, valid.data.settings)
        return read_readings(table, case, valid.data, valid.bed, rows)

    return readings


def test_a_radius_alone_or_a_height_alone(read):
    radii, heights = "r (mm),T (degC)\n1,90\n2,80\n", "Height (cm),T (degC)\n5,30\n15,60\n"
    found = read(radii, STAGNANT)
    np.testing.assert_allclose([found.x, found.y], [[0.001, 0.002], [0.1, 0.1]])
    found = read(heights, LINE)
    np.testing.assert_allclose([found.x, found.y], [[0.0125, 0.0125], [0.05, 0.15]])
    assert found.labels == {"y": ("Height", "cm"), "T": ("T", "degC")}
    for text, settings in ((radii, {}), (heights, {}), (radii, LINE), (heights, STAGNANT)):
        with pytest.raises(InputError, match=r"no column for the (coordinate|radius)"):
            read(text, settings)


def test_profiles_of_a_store_that_is_charged_from_the_top(read):
    z = np.linspace(20, 150, 60)
    table = pd.DataFrame(
        {"time (min)": np.repeat([0, 30], 60), "z (mm)": [*z, *z], "T (K)": [*z + 300, *z + 400]}
    )
    settings = STORE | {"data.axes.flow": "-z"}
    with pytest.raises(InputError, match=r'origin\.z = "0\.2 m"'):
        read(table.to_csv(index=False), settings)
    found = read(table.to_csv(index=False), settings | {"data.origin.z": "0.2 m"})
    np.testing.assert_allclose([found.y, found.t], [0.2 - table["z (mm)"] / 1000, table["time (min)"] * 60])
    assert (found.labels["y"], found.labels["t"]) == (("distance from the inlet", "mm"), ("time", "min"))
    with pytest.raises(InputError, match=r"2 times.*\[initial\]"):
        read(table.to_csv(index=False), LINE)


def test_clock_times_and_sensor_names(read):
    text = "Date;Time;Sensor;z [mm];T [°C]\n31.03.2026;23:00:00;7;50;20,5\n02.04.2026;01:00:00;8;90;21\n"
    found = read(text, STORE)
    assert (np.ptp(found.t), found.is_clock, found.sensor.tolist()) == (26 * 3600, True, ["7", "8"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z (mm),T (K)\n50,300\n", "no column for the time"),
        ("time,z (mm),T (K)\n0,50,300\n", r"units\.time"),
        ("time (s),z (mm),T (K)\n0,50,300\n,90,300\n", "line 3: a row has no 'time"),
    ],
)
def test_a_transient_needs_each_readings_time(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, STORE)


def test_pressure_losses_at_taps(read):
    text = "velocity (m/s),z (mm),pressure loss (kPa)\n0.5,50,1\n0.5,150,6\n1,50,2\n1,150,14\n"
    assert read(text, {}, np.array([2, 3])).values["p"].tolist() == [-2000, -14000]
    assert read(text + "0,50,0.2\n0,150,0.1\n", {}, np.array([4, 5])).values["p"].tolist() == [-200, -100]
    assert read("z (mm),dP (Pa)\n50,30\n150,10\n", {}).values["p"].tolist() == [30, 10]
    assert list(read("r (mm),z (mm),T (K),dP (Pa)\n0,50,300,9\n5,150,320,9\n", {}).values) == ["T"]


def test_points_have_the_coordinates_that_the_bed_has():
    bed = BedCase.model_validate(TUBE).bed
    points = read_points(pd.DataFrame({"z (mm)": [50], "t (h)": 2}), None, bed, [["z"]], ("y", "t"))
    assert points == pytest.approx({"x": 0.0125, "y": 0.05, "t": 7200})
    points = read_points(
        pd.DataFrame({"r (mm)": [5], "time": "11:30:00"}), None, bed, [["", "r"]], "xt", 39600
    )
    assert points == pytest.approx({"x": 0.005, "y": 0.1, "t": 1800})
