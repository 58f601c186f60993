"""Sheets of sensor readings that hold more than the readings of one run."""

import numpy as np
import pandas as pd
import pytest

from pinnbeds.errors import InputError

T = "T (K)"


@pytest.fixture
def sensors():
    r, z = (grid.ravel() for grid in np.meshgrid([0.0, 6, 12, 21], [20.0, 50, 90, 130, 180]))
    return pd.DataFrame({"r (mm)": r, "z (mm)": z, T: 373 - 75 * np.exp(-z / 90) * np.cos(r / 20)})


def labelled(table):
    return table.set_axis([f"TC{n}" for n in range(len(table))])


def test_labelled_statistics_are_left_out(observe, sensors):
    footer = sensors.agg(["mean", "std"]).round(1).set_axis(["Mittelwert", "écart type"])
    found = observe(pd.concat([labelled(sensors), footer]).to_csv(), tube=True)
    assert found.samples["T"].value == pytest.approx(sensors[T].to_numpy())
    assert "2 of statistics" in found.notes[0]


def test_a_doubtful_footer_is_refused(observe, sensors):
    with pytest.raises(InputError, match="line 22: is labelled unlike"):
        observe(labelled(sensors).to_csv() + "Mittelwert,9,90,330\n", tube=True)
    with pytest.raises(InputError, match="line 22: holds the mean"):
        observe(pd.concat([sensors, sensors.agg(["mean", "std"])]), tube=True)


def test_last_rows_that_are_readings(observe, sensors):
    for text in (
        labelled(sensors).rename({"TC19": "Wall 1"}).to_csv(),
        sensors.set_axis(list("abcdefghijklmnopqrst")).to_csv(),
        sensors.assign(remark=[""] * 19 + ["replaced"]).to_csv(index=False),
    ):
        assert len(observe(text, tube=True).samples["T"].x) == 20
