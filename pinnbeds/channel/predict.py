"""Temperature, density and what follows from them, for each vector of a measurement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.case import ChannelCase
from pinnbeds.channel.models import transport
from pinnbeds.channel.models.fields import Reconstruction, VelocityField, density
from pinnbeds.channel.models.kinds import ChannelModel
from pinnbeds.channel.models.reference import Reference
from pinnbeds.channel.piv import screening
from pinnbeds.channel.piv.anchor import anchored, centred, read_readings
from pinnbeds.channel.piv.camera import Camera, Vectors, positive_option
from pinnbeds.channel.piv.frames import Frame, read_frames
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.case import suggestion
from pinnbeds.io.channel.table import rectangular
from pinnbeds.io.result import Result
from pinnbeds.physics import realgas

OPTIONS = (
    "cold_wall",
    "hot_wall",
    "flow",
    "scale",
    "interval",
    "length_unit",
    "velocity_unit",
    "bulk_temperature",
    "probes",
    "frame_interval",
)
_FEWEST_LINES = 4
_CENTRING = 32
"""The first frames, whose mean is set to the readings."""
_DERIVED = ("cp", "c", "mu", "kappa")


def stored_model(result: Result) -> ChannelModel:
    settings = ChannelCase.model_validate(result.summary["case"])
    model = ChannelModel(settings, result.model)
    if under("reference", model.arrays):
        return model
    # Release 0.1.0 kept no frames to calibrate the screening on, but for the plane that its report shows.
    reference = Reference.of([VelocityField.shown(result.fields)], model.profile)
    return ChannelModel(settings, model.arrays | prefixed("reference", reference.arrays))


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
    readings = read_readings(
        model.settings, options.pop("bulk_temperature", None), options.pop("probes", None)
    )
    correction = anchored(model.doubts, readings) if readings else model.doubts.unanchored()
    interval = _frame_interval(model, options.pop("frame_interval", None))
    camera = Camera.parsed(model.profile.height, **options)
    placed, ahead = tee(
        _placed(model, camera, frame, last=number == len(frames))
        for frames in (list(read_frames(source, units=units)) for source in sources)
        for number, frame in enumerate(frames, 1)
    )
    if interval:
        series = ((n * interval, p.velocity, model.estimate(p.velocity)) for n, p in enumerate(ahead))
        estimates = transport.refined(series, model.arrays["transport"], model.profile, model.settings)
    else:
        estimates = (model.estimate(p.velocity) for p in ahead)
    pairs = zip(placed, estimates, strict=True)
    first = list(islice(pairs, _CENTRING if readings else 0))
    correction = centred(correction, model.profile, [(frame.velocity, estimate) for frame, estimate in first])
    tables = []
    for frame, estimate in chain(first, pairs):
        tables.append(_table(model, frame, model.doubts.applied(correction, estimate, frame.velocity.y)))
        if frame.last:
            if len(tables) > 1:
                tables = [table.assign(frame=number) for number, table in enumerate(tables, 1)]
            yield pd.concat(tables).sort_index()
            tables = []


def _frame_interval(model: ChannelModel, text: str | None) -> float | None:
    if (interval := positive_option("--frame-interval", text, "s")) is None:
        return None
    if "transport" not in model.arrays:
        raise InputError("--frame-interval: this model learnt no time-resolved series: drop the option")
    if interval > (longest := transport.LONGEST_STEP * transport.unit_of_time(model.profile)):
        raise InputError(
            f"--frame-interval: frames more than {longest:.2g} s apart tell little: drop the option"
        )
    return interval


@dataclass(frozen=True, eq=False)
class _Placed:
    """A frame that passed the screening, and the places of its rows on the velocity's grid."""

    rows: np.ndarray
    last: bool
    """Of its source."""
    vectors: Vectors
    inside: np.ndarray
    places: tuple[np.ndarray, np.ndarray]
    velocity: VelocityField


def _placed(model: ChannelModel, camera: Camera, frame: Frame, last: bool) -> _Placed:
    vectors, walls_given = camera.vectors(frame), camera.walls is not None
    try:
        inside = screening.between_walls(vectors, model.profile, walls_given)
        gridded = rectangular(frame.name, vectors.x[inside], vectors.y[inside], _FEWEST_LINES)
        velocity = VelocityField(gridded.x, gridded.y, gridded.filled(vectors.components[:, inside]))
        return _Placed(frame.rows, last, vectors, inside, gridded.places, model.screen(velocity, walls_given))
    except UntrustedError as error:
        raise UntrustedError(f"{frame.name}: refused: {error}") from None


def _table(model: ChannelModel, frame: _Placed, estimate: Reconstruction) -> pd.DataFrame:
    vectors, inside, fluid = frame.vectors, frame.inside, model.settings.fluid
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
        values[inside] = field[frame.places]
        return values

    regime = realgas.regimes(fluid.substance, fluid.pressure).classify(estimate.T)
    regime = by_row(np.where(np.isfinite(estimate.T), regime, -1), -1)
    return pd.DataFrame(
        {"x (m)": vectors.position[0], "y (m)": vectors.position[1]}
        | {header: by_row(field, np.nan) for header, field in fields.items()}
        | {"regime": pd.Categorical.from_codes(regime, list(realgas.REGIMES))}
        | {"cold_wall_distance (m)": vectors.y, "measured": by_row(frame.velocity.known, 0)},
        index=frame.rows,
    )
