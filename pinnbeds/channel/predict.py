"""Temperature, density and what follows from them, for each vector of a measurement."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.models.fields import VelocityField, density
from pinnbeds.channel.models.kinds import ChannelModel
from pinnbeds.channel.piv import screening
from pinnbeds.channel.piv.camera import Camera
from pinnbeds.channel.piv.frames import Frame, read_frames
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.case import suggestion
from pinnbeds.io.channel.table import rectangular
from pinnbeds.physics import realgas

OPTIONS = ("cold_wall", "hot_wall", "flow", "scale", "interval", "length_unit", "velocity_unit")
_FEWEST_LINES = 4
_DERIVED = ("cp", "c", "mu", "kappa")


def predict(
    model: ChannelModel, sources: Sequence[Path | pd.DataFrame], **options: Any
) -> Iterator[pd.DataFrame]:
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


def _table(model: ChannelModel, camera: Camera, frame: Frame) -> pd.DataFrame:
    vectors, profile, fluid = camera.vectors(frame), model.profile, model.settings.fluid
    try:
        inside = screening.between_walls(vectors, profile, walls_given=camera.walls is not None)
        gridded = rectangular(frame.name, vectors.x[inside], vectors.y[inside], _FEWEST_LINES)
        velocity = VelocityField(gridded.x, gridded.y, gridded.filled(vectors.components[:, inside]))
        velocity = screening.screened(velocity, profile)
    except UntrustedError as error:
        raise UntrustedError(f"{frame.name}: refused: {error}") from None
    estimate = model.estimate(velocity)
    fields = {"T (K)": estimate.T, "rho (kg/m^3)": estimate.rho}
    if estimate.std is not None and estimate.low is not None and estimate.high is not None:
        fields |= {"T_std (K)": estimate.std, "T_low (K)": estimate.low, "T_high (K)": estimate.high}
        fields["rho_low (kg/m^3)"] = density(model.settings, estimate.high)
        fields["rho_high (kg/m^3)"] = density(model.settings, estimate.low)
    with np.errstate(all="ignore"):  # the paper's models can give unstable states
        state = realgas.properties(fluid.substance, estimate.rho, estimate.T)
    fields |= {f"{name} ({realgas.PROPERTY_UNITS[name]})": state[name] for name in _DERIVED}

    def by_row(field: np.ndarray, outside: Any) -> np.ndarray:
        values = np.full(len(inside), outside)
        values[inside] = field[gridded.places]
        return values

    regime = realgas.regimes(fluid.substance, fluid.pressure).classify(estimate.T)
    regime = by_row(np.where(np.isfinite(estimate.T), regime, -1), -1)
    return pd.DataFrame(
        {"x (m)": vectors.position[0], "y (m)": vectors.position[1]}
        | {header: by_row(field, np.nan) for header, field in fields.items()}
        | {"regime": pd.Categorical.from_codes(regime, list(realgas.REGIMES))}
        | {"cold_wall_distance (m)": vectors.y, "measured": by_row(velocity.known, 0)}
    )
