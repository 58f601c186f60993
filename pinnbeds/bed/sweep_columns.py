"""What a sweep's table and figures show of a bed besides its unknowns."""

from collections.abc import Iterator
from typing import Any

from pinnbeds.bed.correlations import kozeny_carman, zehner_schluender
from pinnbeds.report.sweep_table import SweepColumn


def sweep_columns(summary: dict[str, Any]) -> Iterator[SweepColumn]:
    """The operating point, and the textbook estimates that the case gives enough for."""
    point = {key: value for key, value in summary.get("operating", {}).items() if value is not None}
    if "velocity" in point:
        yield SweepColumn("inlet_velocity", point["velocity"], "m/s", role="axis")
    if "temperature" in point:
        yield SweepColumn("inlet_temperature", point["temperature"], "K", role="series", label="inlet")
    if "mean_temperature" in point:
        yield SweepColumn("mean_temperature", point["mean_temperature"], "K", role="axis")
    if {"porosity", "pebble_diameter"} <= set(point):
        value = kozeny_carman(point["porosity"], point["pebble_diameter"])
        yield SweepColumn("kozeny_carman", value, "m^2", estimates="permeability", label="Kozeny-Carman")
    phases = "porosity", "fluid_conductivity", "pebble_conductivity"
    if set(phases) <= set(point):
        value = zehner_schluender(*(point[key] for key in phases))
        yield SweepColumn(
            "zehner_schluender", value, "W/(m K)", estimates="conductivity", label="Zehner-Schlünder"
        )
