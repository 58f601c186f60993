"""Planes from RHEA snapshots and from tables."""

import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
from channel.cases import PAPER, write_rhea

from pinnbeds.errors import InputError
from pinnbeds.io.channel import read_planes
from pinnbeds.io.channel.conditions import ChannelSection


def warm_top(x, y, z):
    return {"u": 1e4 * y + 1e3 * z, "v": 1e3 * x, "w": -2e3 * z, "T": 100 + 4e5 * y, "rho": 800 - 3e6 * y}


def warm_bottom(x, y, z):
    return warm_top(x, 2e-4 - y, z) | {"v": -1e3 * x}


@pytest.mark.parametrize("fields", [warm_top, warm_bottom])
def test_rhea_planes_lose_their_ghosts_and_start_at_the_cold_wall(tmp_path, fields):
    y = write_rhea(tmp_path / "a.h5", fields)
    planes = list(read_planes(tmp_path / "a.h5", gradients=True))
    assert len(planes) == 6
    for plane in planes:
        np.testing.assert_allclose(plane.y, y)
        np.testing.assert_allclose(plane.x, (np.arange(8) + 0.5) * 1e-3 / 8)
        for name, expected in warm_top(plane.x, y[:, None], plane.z).items():
            np.testing.assert_allclose(getattr(plane, name), np.broadcast_to(expected, (9, 8)))
        np.testing.assert_allclose(plane.spanwise_gradient[:, 4, 4], [1e3, 0, -2e3])
    (central,) = read_planes(tmp_path / "a.h5", central=True)
    assert (central.time, central.z) == (0.25, planes[3].z)
    assert [plane.central for plane in planes].count(True) == 1


def test_rhea_is_read_a_plane_at_a_time(tmp_path):
    write_rhea(tmp_path / "a.h5", warm_top, shape=(100, 40, 40))
    tracemalloc.start()
    count = sum(1 for _ in read_planes(tmp_path / "a.h5"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 100
    assert peak < 0.5 * 100 * 40 * 40 * 8


def test_faulty_hdf5_files_are_named(tmp_path):
    def refused(message):
        with pytest.raises(InputError, match=message):
            list(read_planes(path))

    path = tmp_path / "a.h5"
    refused("no such file")
    write_rhea(path, warm_top)
    with h5py.File(path, "a") as file:
        file["u"][2, 2, 2] = np.nan
    refused("u is not finite")
    with h5py.File(path, "a") as file:
        del file["T"]
    refused("no dataset T")
    with h5py.File(path, "a") as file:
        file["T"] = np.zeros(5)
    refused("one shape")
    path.write_bytes(path.read_bytes()[:3000])
    refused("not a complete HDF5 file")


@pytest.fixture
def points():
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(5) * 0.1, [0.01, 0.05, 0.12, 0.19]))
    return pd.DataFrame({"x (mm)": x, "y (mm)": y, "u (m/s)": 10 * y, "v (m/s)": x, "T (K)": 100 + 400 * y})


def plane_of(points, tmp_path):
    points.to_csv(tmp_path / "a.csv", index=False)
    (plane,) = read_planes(tmp_path / "a.csv")
    return plane


def test_a_table_may_be_shuffled_rounded_and_incomplete(points, tmp_path):
    points["x (mm)"] += 1e-8 * np.random.default_rng(0).random(20)
    plane = plane_of(points.drop(7).sample(frac=1, random_state=0), tmp_path)
    np.testing.assert_allclose(plane.x, np.arange(5) * 1e-4, atol=1e-10)
    expected = 100 + 4e5 * plane.y[:, None] + np.zeros(5)
    expected[1, 2] = np.nan
    np.testing.assert_allclose(plane.T, expected)
    assert plane.w is None
    assert plane.rho is None
    plane.require_inside(ChannelSection.model_validate(PAPER["channel"]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda points: pd.concat([points, points]), "twice"),
        (lambda points: points + np.random.default_rng(0).random(points.shape), "rectangular"),
        (lambda points: points.drop(columns="T (K)"), "T"),
        (lambda points: points.rename(columns={"y (mm)": "y (m)"}), "outside the channel"),
        (lambda points: points.rename(columns={"T (K)": "T (degC)"}), "walls are at"),
    ],
)
def test_a_table_that_is_not_this_channels_plane_is_refused(points, tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        plane_of(spoil(points), tmp_path).require_inside(ChannelSection.model_validate(PAPER["channel"]))
