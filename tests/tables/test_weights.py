"""Weighted sums over a mesh's points must give integrals over the volume."""

import numpy as np
import pandas as pd
import pytest

from pinnbeds.bed.case import BedSection
from pinnbeds.bed.readings.weights import MOST_POINTS, choose, is_mesh


def chosen(x, y, depth=None, radial=False):
    bed = BedSection(length="1 m", **({"shape": "tube", "radius": "1 m"} if radial else {"width": "1 m"}))
    return choose(x, y, np.zeros(len(x)) if depth is None else depth, np.full(len(x), is_mesh(x, y)), bed)


def lattice(*lines):
    return [axis.ravel() for axis in np.meshgrid(*lines)]


@pytest.mark.parametrize("seed", range(20))
def test_even_scatter_has_weights_of_one(seed):
    random = np.random.default_rng(seed)
    x, y, z = random.random((3, random.integers(200, 30_000)))
    assert set(chosen(x, y, z if seed % 2 else None)[1]) == {1}


def test_grids_lines_sensors_and_tubes_have_weights_of_one():
    x, y, z = np.random.default_rng(0).random((3, 5000))
    line = np.linspace(0, 1, 12)
    for points in (
        lattice(line, line, line)[:2],
        lattice(line, line, line),
        lattice([0, 0.5, 1], np.linspace(0, 1, 300)),
        (np.zeros(500), y[:500]),
        (np.tile(x[:24] ** 4, 100), np.tile(y[:24] ** 4, 100)),
        (np.repeat(x[:500], 8), np.repeat(y[:500], 8)),
        (x, y, None, True),
        (np.sqrt(x), y, None, True),
        (np.sqrt(x), y, z, True),
    ):
        assert set(chosen(*points)[1]) == {1}


def refined(name, count):
    x, y, z = np.random.default_rng(0).random((3, count))
    half = count // 2
    if name == "wall layer":
        x[:half] *= 0.002
    elif name == "corner":
        x[:half], y[:half] = x[:half] / 10, y[:half] / 10
    elif name == "ball":
        for axis in (x, y, z):
            axis[:half] = 0.2 + 0.03 * np.random.default_rng(int(axis[0] * 1e6)).normal(size=half)
    elif name == "graded":
        x, y = x**3, y**2
    elif name == "front":
        z[:half] *= 0.05
    elif name == "stretched grid":
        side = np.linspace(0, 1, round(count ** (1 / 3)))
        x, y, z = lattice(np.expm1(4 * side) / np.expm1(4), side, side)
    return x, y, z


@pytest.mark.parametrize("count", [8000, 200_000])
@pytest.mark.parametrize("name", ["wall layer", "corner", "ball", "graded", "front", "stretched grid"])
def test_refinement_is_undone(name, count):
    points = refined(name, count)
    rows, weight = chosen(*points)
    assert weight.mean() == pytest.approx(1)
    assert len(rows) == pytest.approx(min(count, MOST_POINTS), rel=0.03)
    assert max(abs(axis.mean() - 0.5) for axis in points) > 0.1
    for axis in points:
        assert np.average(axis[rows], weights=weight) == pytest.approx(0.5, abs=0.025)
    assert np.average(points[0][rows] < 0.002, weights=weight) < 0.01


def test_a_tube_is_weighted_by_volume():
    r, y, angle = np.random.default_rng(0).random((3, 10_000))
    rows, weight = chosen(r, y, angle, radial=True)
    assert np.average(r[rows], weights=weight) == pytest.approx(2 / 3, abs=0.015)


def test_a_hole_in_the_data_gives_its_edge_no_weight():
    x, y = np.random.default_rng(0).random((2, 4000))
    assert chosen(np.where(x < 0.5, x, x + 3) / 4, y)[1].max() < 1.5


def test_thinning_keeps_the_sensors_and_the_hottest_point(observe, tmp_path):
    x, y, _ = refined("wall layer", 60_000)
    T = np.where(np.arange(len(x)) == 7, 1500, 700 + 100 * x)
    (tmp_path / "probes.csv").write_text("x (mm),y (mm),T (K)\n5,5,701\n5,6,702\n")
    table = pd.DataFrame({"x (mm)": 12.5 * x, "y (mm)": 10 * y, "T (K)": T})
    found, again = (observe(data, data__file=["data.csv", "probes.csv"]) for data in (table, None))
    samples = found.samples["T"]
    assert found.max_temperature == 1500
    assert samples.value[samples.source == 1].tolist() == [701, 702]
    assert np.average(samples.value, weights=samples.weight) == pytest.approx(750, abs=1)
    np.testing.assert_array_equal(samples.x, again.samples["T"].x)
