"""What a run reports: samples as it goes, and its summary, profiles and history at the end. All in SI."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from pinnbeds.channel.simulate.checkpoint import RunState
from pinnbeds.channel.simulate.drive import contents, wall_fluxes
from pinnbeds.channel.simulate.medium import at_enthalpy
from pinnbeds.channel.simulate.plan import RunPlan
from pinnbeds.channel.simulate.statistics import budgets, mean_and_rms, moments, stored, velocity_moments
from pinnbeds.io.result_folder import FORMAT
from pinnbeds.physics import realgas

PROFILED = {"u": "m/s", "v": "m/s", "w": "m/s", "T": "K", "rho": "kg/m^3"}
_WALLS = ("cold_wall", "hot_wall")
_BUDGET_TOLERANCE, _FLUX_TOLERANCE = 0.02, 0.1
_TURBULENT = 0.1
"""The least wall-normal rms velocity, in friction velocities. Turbulence has about 0.7."""
_COARSEST = {"x": 60.0, "y": 6.0, "z": 30.0}
"""Cell sizes in wall units beyond which the near-wall streaks and the sublayer are lost."""


def sample(plan: RunPlan, position: RunState) -> None:
    """Add the present flow to the running sums and to the history."""
    flow, scales, fluid = position.flow, plan.scales, plan.settings.fluid
    rho, rho_h = map(flow.grid.inside, flow.scalars)
    T, share = at_enthalpy(scales.temperatures, rho_h / rho), flow.grid.dy / 2
    velocity = velocity_moments(flow)
    scaled = velocity * [[scales.velocity], [scales.velocity**2]]
    position.sums += [*scaled, moments(T), moments(scales.density * rho)]

    limits = realgas.regimes(fluid.substance, fluid.pressure)
    liquid, gas = (inside.mean(axis=(1, 2)) @ share for inside in (limits.onset > T, limits.end <= T))
    (mass, momentum, enthalpy), (stress, heat) = contents(flow), wall_fluxes(flow)
    row = {
        "flow-throughs": position.books.flow_throughs,
        "time (s)": position.books.time * scales.time,
        "bulk velocity (m/s)": momentum / mass * scales.velocity,
        "bulk temperature (K)": at_enthalpy(scales.temperatures, enthalpy / mass),
        "v rms (m/s)": scales.velocity * np.sqrt(mean_and_rms(velocity[1])[1] ** 2 @ share),
        **{f"{wall} stress (Pa)": value * scales.stress for wall, value in zip(_WALLS, stress, strict=True)},
        **{
            f"{wall} heat flux (W/m^2)": value * scales.heat_flux
            for wall, value in zip(_WALLS, heat, strict=True)
        },
        **dict(zip(realgas.REGIMES, (liquid, 1 - liquid - gas, gas), strict=True)),
    }
    position.history.append({name: float(value) for name, value in row.items()})


def profiles(plan: RunPlan, position: RunState) -> pd.DataFrame:
    columns = {"y (m)": position.flow.grid.centres[1] * plan.scales.length}
    for (name, unit), sums in zip(PROFILED.items(), position.sums, strict=True):
        columns[f"{name} ({unit})"], columns[f"{name} rms ({unit})"] = mean_and_rms(
            sums / len(position.history)
        )
    return pd.DataFrame(columns)


def summary(plan: RunPlan, position: RunState) -> dict[str, Any]:
    scales, grid, fluid = plan.scales, position.flow.grid, plan.settings.fluid
    history = pd.DataFrame(position.history)
    mean = history.mean()

    walls = {}
    for wall, j in zip(_WALLS, (0, -1), strict=True):
        stress = mean[f"{wall} stress (Pa)"]
        reynolds = float(
            np.sqrt(abs(stress) / scales.stress / plan.medium.volume[j]) / plan.medium.viscosity[j]
        )
        sizes = {"x": grid.faces[0][1], "y": grid.dy[j], "z": grid.faces[2][1]}
        walls[wall] = {
            "friction_reynolds": reynolds,
            "stress": stress,
            "heat_flux": mean[f"{wall} heat flux (W/m^2)"],
            "cell_in_wall_units": {axis: float(size * reynolds) for axis, size in sizes.items()},
        }

    balances = budgets(position.opening, stored(position.flow), position.books)
    units = {
        "mass": (scales.density * scales.velocity, "kg/(m^2 s)"),
        "momentum": (scales.stress, "Pa"),
        "enthalpy": (scales.heat_flux, "W/m^2"),
    }
    for name, (scale, unit) in units.items():
        balances[name] |= {
            "terms": {key: scale * rate for key, rate in balances[name]["terms"].items()},
            "unit": unit,
        }

    turbulent = bool(history["v rms (m/s)"].min() > _TURBULENT * scales.velocity)
    reasons, notes = _reasons(balances, walls), _notes(plan, walls, turbulent)
    steady, ratio = (
        plan.settings.simulation.steady,
        walls["cold_wall"]["heat_flux"] / walls["hot_wall"]["heat_flux"],
    )
    if abs(ratio - 1) > _FLUX_TOLERANCE:
        (reasons if steady else notes).append(
            f"The cold wall takes {ratio:.2f} times the heat that the hot wall gives, so temperatures are "
            f"still drifting: lengthen the spin-up{'' if steady else ' and set simulation.steady'}."
        )
    return {
        "format": FORMAT,
        "problem": "channel-simulation",
        "converged": not reasons,
        "reasons": reasons,
        "notes": notes,
        "turbulent": turbulent,
        "bulk_velocity": mean["bulk velocity (m/s)"],
        "bulk_temperature": mean["bulk temperature (K)"],
        "flow_through_time": position.books.time * scales.time / position.books.flow_throughs,
        **walls,
        "regime_limits": asdict(realgas.regimes(fluid.substance, fluid.pressure)),
        "regime_fractions": {name: mean[name] for name in realgas.REGIMES},
        "budgets": balances,
        "steps": position.books.steps,
        "cpu_seconds": position.cpu_seconds,
        "case": plan.settings.model_dump(mode="json"),
    }


def _reasons(balances: dict[str, Any], walls: dict[str, Any]) -> list[str]:
    """Why the run cannot be trusted."""
    reasons = [
        f"the {name} budget misses by {abs(budget['imbalance']):.1%}: use more cells, or run for longer"
        for name, budget in balances.items()
        if abs(budget["imbalance"]) > _BUDGET_TOLERANCE
    ]
    for axis, limit in _COARSEST.items():
        if (size := max(wall["cell_in_wall_units"][axis] for wall in walls.values())) > limit:
            reasons.append(
                f"cells are {size:.3g} wall units along {axis}, and at most {limit:g} will do: use more"
            )
    return reasons


def _notes(plan: RunPlan, walls: dict[str, Any], turbulent: bool) -> list[str]:
    """What the flow was, where that is not the steady turbulence that the case asks for."""
    notes = (
        []
        if turbulent
        else ["The flow did not stay turbulent: raise friction_reynolds, or enlarge the domain."]
    )
    target = plan.settings.simulation.friction_reynolds
    if target and abs(walls["cold_wall"]["friction_reynolds"] / target - 1) > 0.03:
        notes.append("The cold wall's friction Reynolds number is off target: lengthen the spin-up.")
    return notes
