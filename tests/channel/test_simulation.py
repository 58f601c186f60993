"""``pinnbeds simulate channel``, from the case file to the files that it writes."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from channel.cases import PAPER, written_case
from click.testing import CliRunner

from pinnbeds.channel.isobar import Isobar
from pinnbeds.channel.simulate import checkpoint
from pinnbeds.channel.simulate.drive import Books, advance, contents
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.grid import StaggeredGrid
from pinnbeds.channel.simulate.initial import disturbed, regridded
from pinnbeds.channel.simulate.medium import real_medium
from pinnbeds.channel.simulate.plan import plan
from pinnbeds.channel.simulate.run import simulate
from pinnbeds.channel.simulate.statistics import budgets, stored
from pinnbeds.cli import main
from pinnbeds.errors import InputError
from pinnbeds.io.channel import read_planes
from pinnbeds.io.channel.conditions import FluidInChannel


def tripped(cells, threads=1):
    grid = StaggeredGrid(cells, 2 * np.pi, np.pi, (0.9, 1.2))
    flow = ChannelFlow(
        grid, real_medium(Isobar.of(FluidInChannel.model_validate(PAPER)), 200e-6, 60)[0], 7.0, threads
    )
    flow.start(*disturbed(grid, 60, seed=1))
    return flow


def command(*arguments):
    return CliRunner().invoke(main, ["simulate", "channel", *map(str, arguments)])


def values(path):
    return np.array([[plane.u, plane.v, plane.w, plane.T] for plane in read_planes(path)])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("channel")
    written_case(folder)
    result = command(folder)
    assert result.exit_code == 0, result.output
    assert "flow-throughs" in result.stderr
    return folder / "results"


def test_mass_enthalpy_and_momentum_are_conserved_through_strong_density_fronts():
    flow, books = tripped((24, 32, 20)), Books()
    transported, opening = contents(flow), stored(flow)
    while books.flow_throughs < 2:
        advance(flow, books, 1.3)
    assert contents(flow)[0] + books.drawn[0] == pytest.approx(transported[0], rel=1e-6)
    balances = budgets(opening, stored(flow), books)
    assert abs(balances["mass"]["imbalance"]) < 1e-3
    assert abs(balances["momentum"]["imbalance"]) < 3e-3
    assert abs(balances["enthalpy"]["imbalance"]) < 1e-2
    assert abs(flow.excess).max() < 0.05
    rho, rho_h = map(flow.grid.inside, flow.scalars)
    assert 0 < (rho_h / rho).min() < (rho_h / rho).max() < 1


def test_a_leak_shows_in_the_budget():
    flow, books = tripped((16, 16, 12)), Books()
    opening = stored(flow)
    while books.flow_throughs < 0.5:
        advance(flow, books, 1.3)
    assert budgets(opening, 0.99 * stored(flow), books)["enthalpy"]["imbalance"] > 0.02


def test_threads_do_not_change_the_answer():
    flows = [tripped((48, 45, 48), threads) for threads in (1, 2)]
    for flow in flows:
        advance(flow, Books(), 1.3)
    assert flows[1].threads == 2
    one, two = (flow.grid.inside(flow.velocity[1]) for flow in flows)
    np.testing.assert_allclose(one, two, atol=1e-4)


def test_regridding_to_the_same_grid_changes_nothing():
    flow = tripped((16, 16, 12))
    u, v, w, _ = regridded(flow, flow.grid)
    for found, field in zip((u - flow.frame, v, w), flow.velocity, strict=True):
        np.testing.assert_allclose(found, flow.grid.inside(field), atol=1e-5)


def test_the_planes_are_those_of_the_whole_snapshot(finished):
    planes = list(read_planes(finished / "planes.nc", gradients=True))
    whole = {plane.z: plane for plane in read_planes(finished / "whole.nc", gradients=True)}
    assert (len(planes), len(whole)) == (9, 16)
    assert [plane.central for plane in planes] == [False, True, False] * 3
    for plane in planes[-3:]:
        twin = whole[plane.z]
        assert (plane.time, plane.central) == (twin.time, twin.central)
        np.testing.assert_allclose(plane.T, twin.T, rtol=1e-12)
        scale = abs(twin.spanwise_gradient).max()
        np.testing.assert_allclose(plane.spanwise_gradient, twin.spanwise_gradient, atol=0.01 * scale)


def test_the_files_are_in_si_and_agree_with_one_another(finished):
    summary = json.loads((finished / "summary.json").read_text())
    last = pd.read_csv(finished / "history.csv").iloc[-1]
    planes = list(read_planes(finished / "whole.nc"))
    y, (u, rho) = planes[0].y, np.array([[plane.u, plane.rho] for plane in planes]).swapaxes(0, 1)
    assert 0 < y[0] < y[-1] < 200e-6
    assert planes[0].x[-1] + planes[0].x[0] == pytest.approx(4 * np.pi * 100e-6)
    dy = np.gradient(y)
    bulk = (rho * u).mean(axis=(0, 2)) @ dy / (rho.mean(axis=(0, 2)) @ dy)
    assert bulk == pytest.approx(last["bulk velocity (m/s)"], rel=0.01)
    assert 1.6e-4 * u[:, 0].mean() / y[0] == pytest.approx(last["cold_wall stress (Pa)"], rel=0.1)
    assert planes[0].time == pytest.approx(0.7 * summary["flow_through_time"], rel=0.03)
    assert sum(summary["regime_fractions"].values()) == pytest.approx(1)
    with xr.open_dataset(finished / "whole.nc", engine="h5netcdf") as dataset:
        np.testing.assert_allclose(dataset["u"][0].transpose("z", "y", "x"), u, atol=1e-12)


@pytest.mark.parametrize(
    "stop_at", ["spinning up on 16 x 16 x 12 cells: 0.2", "running on 24 x 24 x 16 cells: 0.4"]
)
def test_an_interrupted_run_goes_on_to_the_same_answer(finished, tmp_path, stop_at):
    def interrupt(message):
        if message.startswith(stop_at):
            raise KeyboardInterrupt

    case, messages = written_case(tmp_path), []
    with pytest.raises(KeyboardInterrupt):
        simulate(case, tmp_path, checkpoint_seconds=0, progress=interrupt)
    simulate(case, tmp_path, progress=messages.append)
    assert messages[0].startswith(stop_at[:-2])
    np.testing.assert_array_equal(values(tmp_path / "planes.nc"), values(finished / "planes.nc"))
    assert (tmp_path / "profiles.csv").read_text() == (finished / "profiles.csv").read_text()


def test_a_finished_run_can_be_lengthened_but_not_altered(tmp_path):
    def outputs(snapshots, start=0.1):
        return {"simulation.output": [{"name": "a", "start": start, "snapshots": snapshots}]}

    simulate(written_case(tmp_path, outputs(1)), tmp_path)
    first, messages = values(tmp_path / "a.nc"), []
    simulate(written_case(tmp_path, outputs(2)), tmp_path, progress=messages.append)
    assert messages[0].startswith("running")
    np.testing.assert_allclose(values(tmp_path / "a.nc")[:1], first, atol=1e-12)
    for change in (outputs(2, start=0.05), outputs(2) | {"simulation.seed": 3}):
        with pytest.raises(InputError, match="--fresh"):
            simulate(written_case(tmp_path, change), tmp_path)
    (tmp_path / checkpoint.FOLDER / "state.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="damaged"):
        simulate(written_case(tmp_path, outputs(2)), tmp_path)
    simulate(written_case(tmp_path, outputs(1) | {"simulation.seed": 3}), tmp_path, fresh=True)
    assert not np.array_equal(values(tmp_path / "a.nc"), first)


def test_a_blow_up_stops_with_its_remedy(tmp_path):
    written_case(tmp_path)
    result = command(tmp_path, "--set", "simulation.courant=10", "--set", "simulation.friction_reynolds=200")
    assert result.exit_code == 3
    assert "blew up" in result.stderr
    assert "simulation.courant" in result.stderr
    assert not list(tmp_path.rglob("*.nc"))


def test_a_grid_that_is_far_too_coarse_is_not_trusted(tmp_path):
    written_case(tmp_path)
    result = command(tmp_path, "--set", "simulation.friction_reynolds=120")
    assert result.exit_code == 3
    assert "wall units along x" in result.stderr
    assert not json.loads((tmp_path / "results/summary.json").read_text())["converged"]


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "whole.nc").write_text("mine")
    with pytest.raises(InputError, match=r"whole\.nc"):
        simulate(written_case(tmp_path), tmp_path, fresh=True)
    assert (tmp_path / "whole.nc").read_text() == "mine"


def test_carbon_dioxide_runs_close_to_its_critical_point(tmp_path):
    fluid = {"fluid.name": "CO2", "fluid.pressure": "7.6 MPa"}
    walls = {"channel.cold_wall": "20 degC", "channel.hot_wall": "45 degC"}
    summary = simulate(written_case(tmp_path, fluid | walls), tmp_path)
    assert summary["reasons"] == []
    assert summary["regime_limits"]["pseudo_boiling"] == pytest.approx(305.5, abs=0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fluid.pressure": "3 MPa"}, "not supercritical"),
        ({"channel.hot_wall": "90 K"}, "warmer"),
        ({"channel.cold_wall": "20 K"}, "cold_wall is below"),
        ({"channel.height": "1 um"}, "Mach"),
        ({"simulation.cells": [64, 64]}, "three counts"),
        ({"simulation.cells": [4000, 4000, 4000]}, "limit"),
        ({"simulation.length": "1 m"}, "times the height"),
        ({"simulation.velocity_step": "1 m/s"}, "velocity_step"),
        ({"simulation.output": [{"name": "../a", "start": 1}]}, "name a file"),
        ({"simulation.output": [{"name": "a", "start": 1, "planes": 99}]}, "99 planes"),
        ({"simulation.output": [{"name": "a", "start": 1, "planes": "some"}]}, '"all"'),
        ({"simulation.output": [{"name": "a", "start": 1}, {"name": "A", "start": 2}]}, "same name"),
    ],
)
def test_a_bad_case_is_refused_before_any_work(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        plan(written_case(tmp_path, change))
