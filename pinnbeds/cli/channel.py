"""``pinnbeds simulate channel`` and ``pinnbeds features``."""

from pathlib import Path
from typing import Any

import click

from pinnbeds.cli.common import live_progress, overrides_option, seed_option
from pinnbeds.errors import UntrustedError


@click.command("channel")
@click.argument("case", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="The output folder.  [default: CASE/results]")
@click.option("--threads", type=click.IntRange(1, 256), help="How many cores to use.  [default: all]")
@click.option("--fresh", is_flag=True, help="Discard the checkpoint in the output folder, and start again.")
@overrides_option
def simulate(
    case: Path, out: Path | None, threads: int | None, fresh: bool, overrides: dict[str, Any]
) -> None:
    """Simulate turbulent flow between a cold and a hot wall.

    Run the same command again to go on from the last checkpoint.
    """
    from pinnbeds.channel.simulate import run
    from pinnbeds.io.case import read_case

    read = read_case(case, overrides)
    out = out or read.folder / "results"
    with live_progress() as progress:
        summary = run.simulate(read, out, threads=threads, fresh=fresh, progress=progress)
    cold, hot = summary["cold_wall"], summary["hot_wall"]
    lines = [
        f"Friction Reynolds number: {cold['friction_reynolds']:.1f} cold, {hot['friction_reynolds']:.1f} hot",
        f"Wall heat flux: {cold['heat_flux']:.4g} W/m^2 cold, {hot['heat_flux']:.4g} W/m^2 hot",
        f"Bulk: {summary['bulk_velocity']:.4g} m/s, {summary['bulk_temperature']:.2f} K",
        "Regimes: " + ", ".join(f"{share:.1%} {name}" for name, share in summary["regime_fractions"].items()),
        "Budgets miss by: "
        + ", ".join(f"{abs(b['imbalance']):.3%} {name}" for name, b in summary["budgets"].items()),
        *summary["notes"],
        f"Wrote {out}",
    ]
    click.echo("\n".join(lines))
    if summary["reasons"]:
        raise UntrustedError(f"the simulation cannot be trusted: {'; '.join(summary['reasons'])}")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="Also write the ranking as .csv, or draw it as .png."
)
@click.option("--samples", type=int, default=20_000, show_default=True, help="How many points to draw.")
@click.option("--central", is_flag=True, help="Use only the mid-span plane of each snapshot.")
@seed_option
def features(files: tuple[Path, ...], out: Path | None, samples: int, central: bool, seed: int) -> None:
    """Rank velocity features by what they tell about temperature and density.

    FILES are outputs of pinnbeds simulate channel, RHEA snapshots, or tables of one x-y plane.
    """
    from pinnbeds.api import ranking

    table = ranking.features(files, out=out, samples=samples, central=central, seed=seed)
    click.echo("Mutual information (nats)")
    click.echo(table.rename_axis(None).to_string(float_format="{:.3f}".format))
    if "Q_A" not in table.index:
        click.echo(
            "The invariants need derivatives along z: give whole snapshots, or planes saved with gradients."
        )
