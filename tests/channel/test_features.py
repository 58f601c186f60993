"""Velocity features and their ranking."""

import numpy as np
import pandas as pd
import pytest
from channel.cases import write_rhea
from click.testing import CliRunner

from pinnbeds.api.ranking import features, velocity_features
from pinnbeds.cli import main
from pinnbeds.errors import InputError
from pinnbeds.io.channel import Plane
from pinnbeds.physics.velocity import gradient_features, invariants


def test_invariants_are_the_characteristic_polynomials_coefficients():
    tensors = np.random.default_rng(0).standard_normal((20, 3, 3))
    np.testing.assert_allclose(np.transpose(invariants(tensors)), [np.poly(A)[1:] for A in tensors])
    found = gradient_features(tensors)
    np.testing.assert_allclose(found["Q_A"], found["Q_S"] + found["Q_W"])
    curl = [tensors[:, j, i] - tensors[:, i, j] for i, j in ((1, 2), (2, 0), (0, 1))]
    np.testing.assert_allclose(found["vorticity"], np.linalg.norm(curl, axis=0))
    np.testing.assert_allclose(found["enstrophy"], found["vorticity"] ** 2 / 2)


def test_a_linear_field_gives_its_own_gradient_in_the_papers_units():
    A = np.random.default_rng(1).standard_normal((3, 3))
    x, y = np.linspace(0, 1, 7), np.linspace(0.3, 1, 6) ** 2
    u, v, w = (row[0] * x + row[1] * y[:, None] for row in A)
    across = A[:, 2, None, None] + 0 * u
    found = velocity_features(Plane("linear", x, y, u, v, u, w, spanwise_gradient=across), length=2, speed=4)
    for name, expected in gradient_features(A / 2).items():
        np.testing.assert_allclose(found[name], expected, atol=1e-12)
    np.testing.assert_allclose(found["TKE"][3], (A[:, 0] @ A[:, 0]) * (x - 0.5) ** 2 / 32, atol=1e-12)
    planar = velocity_features(Plane("planar", x, y, u, v, u))
    assert set(planar) == {"y", "u", "v", "TKE", "TKE_mean", "vorticity_z"}
    np.testing.assert_allclose(planar["vorticity_z"], A[1, 0] - A[0, 1])


@pytest.fixture(scope="module")
def gaussian(tmp_path_factory):
    """T has a correlation of 0.8 with u, 0.5 with w, and none with v."""

    def fields(x, y, z):
        u, v, w, noise = np.random.default_rng(0).standard_normal((4, *x.shape))
        T = 140 + 0.8 * u + 0.5 * w + 0.11**0.5 * noise
        return {"u": u, "v": v, "w": w, "T": T, "rho": 5e4 / T}

    path = tmp_path_factory.mktemp("rhea") / "snapshot.h5"
    write_rhea(path, fields, shape=(8, 32, 32))
    return path


def test_mutual_information_is_that_of_gaussians(gaussian):
    table = features(gaussian, samples=5000)
    assert list(table.index[:1]) == ["u"]
    expected = -np.log(1 - np.array([0.8, 0.5, 0]) ** 2) / 2
    for target in ("T", "rho"):
        np.testing.assert_allclose(table.loc[["u", "w", "v"], target], expected, atol=0.035)
    assert (table.loc[["P_W", "R_W"]] == 0).all(axis=None)


def test_the_command_prints_and_writes_the_same_ranking(gaussian, tmp_path):
    for name in ("ranking.csv", "ranking.png"):
        result = CliRunner().invoke(
            main, ["features", str(gaussian), "--samples", "300", "--out", str(tmp_path / name)]
        )
        assert result.exit_code == 0, result.output
    written = pd.read_csv(tmp_path / "ranking.csv", index_col="feature")
    np.testing.assert_allclose(written, features([gaussian], samples=300))
    assert f"{written.iloc[0, 0]:.3f}" in result.output
    assert (tmp_path / "ranking.png").read_bytes().startswith(b"\x89PNG")


def test_files_with_different_contents_share_what_they_have(gaussian, tmp_path):
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(6.0), np.arange(6.0)))
    pd.DataFrame({"x": x, "y": y, "u": y, "v": x, "T": 100 + y}).to_csv(tmp_path / "a.csv", index=False)
    table = features([gaussian, tmp_path / "*.csv"], samples=200)
    assert (set(table.index), list(table.columns)) == ({"y", "u", "v", "TKE", "TKE_mean"}, ["T"])
    with pytest.raises(InputError, match="only 36"):
        features(tmp_path / "a.csv")


def test_bad_options_are_refused_before_any_work(tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    for options, message in (
        ({"samples": 3}, "samples"),
        ({"out": tmp_path / "a.pdf"}, "png"),
        ({"out": tmp_path / "mine.csv"}, "not an earlier output"),
    ):
        with pytest.raises(InputError, match=message):
            features(tmp_path / "absent.nc", **options)
