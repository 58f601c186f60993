"""Random packings, their porosity, and users' files of pebbles."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import qmc

from pinnbeds.bed.pores.case import PoresSection
from pinnbeds.bed.pores.pack import pack
from pinnbeds.bed.pores.packing import Packing
from pinnbeds.bed.pores.packing_file import read_packing
from pinnbeds.bed.pores.pebbles import given_packing
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case

CENTRES = np.array([[1.0, 2.0, 3.0], [2.5, 1.5, 0.5]]) * 1e-3
RADII = np.array([0.5e-3, 0.25e-3])


def dump(columns, rows, sides="ff ff ff", count=None):
    return (
        f"ITEM: TIMESTEP\n100\nITEM: NUMBER OF ATOMS\n{count or len(rows)}\nITEM: BOX BOUNDS {sides}\n"
        f"0 0.005\n0 0.005\n-0.001 0.004\nITEM: ATOMS {columns} \n" + "".join(f"{row} \n" for row in rows)
    )


ROWS = ["1 1 0.001 0.002 0.003 0.0005", "2 1 0.0025 0.0015 0.0005 0.00025"]
LIGGGHTS = dump("id type x y z radius", ROWS)


def read(tmp_path, text, diameter=None, **settings):
    (path := tmp_path / "pebbles.txt").write_text(text)
    return read_packing(path, PoresSection(packing=path.name, **settings), diameter)


@pytest.mark.parametrize("seed", range(8))
def test_a_random_packing_has_its_porosity_and_no_overlap(seed):
    rng = np.random.default_rng(seed)
    size, walls = tuple(rng.uniform(4, 6, 3)), (bool(seed % 2), bool(seed // 2 % 2))
    count = round(rng.uniform(0.3, 0.53) * np.prod(size) / (np.pi / 6))
    packing, overlap = pack(size, 1.0, count, walls, seed)
    assert overlap < 1e-3 and pdist(packing.centres).min() > 0.999
    assert packing.porosity(size) == pytest.approx(1 - count * np.pi / 6 / np.prod(size), abs=2e-5)
    x, y, _ = packing.centres.T
    assert y.min() > 0.499 and y.max() < size[1] - 0.499
    assert (x.min() > 0.499, x.max() < size[0] - 0.499) == walls


def test_the_seed_settles_the_packing():
    first, again, other = (pack((4, 4, 4), 1.0, 60, (True, False), seed)[0].centres for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_porosity_counts_cut_and_overlapping_pebbles_as_points_do():
    centres = np.array([[0.1, 1, 0.2], [2.2, 1, 1.9], [1, 0.6, 1], [1, 1.35, 1], [1.2, 1, -0.3]])
    packing = Packing(centres, np.array([0.6, 0.7, 0.5, 0.4, 0.5]))
    points = 2 * qmc.Sobol(3, seed=0).random_base2(18)
    counted = np.mean((cdist(points, centres) > packing.radii).all(axis=1))
    assert packing.porosity((2, 2, 2)) == pytest.approx(counted, abs=3e-4)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("x (mm),y (mm),z (mm),r (mm)\n1,2,3,0.5\n2.5,1.5,0.5,0.25\n", {}),
        ("Pebbles\n\nX;Y;Z;Diameter\n1;2;3;1\n2,5;1,5;0,5;0,5\n\n", {"unit": "mm"}),
        (
            "x y z radius\n1 13 2 0.5\n2.5 10.5 1.5 0.25\n",
            {"unit": "mm", "axes": "XZY", "origin": ["0 m", "1 cm", "0 m"]},
        ),
        (LIGGGHTS, {}),
        (dump("id type x y z radius", ["1 1 0 0 0 1"]) + LIGGGHTS, {}),
        (dump("xs ys zs diameter", ["0.2 0.4 0.8 0.001", "0.5 0.3 0.3 0.0005"]), {}),
        (dump("x y z radius", ["0.1 0.2 0.3 0.05", "0.25 0.15 0.05 0.025"]), {"unit": "cm"}),
    ],
)
def test_files_of_the_same_pebbles_read_alike(tmp_path, text, settings):
    packing = read(tmp_path, text, **settings)
    np.testing.assert_allclose(packing.centres, CENTRES)
    np.testing.assert_allclose(packing.radii, RADII)


def test_a_periodic_dump_wraps_and_repeats_its_pebbles(tmp_path):
    packing = read(tmp_path, dump("xu yu zu", ["0.0102 0.002 0.001"], "pp ff ff"), diameter=1e-3)
    inside = packing.within((0.005, 0.005, 0.004))
    np.testing.assert_allclose(np.sort(inside.centres[:, 0]), [0.0002, 0.0052])
    assert inside.porosity((0.005, 0.005, 0.004)) == pytest.approx(1 - np.pi / 6 / 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z,r\n1,2,3,0.5\n", r"has no unit.*pores\.unit"),
        ("x (m),y (m),z (m)\n1,2,3\n", "no column of radii"),
        ("x (m),y (m),z (m),r (m)\n1,2,3,1\n1,,3,1\n", "line 3: a pebble needs"),
        (dump("id type x y z radius", ROWS, count=3), "does not hold the atoms"),
        (LIGGGHTS[:-12], "cut short"),
        (LIGGGHTS + "ITEM: TIMESTEP\n200\n", "no ITEM: ATOMS"),
        (LIGGGHTS.replace("0.0015", "nan"), "atom 2"),
        (LIGGGHTS.replace("0.0015", "1.5mm"), "1.5mm"),
        (dump("id vx vy vz", ["1 0 0 0"]), "no columns x, y and z"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("header", "radius"), [("rad (mm)", 8e-4), ("dp (mm)", 4e-4), ("Particle diameter", 4e-4)]
)
def test_other_names_of_a_size(tmp_path, header, radius):
    packing = read(tmp_path, f"x (mm),y (mm),z (mm),{header}\n1,2,3,0.8\n", diameter=1e-3)
    assert packing.radii == pytest.approx([radius])


@pytest.mark.parametrize("header", ["Size (mm)", "size", "a [um]"])
def test_a_length_that_may_be_a_size_is_not_ignored(tmp_path, header):
    with pytest.raises(InputError, match="may hold the pebbles' sizes"):
        read(tmp_path, f"x (mm),y (mm),z (mm),{header}\n1,2,3,0.8\n", diameter=1e-3)


@pytest.mark.parametrize(("radius", "cause"), [(0.45, "pebble_diameter: is 0.001"), (0.05, "pores.unit")])
def test_sizes_that_contradict_the_bed(tmp_path, radius, cause):
    (tmp_path / "p.csv").write_text(f"x (mm),y (mm),z (mm),r (mm)\n1,2,3,{radius}\n")
    case = Case(tmp_path / "case.toml", (("case.toml", {}),))
    with pytest.raises(InputError, match=cause):
        given_packing(case, PoresSection(packing="p.csv"), (0.004,) * 3, (True, True), 1e-3)
