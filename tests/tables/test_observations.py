import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.points import read_points
from pinnbeds.bed.readings.section import DataSection
from pinnbeds.errors import InputError
from pinnbeds.io.outputs import replacing_file

X, Y, P, T = "x (m)", "y (m)", "p (Pa)", "T (K)"
BED = BedSection(width="12.5 mm", length="10 mm")


def assert_same(observations, field):
    for kind, header in (("p", P), ("T", T)):
        samples = observations.samples[kind]
        np.testing.assert_allclose([samples.x, samples.y], field[[X, Y]].T, atol=2e-6)
        np.testing.assert_allclose(samples.value, field[header], rtol=1e-9)


def points_of(*arguments):
    return tuple(read_points(*arguments).values())


def bare(field):
    return field.set_axis(list("xypT"), axis=1)


def remedy(refusal):
    """The settings that a message names, as overrides."""
    lines = re.findall(r'((?:axes|origin|units|columns)\.\w+) = ("[^"]*")', str(refusal.value))
    return {f"data.{key}": tomllib.loads(f"a = {value}")["a"] for key, value in lines}


def test_empty_cells_sections_and_strays_are_counted(observe, field):
    field.loc[:99, P] = np.nan
    others = pd.DataFrame({X: [0.001, 0.001, 0.02, 0.0125001], Y: [-0.005, 0.015, 0.005, 0.01], T: 2000.0})
    others.loc[3, T] = 1100
    found = observe(pd.concat([field, others]))
    assert [len(found.samples[kind].x) for kind in "pT"] == [300, 401]
    assert found.samples["T"].x.max() == pytest.approx(0.0125, abs=1e-15)
    assert found.max_temperature == 1100
    assert dict(found.description)["points"] == "401 in the bed, 2 in the open sections, 1 outside"


def test_an_export_may_cover_sections_that_the_case_leaves_out(observe, field):
    whole = pd.concat([field.assign(**{Y: field[Y] + shift}) for shift in (-0.0101, 0, 0.0101)])
    assert_same(observe(whole, bed__inlet_section=None, bed__outlet_section=None), field)


def test_a_pressure_drop_alone(observe):
    found = observe(data__file=None, data__pressure_drop="2 mbar", data__accuracy={"pressure_drop": "1 Pa"})
    assert (found.samples, found.pressure_drop, found.pressure_drop_accuracy.size) == ({}, 200, 1)


def moved(field, x=None, y=None, z=None):
    columns = {
        f"{key} (m)": values for key, values in zip("xyz", (x, y, z), strict=True) if values is not None
    }
    return pd.DataFrame(columns).join(field[[P, T]])


MISPLACED = {
    "swapped": lambda f: moved(f, f[Y], f[X]),
    "flow along z": lambda f: moved(f, f[X], f[X].to_numpy()[::-1] / 2, f[Y]),
    "origin at the inlet of the section": lambda f: moved(f, f[X], f[Y] + 0.01),
    "centred": lambda f: moved(f, f[X] - 0.00625, f[Y] - 0.005),
    "turned and far away": lambda f: moved(f, f[Y] + 1, None, f[X] - 2),
}


@pytest.mark.parametrize("name", MISPLACED)
def test_the_remedy_for_wrong_axes_or_origin_works(observe, field, name):
    with pytest.raises(InputError) as refusal:
        observe(MISPLACED[name](field))
    found = observe(**remedy(refusal)).samples["T"]
    np.testing.assert_allclose(found.y, field[Y], atol=1e-4)
    np.testing.assert_allclose(found.x, field[X], atol=1e-4)


def test_a_stated_origin_does_not_excuse_the_other_axis_or_the_unit(observe, field):
    with pytest.raises(InputError, match=r"origin\.x"):
        observe(moved(field, field[X] - 0.00625, field[Y]), data__origin={"y": "0 m"})
    with pytest.raises(InputError, match="fit in mm instead of cm"):
        scaled = (field * [1000, 1000, 1, 1]).rename(columns={X: "x (cm)", Y: "y (cm)"})
        observe(scaled, data__origin={"x": "0 m", "y": "0 m"})


def test_a_crop_needs_its_origin(observe, field):
    larger = pd.concat([field, field.assign(**{X: field[X] + 0.01251})])
    with pytest.raises(InputError, match="50% of the points lie outside"):
        observe(larger)
    assert_same(observe(data__origin={"x": "0 mm"}), field)


@pytest.mark.parametrize(("factor", "fault"), [(1000, "lies in the bed"), (0.1, "tiny"), (0.001, "tiny")])
def test_a_wrong_unit(observe, field, factor, fault):
    with pytest.raises(InputError, match=fault):
        observe(field * [factor, factor, 1, 1])


def test_flow_against_an_axis(observe, field):
    downward = moved(field, -field[X], 0.01 - field[Y]).assign(**{"u (m/s)": 0.01, "v (m/s)": -0.05})
    with pytest.raises(InputError, match=r'pressure rises.*axes\.flow = "-y"'):
        observe(downward, data__axes={"across": "-x"})
    found = observe(data__axes={"flow": "-Y", "across": "-x"}, data__origin={"y": "10 mm"})
    assert_same(found, field)
    assert (found.samples["u"].value[0], found.samples["v"].value[0]) == (-0.01, 0.05)


def test_a_square_bed_with_swapped_axes(observe, field):
    with pytest.raises(InputError, match=r'changes along x.*axes\.flow = "x"'):
        observe(moved(field, field[Y], field[X] * 0.8), bed__width="10 mm")


def test_radius_and_radial_velocity_from_two_coordinates(observe):
    r, angle, z = np.random.default_rng(0).random((3, 100)) * [[0.025], [6.28], [0.2]]
    columns = {X: 1 + r * np.cos(angle), Y: r * np.sin(angle), "z (m)": z}
    columns |= {"u (m/s)": r * np.cos(angle) - np.sin(angle), "v (m/s)": r * np.sin(angle) + np.cos(angle)}
    table = pd.DataFrame(columns | {"w (m/s)": 0.6})
    found = observe(table, tube=True, data__axes={"flow": "z"}, data__origin={"x": "1 m"}).samples
    np.testing.assert_allclose([found["u"].x, found["u"].y, found["u"].value], [r, z, r], atol=1e-12)
    assert set(found["v"].value) == {0.6}


THERMOCOUPLES = "r,z,T\n0,50,295\n-10,100,315\n20,150,352\n20,200,360\n"


def test_thermocouples_and_taps_in_several_files(observe, tmp_path):
    (tmp_path / "taps_1.csv").write_text("z (mm),p (mbar),p accuracy\n0,3,0.1\n200,1,\n")
    (tmp_path / "taps_2.csv").write_text("z (mm),p (Pa)\n100,7\n")
    settings = {"data__file": ["data.csv", "taps_*.csv", "taps_1.csv"], "tube": True}
    with pytest.raises(InputError, match=r"only some readings of p.*accuracy\.p"):
        observe(THERMOCOUPLES, **settings)
    found = observe(**settings, data__accuracy={"T": "0.9 degF", "p": "2 Pa"}).samples
    np.testing.assert_allclose([found["T"].x, found["T"].accuracy], [[0, 0.01, 0.02, 0.02], [0.5] * 4])
    np.testing.assert_allclose([found["p"].value, found["p"].accuracy], [[300, 100, 7], [10, 2, 2]])
    assert found["p"].source.tolist() == [1, 1, 2]
    assert found["T"].weight.tolist() == [1] * 4


def test_no_units_where_only_one_fits(observe, field):
    assert_same(observe(bare(field) * [1000, 1000, 1, 1], data__pressure_drop="25 Pa"), field)
    assert_same(observe(bare(field).assign(p=field[P] + 1.2e5)), field.assign(**{P: field[P] + 1.2e5}))
    assert observe(field.assign(u=0.001, v=0.06)).samples["u"].value[0] == 0.001


@pytest.mark.parametrize(
    ("change", "line"),
    [
        (lambda f: f.assign(T=f["T"] - 273.15), 'units.T = "degC"'),
        (lambda f: f[f.x > 0.0004].assign(T=f["T"] - 20), "units.T"),
        (lambda f: f.assign(p=f.p / 100), "units.p"),
        (lambda f: f.assign(p=f.p / 1000 + 120), "units.p"),
        (lambda f: f.assign(v=0.05 / 0.3048), "units.velocity"),
        (lambda f: f * [70, 7, 1, 1] + [7, 0, 0, 0], "units.length"),
        (lambda f: pd.DataFrame({"y": [0.2, 0.4, 0.6, 0.8], P: [4, 3, 2, 1]}), "units.length"),
    ],
)
def test_no_units_where_several_fit(observe, field, change, line):
    with pytest.raises(InputError, match=f"no unit.*{line}.*case.toml"):
        observe(change(bare(field)), data__pressure_drop="25 Pa")


def test_the_size_of_a_pressure_does_not_tell_its_unit(observe, field):
    with pytest.raises(InputError, match=r"units\.p"):
        observe(bare(field), bed__pebble_diameter="1 mm")


def test_cartesian_components_win_over_a_solvers_own_axis(observe):
    columns = {X: [0.01, 0], Y: [0.05, 0.15], "z (m)": [0, 0.02], "u (m/s)": [3, 0], "v (m/s)": 1}
    table = pd.DataFrame(columns | {"w (m/s)": [0, 4], "axial-velocity (m/s)": 7, "radial-velocity (m/s)": 9})
    found = observe(table, tube=True).samples
    assert (found["u"].value.tolist(), found["v"].value.tolist()) == ([3, 4], [1, 1])
    assert observe(tube=True, data__columns={"axial": "axial-velocity"}).samples["v"].value[0] == 7


def test_celsius_is_never_guessed(observe):
    celsius = "r (mm),z (mm),T\n0,50,22\n10,100,42\n"
    with pytest.raises(InputError, match="K or degC") as refusal:
        observe(celsius, tube=True)
    assert observe(tube=True, **remedy(refusal)).max_temperature == pytest.approx(315.15)


def test_kinematic_pressure(observe, field):
    table = bare(field).assign(z=0.0, U_x=0.0, U_y=0.05, p=field[P] / 0.08)
    with pytest.raises(InputError, match="kinematic"):
        observe(table)
    with pytest.raises(InputError, match="density = "):
        observe(data__units={"p": "m^2/s^2"})
    assert_same(observe(data__units={"p": "m^2/s^2"}, data__density="0.08 kg/m^3"), field)


def test_a_transient_needs_its_time(observe, field):
    both = pd.concat([(field * [1, 1, 2, 1]).assign(**{"Time (s)": 0.5}), field.assign(**{"Time (s)": 10})])
    with pytest.raises(InputError, match=r"2 times.*where\.'Time \(s\)' = 10"):
        observe(both)
    assert_same(observe(data__where={"Time (s)": 10}), field)
    assert len(observe(data__columns={"time": ""}).samples["T"].x) == 800


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda f: f.assign(**{T: f[T].mask(f.index == 5, -999)}), {}, "line 7: -999.*absolute zero"),
        (lambda f: f.assign(**{Y: f[Y].mask(f.index == 5)}), {}, "line 7: a reading has no 'y"),
        (lambda f: f.assign(**{P: (f[P] + 1.2e5).round(-1)}), {}, "rounding leaves the pressure"),
        (lambda f: f.rename(columns={T: "Gas (K)"}), {}, r'columns\.T = "Gas \(K\)"'),
        (lambda f: f.assign(**{"U (m/s)": 0.05}), {}, r"across the flow.*columns\.axial"),
        (lambda f: f.assign(**{"V (V)": 12}), {}, r'wrong dimension.*columns\.v = ""'),
        (lambda f: f[[P, T]], {}, "no coordinates"),
        (lambda f: f[[X, Y]], {}, "no readings"),
        (lambda f: f.rename(columns={X: "r (m)"}), {}, 'shape = "tube"'),
        (lambda f: f, {"data__file": "other*.csv"}, r"data\.file: no file"),
        (lambda f: f, {"data__columns": {"T": "probe"}}, r"columns\.T is 'probe'"),
        (lambda f: f, {"data__units": {"lenght": "mm"}}, "did you mean 'length'"),
        (lambda f: f, {"data__units": {"T": "mm"}}, "wrong dimension"),
    ],
)
def test_refusals(observe, field, change, settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        observe(change(field), **settings)
    assert "\n" not in str(refusal.value)


def test_points_keep_every_row():
    x, y = points_of(pd.DataFrame({"x (mm)": [12.5, np.nan, 99], "y (mm)": [1, 2, 3]}), None, BED)
    np.testing.assert_array_equal([x, y], [[BED.width, np.nan, 0.099], [0.001, 0.002, 0.003]])


def test_points_have_the_axes_of_the_data(field):
    data = DataSection(axes={"flow": "z"}, origin={"z": "1 m"}, columns={"x": 3})
    assert points_of(pd.DataFrame({X: [0.001], "z (m)": 1.002}), data, BED) == pytest.approx((0.001, 0.002))
    assert points_of(pd.DataFrame({X: [0.001], Y: 0.002}), data, BED) == pytest.approx((0.001, 0.002))
    np.testing.assert_allclose(points_of(bare(field) * 1000, None, BED), field[[X, Y]].T)


def test_si_headers_load_no_heavy_library(tmp_path, field):
    field.to_csv(tmp_path / "a.csv")
    script = (
        "import sys, pinnbeds.bed.readings.observations; from pinnbeds.io.tables import read_table;"
        "read_table(sys.argv[1], 'xT').si('T');"
        "print({'pint', 'scipy', 'meshio', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.csv"], text=True) == "set()\n"


def test_points_have_the_axes_that_the_data_was_read_with(observe):
    tube = BedSection(shape="tube", radius="25 mm", length="200 mm")
    axes = observe("r (mm),z (mm),T (K)\n0,30,300\n20,90,350\n9,180,360\n", tube=True).axes
    points = pd.DataFrame({"x (mm)": [6], "y (mm)": 8, "z (mm)": 100})
    assert points_of(points, None, tube, axes) == pytest.approx((0.01, 0.1))
    assert points_of(points / 20, None, BED, [["y", "z"], ["y"]]) == pytest.approx((0.005, 0.0004))
    for table, bed, unsettled in (
        (points, tube, []),
        (points, tube, [*axes, ["y"]]),
        (points.iloc[:, 1:], BED, [["z", "x"]]),
    ):
        with pytest.raises(InputError, match="does not settle"):
            points_of(table, None, bed, unsettled)


def test_a_pattern_skips_predictions_and_lock_files(observe, field, tmp_path):
    with replacing_file(tmp_path / "predicted.csv") as staged:
        field.to_csv(staged, index=False)
    (tmp_path / "~$data.csv").write_bytes(b"\x05Anna")
    assert [file.name for file in observe(field, data__file="*.csv").files] == ["data.csv"]
    assert_same(observe(data__file="predicted.csv"), field)
    field[1:].to_csv(tmp_path / "predicted.csv")
    with pytest.raises(InputError, match="changed since"):
        observe(data__file="*.csv")


def test_a_row_of_empty_cells_keeps_its_place(tmp_path):
    (path := tmp_path / "points.csv").write_text("id,x,y\n,mm,mm\n,,\na,1,2\nb,,\n\n,nan,nan\n# c\nd,3,4\n")
    x, y = points_of(path, None, BED)
    np.testing.assert_allclose(
        [x * 1e3, y * 1e3], [[np.nan, 1, np.nan, np.nan, 3], [np.nan, 2, np.nan, np.nan, 4]]
    )


def test_points_with_one_column(tmp_path):
    (path := tmp_path / "points.csv").write_text("y (mm)\n5\n")
    with pytest.raises(InputError, match="no column for the coordinate x"):
        points_of(path, None, BED)
