import csv

import meshio
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from pinnbeds.io.result_csv import read_csv, write_csv
from pinnbeds.io.result_vtu import write_vtu

TEXT = st.text(st.sampled_from('ab =+-@,;"%\n\t'), min_size=1)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXT, st.floats(), st.integers(-9, 9)), min_size=1, max_size=5))
def test_csv_keeps_every_cell_and_starts_no_formula(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    table = pd.DataFrame(rows, columns=["=name", "value", "count"])
    write_csv(table, path)
    with path.open(newline="") as file:
        assert not any(row[0].startswith(tuple("=+-@\t")) for row in csv.reader(file))
    pd.testing.assert_frame_equal(read_csv(path), table, check_exact=True, check_dtype=False)


def test_a_large_csv_keeps_twelve_digits_and_its_gaps(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 9, (20_001, 2)), columns=["a", "b"])
    table.loc[::7, "b"] = np.nan
    write_csv(table, tmp_path / "table.csv")
    np.testing.assert_allclose(read_csv(tmp_path / "table.csv"), table, rtol=1e-11)


@pytest.mark.parametrize("dims", [("y", "x"), ("x", "y")])
def test_vtu_puts_each_value_at_its_point(tmp_path, dims):
    grid = xr.Dataset(coords={"x": [0.0, 1, 3], "y": [0.0, 2], "condition": ["<a>", "b"]})
    field = (grid.x + 10 * grid.y).transpose(*dims)
    fields = grid.assign(
        u=field, v=-field, T=xr.concat([field, 2 * field], grid.condition), profile=2 * grid.y
    )
    write_vtu(fields, tmp_path / "fields.vtu")
    mesh = meshio.read(tmp_path / "fields.vtu")
    expected = mesh.points @ [1, 10, 0]
    assert set(mesh.point_data) == {"u", "v", "velocity", "T_0", "T_1"}
    np.testing.assert_array_equal(mesh.point_data["T_1"], 2 * expected)
    np.testing.assert_array_equal(mesh.point_data["velocity"], np.outer(expected, [1, -1, 0]))
    x, y, _ = mesh.points[mesh.cells_dict["quad"]].T
    areas = (x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)).sum(axis=0) / 2
    assert sorted(areas) == [2, 4]
