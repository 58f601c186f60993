"""The data set in ``data/channel`` is what its case and the docs say."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pinnbeds.channel.simulate.case import ChannelSimulation
from pinnbeds.io.case import read_case
from pinnbeds.io.channel import read_planes

DATA = Path(__file__).parents[2] / "data/channel"


@pytest.fixture(scope="module")
def summary():
    return json.loads((DATA / "summary.json").read_text())


@pytest.mark.parametrize("folder, most", [(DATA, 25e6), (DATA.with_name("channel_steady"), 10e6)])
def test_it_is_small_and_came_from_its_case(folder, most):
    assert sum(path.stat().st_size for path in folder.glob("*.nc")) < most
    stored = json.loads((folder / "summary.json").read_text())["case"]
    stated = read_case(folder).validate(ChannelSimulation).model_dump(mode="json", exclude_unset=True)
    for table, keys in stated.items():
        assert all(stored[table][key] == value for key, value in keys.items() if key != "output")
    for output in stated["simulation"]["output"]:
        assert len(list(read_planes(folder / f"{output['name']}.nc", central=True))) == output.get(
            "snapshots", 1
        )


def test_the_steady_flow_neither_gains_nor_loses_heat():
    history = pd.read_csv(DATA.with_name("channel_steady") / "history.csv")
    cold, hot = (history[f"{wall}_wall heat flux (W/m^2)"].mean() for wall in ("cold", "hot"))
    assert cold == pytest.approx(hot, rel=0.02)
    assert np.ptp(history["bulk temperature (K)"]) < 0.25


def test_it_stayed_turbulent_on_target_and_its_budgets_close(summary):
    assert summary["turbulent"]
    assert summary["cold_wall"]["friction_reynolds"] == pytest.approx(100, rel=0.02)
    assert max(abs(budget["imbalance"]) for budget in summary["budgets"].values()) < 0.02


def test_the_tests_follow_training_as_in_the_papers_two_cases(summary):
    def times(name):
        seconds = [plane.time for plane in read_planes(DATA / f"{name}.nc", central=True)]
        return np.array(seconds) / summary["flow_through_time"]

    end = times("train")[-1]
    first, second = times("test_case1") - end, times("test_case2") - end
    assert 0 < first.min() < first.max() < 1
    assert second.mean() == pytest.approx(8, abs=0.1)


def test_the_planes_carry_the_heat_that_the_run_reported():
    """The cold wall's flux, from the stored temperatures of the first row of cells."""
    planes = list(read_planes(DATA / "test_case2.nc"))
    gradient = np.mean([(plane.T[0] - 94.644) / plane.y[0] for plane in planes])
    history = pd.read_csv(DATA / "history.csv")
    reported = history["cold_wall heat flux (W/m^2)"][history["time (s)"] >= planes[0].time].mean()
    assert 0.148 * gradient == pytest.approx(reported, rel=0.04)
