"""Temperature, density and what follows from them, for each vector of a measurement."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.models.fields import Velocity, density
from pinnbeds.channel.models.kinds import Model
from pinnbeds.channel.piv import screening
from pinnbeds.channel.piv.camera import Camera, Vectors
from pinnbeds.channel.piv.frames import Frame, read_frames
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.case import suggestion
from pinnbeds.io.channel.table import grid_lines
from pinnbeds.physics import realgas

OPTIONS = ("cold_wall", "hot_wall", "flow", "scale", "interval", "length_unit", "velocity_unit")
_FEWEST_LINES = 4
_DERIVED = ("cp", "c", "mu", "kappa")


def predict(model: Model, sources: Sequence[Path | pd.DataFrame], **options: Any) -> Iterator[pd.DataFrame]:
    """A table for each source. That of a source with several frames counts them in ``frame``."""
    if unknown := [name for name in options if name not in OPTIONS]:
        raise InputError(
            f"{unknown[0]} is not an option of this model: {suggestion(unknown[0], list(OPTIONS))}"
        )
    stated = {kind: options.pop(f"{kind}_unit", None) for kind in ("length", "velocity")}
    units = {key: str(unit) for key, unit in stated.items() if unit}
    camera = Camera.parsed(model.profile.height, **options)
    for source in sources:
        frames = read_frames(source, units=units)
        tables = [_table(model, camera, frame).set_axis(frame.rows) for frame in frames]
        if len(tables) > 1:
            tables = [table.assign(frame=number) for number, table in enumerate(tables, 1)]
        yield pd.concat(tables).sort_index()


def _table(model: Model, camera: Camera, frame: Frame) -> pd.DataFrame:
    vectors, profile, fluid = camera.vectors(frame), model.profile, model.recipe.fluid
    try:
        inside = screening.between_walls(vectors, profile, walls_given=camera.walls is not None)
        velocity, points = _gridded(vectors, inside, frame.name)
        velocity = screening.screened(velocity, profile)
    except UntrustedError as error:
        raise UntrustedError(f"{frame.name}: refused: {error}") from None
    estimate = model.estimate(velocity)
    fields = {"T (K)": estimate.T, "rho (kg/m^3)": estimate.rho}
    if estimate.std is not None and estimate.low is not None and estimate.high is not None:
        fields |= {"T_std (K)": estimate.std, "T_low (K)": estimate.low, "T_high (K)": estimate.high}
        fields["rho_low (kg/m^3)"] = density(model.recipe, estimate.high)
        fields["rho_high (kg/m^3)"] = density(model.recipe, estimate.low)
    with np.errstate(all="ignore"):  # the paper's models can give unstable states
        state = realgas.properties(fluid.substance, estimate.rho, estimate.T)
    fields |= {f"{name} ({realgas.UNITS[name]})": state[name] for name in _DERIVED}

    def by_row(field: np.ndarray, outside: Any) -> np.ndarray:
        values = np.full(len(inside), outside)
        values[inside] = field[points]
        return values

    regime = realgas.regimes(fluid.substance, fluid.pressure).classify(estimate.T)
    regime = by_row(np.where(np.isfinite(estimate.T), regime, -1), -1)
    return pd.DataFrame(
        {"x (m)": vectors.position[0], "y (m)": vectors.position[1]}
        | {header: by_row(field, np.nan) for header, field in fields.items()}
        | {"regime": pd.Categorical.from_codes(regime, list(realgas.REGIMES))}
        | {"cold_wall_distance (m)": vectors.y, "measured": by_row(velocity.known, 0)}
    )


def _gridded(
    vectors: Vectors, inside: np.ndarray, name: str
) -> tuple[Velocity, tuple[np.ndarray, np.ndarray]]:
    """The vectors on their grid, and the row and column of each."""
    (y, row), (x, column) = grid_lines(vectors.y[inside]), grid_lines(vectors.x[inside])
    if min(len(x), len(y)) < _FEWEST_LINES or len(x) * len(y) > 16 * len(row):
        raise InputError(
            f"{name}: its {len(row)} vectors have {len(x)} positions along the flow and {len(y)} across: "
            f"they must lie on a rectangular grid of at least {_FEWEST_LINES} by {_FEWEST_LINES}"
        )
    if np.bincount(row * len(x) + column).max() > 1:
        raise InputError(f"{name}: some points occur twice: save one frame a file, or add a frame column")
    components = np.full((len(vectors.components), len(y), len(x)), np.nan)
    components[:, row, column] = vectors.components[:, inside]
    return Velocity(x, y, components), (row, column)
