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


def test_two_runs_are_not_pooled(observe, sensors):
    cooler = sensors.assign(**{T: 293 + 0.8 * (sensors[T] - 293)})
    both = pd.concat([sensors.assign(Run=1), cooler.assign(Run=2)])
    with pytest.raises(InputError, match=r"names 2 runs.*where\.'Run' = 1.*\[\[conditions\]\]"):
        observe(both, tube=True)
    assert observe(tube=True, data__where={"Run": 2}).max_temperature == pytest.approx(cooler[T].max())
    assert observe(tube=True, data__columns={"run": ""}).samples["T"].scans.tolist() == [2] * 20
    with pytest.raises(InputError, match="line 22: the same points come again"):
        observe(both.rename(columns={"Run": "Flow (l/min)"}), tube=True)
    close = sensors.assign(**{T: sensors[T] + 0.1})
    with pytest.raises(InputError, match=r"line 26: the same points.*where.*\[\[conditions\]\]"):
        observe(f"A\n{sensors.to_csv(index=False)}\nB\n{close.to_csv(index=False)}", tube=True)


@pytest.mark.parametrize("noise", [0, 0.3, 5])
def test_repeated_readings_of_one_run(observe, sensors, noise):
    random = np.random.default_rng(0)
    scans = [sensors.assign(**{T: random.normal(sensors[T], noise)}) for _ in range(30)]
    text = "\n".join(scan.to_csv(index=False, header=not n) for n, scan in enumerate(scans))
    assert len(observe(text, tube=True).samples["T"].x) == 600


@pytest.mark.parametrize("header", ["Accuracy (K)", "uncertainty [°C]", "± (K)"])
def test_an_accuracy_that_only_one_quantity_suits(observe, sensors, header):
    found = observe(sensors.assign(**{header: 0.1, "Accuracy (mm)": 1}), tube=True)
    assert found.samples["T"].accuracy == pytest.approx(np.full(20, 0.1))
    assert dict(found.description)["ignored columns"] == "'Accuracy (mm)'"
    assert observe(tube=True, data__columns={"T_accuracy": ""}).samples["T"].accuracy is None
