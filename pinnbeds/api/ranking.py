"""Velocity features, ranked by mutual information with temperature and density (the paper's Figure 3)."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_regression

from pinnbeds.api import StrPath, expanded
from pinnbeds.api.running import check_seed
from pinnbeds.errors import InputError
from pinnbeds.io.channel import Plane, read_planes
from pinnbeds.io.outputs import check_file, replacing_file
from pinnbeds.io.result_csv import write_csv
from pinnbeds.physics.velocity import gradient_features, kinetic_energy, plane_gradient, row_mean

_TARGETS = ("T", "rho")
_FEWEST, _MOST = 100, 1_000_000


def velocity_features(plane: Plane, length: float = 1.0, speed: float = 1.0) -> dict[str, np.ndarray]:
    """Each feature that ``plane`` determines, in units of ``length`` and ``speed``.

    The paper's are the half-height and the bulk velocity. The invariants, vorticity and enstrophy need
    derivatives along z. Without those, the vorticity about z stands in for them.
    """
    velocity = np.array([c for c in (plane.u, plane.v, plane.w) if c is not None]) / speed
    x, y = plane.x / length, plane.y / length
    energy = kinetic_energy(*velocity)
    found = {
        "y": np.broadcast_to(y[:, None], plane.u.shape),
        **dict(zip("uvw", velocity, strict=False)),
        "TKE": energy,
        "TKE_mean": np.broadcast_to(row_mean(energy), energy.shape),
    }
    along_x, along_y = plane_gradient(velocity, x, y, plane.periodic)
    if plane.spanwise_gradient is None:
        return found | {"vorticity_z": along_x[1] - along_y[0]}
    gradient = np.stack([along_x, along_y, plane.spanwise_gradient * length / speed], axis=-1)
    return found | gradient_features(np.moveaxis(gradient, 0, -2))


def features(
    files: StrPath | Iterable[StrPath],
    *,
    out: StrPath | None = None,
    samples: int = 20_000,
    central: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """The mutual information in nats, one row a feature from the most telling down, and one column a target.

    It is estimated from ``samples`` points drawn evenly from all planes, or from the ``central`` ones.
    ``out`` names a ``.csv`` or ``.png`` file to write.
    """
    if not _FEWEST <= samples <= _MOST:
        raise InputError(f"samples: {samples} is out of range: choose from {_FEWEST} to {_MOST:,}")
    check_seed(seed)
    if out is not None:
        if Path(out).suffix.lower() not in (".csv", ".png"):
            raise InputError(f"{out}: cannot write this kind of file: end its name in .csv or .png")
        check_file(Path(out))
    paths = expanded(files)
    if not paths:
        raise InputError("no files were given: name at least one")
    random = np.random.default_rng(seed)
    planes = (
        plane for path in paths for plane in read_planes(path, central=central, gradients=True, section=None)
    )
    points = _drawn(planes, samples, random)
    if len(points) < _FEWEST:
        raise InputError(f"{paths[0]}: only {len(points)} complete points: give at least {_FEWEST}")
    table = _ranked(points, random)
    if out is not None:
        _write(table, Path(out))
    return table


def _drawn(planes: Iterator[Plane], samples: int, random: np.random.Generator) -> pd.DataFrame:
    """A uniform sample in bounded memory: every point draws a lot, and the lowest lots stay."""
    kept = None
    for plane in planes:
        fields = velocity_features(plane) | {name: getattr(plane, name) for name in _TARGETS}
        points = pd.DataFrame(
            {name: field.ravel() for name, field in fields.items() if field is not None}
        ).dropna()
        points.index = pd.Index(random.random(len(points)))
        if kept is not None and len(kept) == samples:
            points = points[points.index < kept.index[-1]]
        # Files may differ in what they hold, and only what all of them have can be compared.
        kept = pd.concat([kept, points], join="inner").sort_index()[:samples]
    return pd.DataFrame() if kept is None else kept


def _ranked(points: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    # Mutual information is the same for ranks. Estimating it from them copes with the invariants' long tails.
    varying = points.loc[:, points.nunique() > 1]
    ranks = pd.DataFrame({name: _spread(column.to_numpy(), random) for name, column in varying.items()})
    names = [name for name in points if name not in _TARGETS]
    table = pd.DataFrame(0.0, pd.Index(names, name="feature"), [name for name in _TARGETS if name in points])
    informative = [name for name in names if name in ranks]
    for target in table.columns.intersection(ranks.columns):
        table.loc[informative, target] = mutual_info_regression(
            ranks[informative], ranks[target], random_state=0
        )
    return table.sort_values("T", ascending=False, kind="stable")


def _spread(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Ranks, with ties broken at random, and off the integers so that no two distances tie either."""
    return np.lexsort((random.random(len(values)), values)).argsort() + random.random(len(values))


def _write(table: pd.DataFrame, path: Path) -> None:
    with replacing_file(path) as staged:
        if path.suffix.lower() == ".csv":
            write_csv(table.add_suffix(" (nat)").reset_index(), staged)
        else:
            from pinnbeds.channel.ranking_figure import ranking_figure
            from pinnbeds.report.style import png

            staged.write_bytes(png(ranking_figure(table)))
