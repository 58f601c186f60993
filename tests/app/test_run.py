import gc
import json
import subprocess
import sys

import pandas as pd
import pytest
import xarray as xr
from line_problem import Line, write_case
from matplotlib.figure import Figure

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_results_folder_loads_as_it_was_run(case):
    run = pinnbeds.run(str(case), seed=7, overrides={"gain": 2})
    names = {"summary.json", "fields.nc", "fields.vtu", "model.npz", "history.csv", "report.html", "map.png"}
    assert names <= set(contents(case / "results"))
    summary = json.loads((case / "results/summary.json").read_text(), parse_constant=pytest.fail)
    assert summary["parameters"] == {"slope": {"value": 6.0, "std": None, "unit": "K/m"}}
    assert (summary["format"], summary["seed"], summary["case"]) == (1, 7, {"problem": "line", "gain": 2})

    loaded = pinnbeds.load(case)
    assert loaded.summary == run.summary
    xr.testing.assert_identical(loaded.fields, run.fields)
    pd.testing.assert_frame_equal(loaded.history, run.history)
    pd.testing.assert_frame_equal(loaded.tables["points"], run.tables["points"])
    assert loaded.evaluate([1, 2], 0.5, offset=1)["T (K)"].tolist() == [7, 13]
    assert loaded.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="choose from map, T"):
        loaded.plot("pressure")


def test_the_data_hash_follows_the_data_and_not_its_place(tmp_path):
    hashes = [
        pinnbeds.check(write_case(tmp_path / f"{n}", slope)).data_hash for n, slope in enumerate([1, 1, 2])
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def test_results_beside_the_data_leave_the_data_alone(case):
    before = contents(case)
    for _ in range(2):
        results = pinnbeds.run(case, out=case, report=False)
    assert before.items() <= contents(case).items()
    assert results.summary["tables"] == {"points": "points-2.csv"}


def test_a_taken_destination_is_refused_before_training(case, tmp_path, command):
    (tmp_path / "report.html").write_text("mine")
    ended = command("run", case, "--out", tmp_path, "--set", "fate=crash")
    assert ended.exit_code == 2
    assert "report.html: is not an earlier output" in ended.stderr


@pytest.mark.parametrize("where", ["solve", "figures"])
def test_an_interrupted_run_leaves_earlier_results_whole(case, command, monkeypatch, where):
    pinnbeds.run(case, report=False)
    before = contents(case / "results")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Line, where, interrupt)
    assert command("run", case, "--set", "gain=2").exit_code == 130
    assert contents(case / "results") == before


def test_a_broken_figure_does_not_cost_the_results(case, monkeypatch):
    monkeypatch.setattr(Line, "figures", lambda *_: {"broken": lambda: 1 / 0})
    with pytest.warns(UserWarning, match="broken could not be drawn"):
        pinnbeds.run(case)
    assert pinnbeds.load(case).converged


def test_an_untrusted_run_warns_and_exits_with_3(case, command):
    with pytest.warns(UntrustedWarning, match="does not fit"):
        results = pinnbeds.run(case, overrides={"fate": "untrusted"})
    assert not results.converged
    for page in ((case / "results/report.html").read_text(), results._repr_html_()):
        assert "NOT TO BE TRUSTED" in page
        assert "&lt;b&gt;line" in page and "<b>" not in page
    ended = command("run", case, "--set", "fate=untrusted", "--no-report")
    assert ended.exit_code == 3
    assert "does not fit" in ended.stdout
    assert not (case / "results/report.html").exists()


def test_the_report_can_be_drawn_later(case, command):
    stale = pinnbeds.run(case, report=False)
    pinnbeds.run(case, report=False, overrides={"gain": 2})
    with pytest.raises(InputError, match="another run"):
        stale.write_report()
    assert command("report", case / "results").exit_code == 0
    assert "data:image/png" in (case / "results/report.html").read_text()
    assert pinnbeds.load(case).parameters["slope"]["value"] == 6


def test_case_files_in_one_folder_keep_their_own_results(case):
    (case / "double.toml").write_text('extends = "case.toml"\ngain = 2')
    for file in ("case.toml", "double.toml"):
        pinnbeds.run(case / file, report=False)
    slopes = [pinnbeds.load(case / "results" / name).parameters["slope"]["value"] for name in ("", "double")]
    assert slopes == [3, 6]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "problem=lines"], "problem: 'lines' is not a registered problem"),
        (["--set", "problem="], "problem: missing"),
        (["--seed", "-1"], "seed: should be a whole number"),
    ],
)
def test_bad_input_is_one_line_and_exit_status_2(case, command, words, message):
    ended = command("run", case, *words)
    assert ended.exit_code == 2
    assert len(ended.stderr.splitlines()) == 1
    assert message in ended.stderr
    assert not (case / "results").exists()


@pytest.mark.parametrize("name", ["summary.json", "fields.nc", "model.npz", "history.csv"])
def test_load_names_a_damaged_or_missing_file(case, name):
    path = pinnbeds.run(case, report=False).folder / name
    path.write_bytes(path.read_bytes()[: 0 if name.endswith(".csv") else 40])
    with pytest.raises(InputError, match=f"{name}: is damaged"):
        pinnbeds.load(path.parent)
    path.unlink()
    with pytest.raises(InputError, match=name):
        pinnbeds.load(path.parent)


def test_runs_leave_no_figures_or_results_behind(case):
    def alive():
        gc.collect()
        return sum(issubclass(type(item), Figure | pinnbeds.Results) for item in gc.get_objects())

    before = alive()
    pinnbeds.run(case)
    assert alive() == before


def test_help_imports_no_numerical_library():
    script = """
import sys
from pinnbeds.cli import main
for words in ([], ["run"], ["simulate"]):
    main([*words, "--help"], standalone_mode=False)
assert not {"numpy", "pydantic", "tensorflow"} & set(sys.modules)
"""
    shown = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert all(verb in shown for verb in ("sweep", "predict", "compare", "pores"))


def test_only_training_imports_tensorflow(tmp_path):
    folder = pinnbeds.new(tmp_path / "bed", "heated_tube")
    pinnbeds.run(folder, report=False)
    script = """
import sys, pinnbeds
pinnbeds.check(sys.argv[1])
result = pinnbeds.load(sys.argv[1])
result.write_report()
assert result.fields["T"].units == "K"
assert not {"tensorflow", "deepxde"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script, folder], check=True)
    assert (folder / "results/profiles.png").exists()
