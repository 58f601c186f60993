"""Nothing lost, nothing stale, and nothing given away."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from line_problem import Line, write_case

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError
from pinnbeds.io.portable import without_places

TESTS = Path(__file__).parents[1]
STORED = TESTS / "stored/format_1"
PREAMBLE = f"""
import sys
sys.path.insert(0, {str(TESTS)!r})
import pinnbeds, line_problem
pinnbeds.register(line_problem.Line())
"""


def slope(folder):
    return pinnbeds.load(folder).parameters["slope"]["value"]


def test_an_untrusted_run_keeps_the_verified_one_aside(case, command):
    pinnbeds.run(case)
    ended = command("run", case, "--set", "fate=untrusted", "--set", "gain=10")
    assert ended.exit_code == 3 and "earlier-verified" in ended.stdout
    with pytest.warns(UntrustedWarning):
        pinnbeds.run(case, overrides={"fate": "untrusted", "gain": 20}, report=False)
    assert (slope(case), slope(case / "results/earlier-verified")) == (60, 3)
    assert (case / "results/earlier-verified/report.html").exists()

    pinnbeds.run(case, overrides={"gain": 2}, report=False)
    with pytest.warns(UntrustedWarning, match="subfolder earlier-verified-2"):
        pinnbeds.run(case, overrides={"fate": "untrusted"}, report=False)
    assert [slope(folder) for folder in sorted(case.glob("results/earlier*"))] == [3, 6]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_gives_one_line_and_keeps_the_results(case):
    pinnbeds.run(case, report=False)
    script = """
import resource
from pinnbeds.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
main(["run", sys.argv[1], "--set", "gain=2"])
"""
    command = [
        sys.executable,
        "-B",
        "-c",
        PREAMBLE + script,
        case,
    ]  # the limit would cut bytecode files short
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2
    assert ended.stderr.splitlines()[-1].endswith("choose another --out") and "Traceback" not in ended.stderr
    assert slope(case) == 3


@pytest.mark.filterwarnings("error::UserWarning")
def test_runs_into_one_folder_take_turns(case):
    script = "for gain in range(1, 9): pinnbeds.run(sys.argv[1], overrides={'gain': gain}, report=False)"
    other = subprocess.Popen([sys.executable, "-W", "error::UserWarning", "-c", PREAMBLE + script, case])

    def run_and_read(gain):
        while other.poll() is None:
            pinnbeds.run(case, overrides={"gain": gain}, report=False)
            found = pinnbeds.load(case)
            assert found.model["slope"] == found.history["slope"][1] == found.parameters["slope"]["value"]

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run_and_read, [10, 20]))
    assert other.returncode == 0
    assert not list(case.glob("results/*-edited*")) and not list(case.glob("results/*-2*"))


def test_a_model_from_another_run_is_refused(case, tmp_path):
    pinnbeds.run(case, report=False)
    other = pinnbeds.run(case, tmp_path / "other", overrides={"gain": 2}, report=False)
    (case / "results/.pinnbeds-results.json").unlink()
    shutil.copy(other.folder / "model.npz", case / "results")
    with pytest.raises(InputError, match=r"is not the model that summary\.json describes"):
        pinnbeds.load(case)


def test_the_release_stored_no_hash_but_another_model_is_still_refused(tmp_path):
    folder = shutil.copytree(STORED / "validation", tmp_path / "mixed")
    shutil.copy(STORED / "sweep/blanket_u005_T700/model.npz", folder)
    with pytest.raises(InputError, match="is not the model"):
        pinnbeds.load(folder)


def test_no_missing_key_of_a_stored_bed_is_a_traceback(tmp_path):
    folder = shutil.copytree(STORED / "tube", tmp_path / "tube")
    summary, points = (
        json.loads((folder / "summary.json").read_text()),
        pd.DataFrame({"r (m)": [0], "y (m)": 0.1}),
    )

    def refused():
        try:
            result = pinnbeds.load(folder)
            assert repr(result) and result._repr_html_() and result.figures
            pinnbeds.predict(result, points)
        except InputError:
            return True
        return False

    assert not refused()
    needed = set()
    for key in summary:
        (folder / "summary.json").write_text(json.dumps({k: v for k, v in summary.items() if k != key}))
        needed |= {key} if refused() else set()
    assert {"converged", "conditions"} <= needed
    (folder / "summary.json").write_text(json.dumps(summary))
    np.savez(folder / "model.npz", unrelated=0)
    assert refused()


def test_results_copied_without_hidden_files_are_reported(case, tmp_path, command):
    source = pinnbeds.run(case).folder
    copy = shutil.copytree(source, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    (copy / "mine.png").write_bytes(b"my own picture")
    for _ in range(2):
        assert command("report", copy).exit_code == 0
    assert {p.name for p in copy.glob("[!.]*")} == {p.name for p in source.glob("[!.]*")} | {"mine.png"}

    (copy / ".pinnbeds-results.json").unlink()
    (copy / "report.html").write_text("my own page")
    assert command("report", copy).exit_code == 2
    assert (copy / "report.html").read_text() == "my own page"


def test_no_result_holds_an_absolute_path(tmp_path, monkeypatch):
    case, solve = write_case(tmp_path / "my rig"), Line.solve

    def telling(*arguments):
        result = solve(*arguments)
        result.summary.update(notes=[f"{case / 'points.csv'}: two rows"], reasons=[f"see {case}/case.toml"])
        return result

    monkeypatch.setattr(Line, "solve", telling)
    result = pinnbeds.run(case, tmp_path / "out/run", overrides={"map": str(tmp_path / "private/map.csv")})
    assert (result.summary["notes"], result.summary["case"]["map"]) == (["points.csv: two rows"], "map.csv")
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("x (m)\n1\n")
    pinnbeds.predict(result, str(tmp_path / "?.csv"), tmp_path / "out/predicted.csv")
    (case / "points.csv").unlink()
    with pytest.warns(UntrustedWarning):
        pinnbeds.sweep([case, tmp_path / "absent"], tmp_path / "out/sweep")
    for file in (tmp_path / "out").rglob("*"):
        assert file.is_dir() or tmp_path.name.encode() not in file.read_bytes(), file


def test_units_and_relative_paths_are_not_taken_for_places():
    texts = ["0.3 W/m/K", "1/s", "/s", "data/x.csv", "../data/x.csv", "kg/data/x"]
    assert without_places(texts, Path("/data"), [Path("/x.csv")]) == texts


def test_a_sweep_redoes_a_case_whose_code_changed(tmp_path):
    write_case(tmp_path / "bed")
    script = """
def factor():
    import law
    return FACTOR * law.FACTOR
class Mine(line_problem.Line):
    def solve(self, study, seed, progress):
        return super().solve((study[0], {"gain": factor()}), seed, progress)
pinnbeds.register(Mine())
print(*pinnbeds.sweep("bed").loc[0, ["slope", "skipped"]])
"""

    def sweep(own, imported):
        (tmp_path / "law.py").write_text(f"FACTOR = {imported}")
        (tmp_path / "script.py").write_text(f"{PREAMBLE}FACTOR = {own}{script}")
        return subprocess.check_output([sys.executable, "-B", "script.py"], cwd=tmp_path, text=True).strip()

    found = [sweep(1, 1), sweep(1, 1), sweep(2, 1), sweep(2, 5)]
    assert found == ["3.0 False", "3.0 True", "6.0 False", "30.0 False"]


def test_removing_a_key_that_is_not_there_is_refused(case, command):
    write_case(case, settings="[data]\npressure_drop = 1")
    ended = command("check", case, "--set", "data.presure_drop=")
    assert ended.exit_code == 2 and "did you mean 'data.pressure_drop'" in ended.stderr
    assert [command("check", case, "--set", f"{key}=").exit_code for key in ("data", "dat")] == [0, 2]


def test_an_override_that_every_condition_hides_is_refused(tmp_path):
    folder = pinnbeds.new(tmp_path / "bed", "validation")
    conditions = (
        '[[conditions]]\ninlet.velocity = "5 cm/s"\n[[conditions]]\ninlet.mass_flux = "0.01 kg/(m^2 s)"'
    )
    (folder / "both.toml").write_text(f'extends = "case.toml"\n{conditions}\ninlet.temperature = "700 K"')
    pinnbeds.check(folder / "both.toml", {"inlet.temperature": "701 K"})
    with pytest.raises(InputError, match=r"inlet\.velocity: has no effect"):
        pinnbeds.check(folder / "both.toml", {"inlet.velocity": "1 cm/s"})
