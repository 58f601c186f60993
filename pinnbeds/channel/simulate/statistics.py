"""Profiles and budgets of a run."""

from typing import Any

import numpy as np

from pinnbeds.channel.simulate.drive import Books
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.medium import at_enthalpy


def moments(values: np.ndarray) -> np.ndarray:
    """Each plane's mean and mean square, for a ``(y, z, x)`` field."""
    return np.array([power.mean(axis=(1, 2), dtype=float) for power in (values, values * values)])


def velocity_moments(flow: ChannelFlow) -> np.ndarray:
    """Shaped ``(component, 2, y)``. They are taken on the faces, since interpolation would smooth them."""
    inside, (u, v, w) = flow.grid.inside, flow.velocity
    v_faces = np.pad(moments(inside(v)), ((0, 0), (0, 1)))
    return np.array(
        [
            moments(inside(u) + np.float32(flow.frame)),
            (v_faces[:, 1:] + v_faces[:, :-1]) / 2,
            moments(inside(w)),
        ]
    )


def mean_and_rms(averaged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, square = averaged
    return mean, np.sqrt(np.maximum(square - mean**2, 0))


def stored(flow: ChannelFlow) -> np.ndarray:
    """Mass, momentum and enthalpy as the output shows them, with the equation of state's density.

    The transported density would close the budgets by construction, and hide any drift from the isobar.
    """
    u, rho, rho_h = map(flow.grid.inside, (flow.velocity[0], *flow.scalars))
    h = rho_h / rho
    rho = 1 / at_enthalpy(flow.medium.volume, h)
    rho_u = (rho + np.roll(rho, 1, axis=2)) / 2 * (u + flow.frame)
    return np.array([field.mean(axis=(1, 2)) @ flow.grid.dy for field in (rho, rho_u, rho * h)])


def budgets(opening: np.ndarray, closing: np.ndarray, books: Books) -> dict[str, dict[str, Any]]:
    """Each term's mean rate of gain. ``imbalance`` is what is left over, as a share of the largest term."""
    (cold_stress, hot_stress), (cold_heat, hot_heat) = books.walls
    sources: dict[str, dict[str, float]] = {
        "mass": {},
        "momentum": {"force": books.forced, "cold_wall": -cold_stress, "hot_wall": -hot_stress},
        "enthalpy": {"cold_wall": -cold_heat, "hot_wall": hot_heat},
    }
    result = {}
    for i, (name, terms) in enumerate(sources.items()):
        terms |= {"pressure_control": -books.drawn[i], "storage": closing[i] - opening[i]}
        # In a steady flow no mass moves at all, so its yardstick is the channel's content.
        yardstick = opening[i] if name == "mass" else max(map(abs, terms.values()))
        imbalance = (sum(terms.values()) - 2 * terms["storage"]) / yardstick
        result[name] = {
            "terms": {key: float(value / books.time) for key, value in terms.items()},
            "imbalance": float(imbalance),
        }
    return result
