"""A model on held-out planes: its scores, and the fields that the report draws."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

import numpy as np
import pandas as pd
import xarray as xr

from pinnbeds.channel.models import transport
from pinnbeds.channel.models.degrade import PLANAR_PIV
from pinnbeds.channel.models.fields import Reconstruction, VelocityField
from pinnbeds.channel.models.kinds import ChannelModel
from pinnbeds.channel.models.metrics import SCORED, Scores, Truth, rmse
from pinnbeds.errors import UntrustedError
from pinnbeds.io.channel import Plane
from pinnbeds.physics import realgas

_BINS = 64


def estimates(model: ChannelModel, truth: Truth, learnt: Sequence[Plane]) -> list[Reconstruction]:
    return [_estimate(model, VelocityField.of(plane), plane, learnt) for plane in truth.planes]


def _estimate(
    model: ChannelModel, velocity: VelocityField, plane: Plane, learnt: Sequence[Plane]
) -> Reconstruction:
    """With the intervals that ``predict`` gives, unless the plane continues the training run.

    That run's clock then tells how far it can have drifted.
    """
    doubts, (start, end) = model.doubts, (learnt[0].time, learnt[-1].time)
    drift = 0 * model.profile.y if doubts.to_equilibrium is None else doubts.to_equilibrium
    if (
        doubts.trend
        and start
        and end
        and plane.time
        and start < end < plane.time
        and np.array_equal(plane.y, learnt[-1].y)
    ):
        since = (
            (plane.time - end)
            / (end - start)
            * np.interp(model.profile.y, doubts.trend.y, doubts.trend.slope[1])
        )
        if doubts.to_equilibrium is None or np.abs(since).max() < np.abs(drift).max():
            drift = since
    return doubts.applied(doubts.unanchored(drift), model.estimate(velocity), velocity.y)


def planar_piv_scores(model: ChannelModel, truth: Truth, learnt: Sequence[Plane]) -> Scores:
    """The errors on degraded planes, and their ratio to the clean planes' errors at the same points."""
    rng, pooled = np.random.default_rng(0), []
    for plane in truth.planes:
        clean = VelocityField.of(plane)
        measured = PLANAR_PIV.applied(clean, model.profile.bulk_velocity, rng)
        best, seen = model.estimate(clean), _estimate(model, measured, plane, learnt)
        true = measured.sampled(plane, np.array([plane.T, plane.rho, best.T, best.rho]))
        pooled.append(np.array([*true, seen.T, seen.rho, seen.low, seen.high]).reshape(8, -1))
    columns = np.hstack(pooled)
    T, rho, best_T, best_rho, seen_T, seen_rho, low, high = columns[:, np.isfinite(columns).all(axis=0)]
    return {
        "piv_T_rmse": rmse(T, seen_T),
        "piv_T_ratio": rmse(T, seen_T) / rmse(T, best_T),
        "piv_rho_ratio": rmse(rho, seen_rho) / rmse(rho, best_rho),
        "piv_coverage": float(np.mean((low <= T) & (high >= T))),
    }


def series_scores(model: ChannelModel, truth: Truth) -> Scores:
    """The error from u and v of time-resolved planes with their neighbours, and its ratio to that without."""
    errors = []
    for planes in transport.time_series(truth.planes, model.profile) if "transport" in model.arrays else ():
        planar = [VelocityField(plane.x, plane.y, np.array([plane.u, plane.v])) for plane in planes]
        frames = [(p.time or 0.0, v, model.estimate(v)) for p, v in zip(planes, planar, strict=True)]
        joined = transport.refined(frames, model.arrays["transport"], model.profile, model.settings)
        with suppress(UntrustedError):  # a series that predict would refuse has no score
            errors += [
                (np.array([alone.T, together.T]) - plane.T)[:, np.isfinite(plane.T)]
                for plane, (_, _, alone), together in zip(planes, frames, joined, strict=True)
            ]
    if not errors:
        return {}
    single, series = (rmse(error, 0) for error in np.hstack(errors))
    return {"series_T_rmse": series, "series_T_ratio": series / single}


def quantity_table(scores: Scores) -> pd.DataFrame:
    measures = {
        "R2": "r2",
        "R2 of fluctuations": "fluctuation_r2",
        "RMSE": "rmse",
        "NRMSE": "nrmse",
        "MAPE (%)": "mape",
        "bulk error (%)": "bulk_error",
    }
    return pd.DataFrame(
        {"quantity": f"{name} ({realgas.PROPERTY_UNITS[name]})"}
        | {header: scores.get(f"{name}_{key}", np.nan) for header, key in measures.items()}
        for name in SCORED
    )


def fields(truth: Truth, estimated: Sequence[Reconstruction]) -> xr.Dataset:
    """The last central plane as maps, and all planes as joint densities and profiles."""
    shown = max(range(len(estimated)), key=lambda i: (truth.planes[i].central, i))
    plane, estimate = truth.planes[shown], estimated[shown]
    maps = {
        "T": (estimate.T, "K"),
        "T_data": (plane.T, "K"),
        "T_std": (estimate.std, "K"),
        "rho": (estimate.rho, "kg/m^3"),
        "rho_data": (plane.rho, "kg/m^3"),
        "u": (plane.u, "m/s"),
        "v": (plane.v, "m/s"),
        "w": (plane.w, "m/s"),
    }
    dataset = xr.Dataset(
        {name: (("y", "x"), a, {"units": unit}) for name, (a, unit) in maps.items() if a is not None},
        {"x": ("x", plane.x, {"units": "m"}), "y": ("y", plane.y, {"units": "m"})},
        {"plane": PurePath(plane.source).name},
    )
    state = truth.state_of(estimated)
    dataset.coords["height"] = ("height", truth.rows[0], {"units": "m"})
    for wall, distance in _wall_units(truth).items():
        dataset.coords[f"y_plus_{wall}"] = ("height", distance)
    for name in (quantity for quantity in SCORED if quantity != "P"):
        true, unit = truth.state[name], {"units": realgas.PROPERTY_UNITS[name]}
        dataset[f"{name}_profile"] = ("height", truth.profile(state[name]), unit)
        dataset[f"{name}_profile_data"] = ("height", truth.profile(true), unit)
        edges = np.linspace(np.nanmin(true), np.nanmax(true), _BINS + 1)
        counts = np.histogram2d(state[name], true, [edges, edges])[0]
        axes = f"{name}_predicted", f"{name}_true"
        dataset.coords.update({axis: (axis, (edges[1:] + edges[:-1]) / 2, unit) for axis in axes})
        dataset[f"{name}_joint_density"] = (axes, counts / len(true) / (edges[1] - edges[0]) ** 2)
    return dataset


def _wall_units(truth: Truth) -> dict[str, np.ndarray]:
    """Each row's distance from each wall. The nearest row off the wall gives its shear stress."""
    fluid, channel = truth.flow.fluid, truth.flow.channel
    y, u = truth.rows[0], truth.profile(truth.points([plane.u for plane in truth.planes]))
    units = {}
    for wall, T, distance in (("cold", channel.cold_wall, y), ("hot", channel.hot_wall, channel.height - y)):
        rho = realgas.density(fluid.substance, T, fluid.pressure)
        nu = realgas.viscosity(fluid.substance, rho, T) / rho
        nearest = np.argmin(np.where(distance > 1e-6 * channel.height, distance, np.inf))
        units[wall] = distance * np.sqrt(abs(u[nearest]) / distance[nearest] / nu)
    return units
