import weakref

import meshio
import pandas as pd
import pytest
import xarray as xr
from line_problem import Line

import pinnbeds
from pinnbeds.errors import InputError, UntrustedError


@pytest.fixture
def results(case):
    return pinnbeds.run(case, report=False).folder


@pytest.fixture
def frames(tmp_path):
    paths = [tmp_path / f"frame{number}.csv" for number in (2, 10)]
    for path, x in zip(paths, (1, 2), strict=True):
        path.write_text(f"x (m),y (m)\n{x},0\n{-x},1\n")
    return paths


def test_a_pattern_gives_the_frames_in_their_order(results, frames, tmp_path):
    table = pinnbeds.predict(str(results), str(tmp_path / "frame*.csv"))
    assert table["T (K)"].tolist() == [3, -3, 6, -6]
    assert table["source"].unique().tolist() == [str(path) for path in frames]


def test_a_dataframe_with_an_option_of_the_problem(results):
    table = pinnbeds.predict(pinnbeds.load(results), pd.DataFrame({"x (m)": [1.0]}), offset=1)
    assert table.to_dict("list") == {"x (m)": [1], "T (K)": [4]}


def test_each_output_format(results, frames, tmp_path, command):
    for name in ("out.csv", "out.csv", "out.nc", "out.vtu"):
        assert (
            command("predict", results, *frames, "--out", tmp_path / name, "--set", "offset=1").exit_code == 0
        )
    expected = [4, -2, 7, -5]
    assert pd.read_csv(tmp_path / "out.csv")["T (K)"].tolist() == expected
    stored = xr.load_dataset(tmp_path / "out.nc")["T"]
    assert (stored.values.tolist(), stored.units) == (expected, "K")
    assert meshio.read(tmp_path / "out.vtu").point_data["T"].tolist() == expected


def test_a_csv_is_written_without_holding_the_frames(results, frames, tmp_path, monkeypatch):
    seen = []

    def predict(self, result, sources):
        for _ in sources:
            assert sum(table() is not None for table in seen) <= 2
            table = pd.DataFrame({"T (K)": [1.0]})
            seen.append(weakref.ref(table))
            yield table

    monkeypatch.setattr(Line, "predict", predict)
    monkeypatch.setattr(pd.DataFrame, "assign", lambda table, **_: table)  # so that `seen` follows it
    assert len(pd.read_csv(pinnbeds.predict(results, frames * 5, tmp_path / "out.csv"))) == 10


def test_a_refused_frame_leaves_no_partial_output(results, frames, tmp_path):
    frames[1].write_text("a\n1\n")
    with pytest.raises(InputError, match="no x column"):
        pinnbeds.predict(results, frames, tmp_path / "out.csv")
    assert not list(tmp_path.glob("*out.csv*"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("frame2.csv", "is also an input"),
        ("frame10.csv", "not an earlier output"),
        ("out.xlsx", "unknown output"),
    ],
)
def test_outputs_that_are_refused(results, frames, tmp_path, name, message):
    before = [path.read_text() for path in frames]
    with pytest.raises(InputError, match=message):
        pinnbeds.predict(results, frames[0], tmp_path / name)
    assert [path.read_text() for path in frames] == before


def test_an_option_of_another_problem_is_refused(results, frames, tmp_path, command):
    ended = command("predict", results, frames[0], "--out", tmp_path / "out.csv", "--scale", "1 um")
    assert ended.exit_code == 2
    assert "scale" in ended.stderr


def test_an_untrusted_result_never_predicts_silently(case, frames, tmp_path, command):
    command("run", case, "--set", "fate=untrusted", "--no-report")
    with pytest.raises(UntrustedError, match="does not fit"):
        pinnbeds.predict(case, frames)
    words = "predict", case, frames[0], "--out", tmp_path / "out.csv"
    assert command(*words).exit_code == 3
    assert not (tmp_path / "out.csv").exists()
    assert command(*words, "--untrusted").exit_code == 3
    assert (tmp_path / "out.csv").exists()
    with pytest.warns(UserWarning, match="cannot be trusted"):
        pinnbeds.load(case).evaluate(1, 1)
