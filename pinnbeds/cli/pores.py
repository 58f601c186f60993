"""``pinnbeds simulate pores``."""

from pathlib import Path
from typing import Any

import click

from pinnbeds.cli.common import live_progress, overrides_option


@click.command("pores")
@click.argument("cases", metavar="CASE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="Write a new case here, and leave CASE as it is."
)
@click.option(
    "--field", is_flag=True, help="Also write field.vtk for ParaView, and a random packing as pebbles.csv."
)
@overrides_option
def simulate(cases: tuple[Path, ...], out: Path | None, field: bool, overrides: dict[str, Any]) -> None:
    """Simulate flow and heat among a bed's pebbles, as data for pinnbeds run.

    Writes samples.csv and pores.json into each case, and sets its porosity and pressure drop.
    """
    from pinnbeds.errors import InputError, require
    from pinnbeds.io.case import read_case

    if overrides and not out:
        raise InputError("--set: the samples would not match the case file: add --out DIR for a new case")
    if out and len(cases) > 1:
        raise InputError("--out: holds one case: simulate them one at a time")
    read = [read_case(path, overrides) for path in cases]
    for module in ("numba", "psutil", "tomlkit"):
        require(module, "simulate")
    from pinnbeds.bed.pores.simulation import simulate_pores

    for case in read:
        with live_progress() as progress:
            record = simulate_pores(case, out, field, progress)
        click.echo(
            f"{case.name}: porosity {record['porosity']:.4f}, "
            f"pressure drop {record['pressure_drop']:.4g} Pa, "
            f"hottest point {record['max_temperature']:.1f} K, mass and energy balanced to "
            f"{record['mass_imbalance']:.3%} and {record['energy_imbalance']:.3%}"
        )
    if len(cases) == 1:
        click.echo(f"Fit it with: pinnbeds run {out or cases[0]}")
