import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from line_problem import write_case

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError

TESTS = str(Path(__file__).parents[1])


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_each_failure_costs_only_its_own_case(tmp_path, command):
    fates = {"good": "", "killed": "killed", "crash": "crash", "untrusted": "untrusted", "last": ""}
    cases = [write_case(tmp_path / name, settings=f'fate = "{fate}"') for name, fate in fates.items()]
    (write_case(tmp_path / "no_data") / "points.csv").unlink()
    out = tmp_path / "out"
    ended = command("sweep", *cases, tmp_path / "no_data", tmp_path / "absent", "--out", out, "--jobs", 1)
    assert ended.exit_code == 2
    table = pd.read_csv(out / "sweep.csv", index_col="case")
    assert table["status"].to_dict() == {
        "good": "verified",
        "killed": "failed",
        "crash": "failed",
        "untrusted": "untrusted",
        "last": "verified",
        "no_data": "bad input",
        "absent": "bad input",
    }
    assert table["slope"].dropna().to_dict() == {"good": 3, "untrusted": 3, "last": 3}
    for name, reason in {
        "killed": "SIGKILL",
        "crash": "a fault in the problem",
        "no_data": "points.csv",
    }.items():
        assert reason in table.loc[name, "reason"]
        assert reason in (out / "report.html").read_text()
    assert (
        summary(out / "good")["process"]
        != summary(out / "last")["process"]
        == summary(out / "untrusted")["process"]
    )
    assert command("sweep", cases[0], cases[3], "--out", out).exit_code == 3


def test_a_second_call_redoes_only_what_changed(tmp_path):
    names = ["same", "data", "settings", "damaged", "comment"]
    cases = [write_case(tmp_path / "cases" / name) for name in names]
    out = tmp_path / "out"
    first = pinnbeds.sweep(str(tmp_path / "cases/*"), out, jobs=2)
    assert not first["skipped"].any()
    assert len({summary(out / name)["process"] for name in names}) == 2
    assert not (out / "same/report.html").exists()

    write_case(cases[1], slope=4)
    write_case(cases[2], settings="gain = 2")
    (out / "damaged/fields.nc").unlink()
    write_case(cases[4], settings="# only a remark")
    second = pinnbeds.sweep(cases, out, jobs=1, reports=True)
    assert second["skipped"].tolist() == [True, False, False, False, True]
    assert second["slope"].tolist() == [3, 4, 6, 3, 3]
    assert (out / "same/report.html").exists()
    assert 'href="./same/report.html"' in (out / "report.html").read_text()


def test_a_script_without_a_main_guard_sweeps_its_own_problem(tmp_path):
    for parent in "ab":
        write_case(tmp_path / parent / "bed")
    script = tmp_path / "script.py"
    script.write_text(
        "import pinnbeds, line_problem\n"
        "class Mine(line_problem.Line):\n"
        "    name = 'mine'\n"
        "pinnbeds.register(Mine())\n"
        "cases = ['a/bed', 'b/bed', 'a/bed/case.toml']\n"
        "pinnbeds.sweep(cases, jobs=2, overrides={'problem': 'mine'}, vary={'gain': [1, 2]})\n"
    )
    environment = {name: value for name, value in os.environ.items() if not name.endswith("THREADS")}
    environment |= {"PYTHONPATH": TESTS, "LOKY_MAX_CPU_COUNT": "2"}
    subprocess.run([sys.executable, script], cwd=tmp_path, env=environment, check=True)
    table = pd.read_csv(tmp_path / "results/sweep/sweep.csv", index_col="case")
    assert table["slope"].to_dict() == {
        "a_bed_gain=1": 3,
        "a_bed_gain=2": 6,
        "b_bed_gain=1": 3,
        "b_bed_gain=2": 6,
    }
    assert summary(tmp_path / "results/sweep/a_bed_gain=1")["threads"] == "1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "at least 1"),
        ({"vary": {"gain": "2"}}, "list of values"),
        ({"vary": {"gain": [1, 1]}}, "share"),
    ],
)
def test_bad_options_are_refused(case, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        pinnbeds.sweep(case, tmp_path / "out", **options)


@pytest.fixture
def scheduler():
    """A real scheduler with two worker processes, all on loopback and without dashboards."""
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", processes=True, dashboard_address="127.0.0.1:0", scheduler_kwargs=quiet
    ) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += [
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
            "--no-dashboard",
            "--no-nanny",
            "--nthreads=2",
        ]
        environment = os.environ | {"PYTHONPATH": TESTS}
        workers = [subprocess.Popen(worker, env=environment, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            yield cluster.scheduler_address, {process.pid for process in workers}
        finally:
            for process in workers:
                process.kill()
                process.wait()


def test_a_sweep_on_dask_survives_a_killed_worker(tmp_path, scheduler):
    address, workers = scheduler
    cases, out = [write_case(tmp_path / f"slope{slope}", slope) for slope in (1, 2, 3)], tmp_path / "out"
    first = pinnbeds.sweep(cases[:2], out, scheduler=address)
    assert {summary(out / name)["process"] for name in first["case"]} == workers

    killer = write_case(tmp_path / "killer", settings='fate = "killed"')
    with pytest.warns(UntrustedWarning, match="1 of 4 .*: killer"):
        second = pinnbeds.sweep([killer, *cases], out, scheduler=address)
    assert "was killed" in second["reason"][0]
    assert second["slope"][1:].tolist() == [1, 2, 3]
    assert second["skipped"].tolist() == [False, True, True, False]


def test_a_case_that_turned_bad_names_its_old_results(tmp_path):
    cases, out = [write_case(tmp_path / name) for name in ("data", "toml")], tmp_path / "out"
    pinnbeds.sweep(cases, out, jobs=1)
    (cases[0] / "points.csv").unlink()
    (cases[1] / "case.toml").write_text("broken")
    with pytest.warns(UntrustedWarning):
        table = pinnbeds.sweep([*cases, tmp_path / "absent"], out, jobs=1)
    assert table["reason"].str.contains("from an earlier run").tolist() == [True, True, False]
    assert summary(out / "data")["converged"] and summary(out / "toml")["converged"]
