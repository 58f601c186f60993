"""``pinnbeds simulate bed``."""

from pathlib import Path
from typing import Any

import click

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.cli.common import overrides_option, seed_option


def _parameter_options(command: Any) -> Any:
    for name, parameter in reversed(PARAMETERS.items()):
        text = f"In place of the case's, with a unit such as {parameter.unit or 'none'}."
        command = click.option(f"--{name.replace('_', '-')}", metavar="QUANTITY", help=text)(command)
    return command


@click.command("bed")
@click.argument("case", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Where to write.  [default: CASE/forward]")
@_parameter_options
@click.option(
    "--samples",
    type=click.IntRange(1, 10_000_000),
    default=10_000,
    show_default=True,
    help="Rows of samples.csv.",
)
@click.option(
    "--noise",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="In the samples, as a share of each field's range.",
)
@click.option(
    "--refinement",
    type=click.FloatRange(0.25, 6),
    default=2.0,
    show_default=True,
    help="Scales the elements in each direction.",
)
@seed_option
@overrides_option
def simulate(
    case: Path,
    out: Path | None,
    samples: int,
    noise: float,
    refinement: float,
    seed: int,
    overrides: dict[str, Any],
    **given: str | None,
) -> None:
    """Solve a packed bed with given parameters by finite elements."""
    from pinnbeds.api.running import check_seed
    from pinnbeds.bed import simulation as bed_case
    from pinnbeds.io.case import read_case
    from pinnbeds.io.outputs import check_destination

    check_seed(seed)
    parsed = read_case(case, overrides | {PARAMETERS[name].key: text for name, text in given.items() if text})
    folder = out or parsed.folder / "forward" / ("" if parsed.path.name == "case.toml" else parsed.name)
    check_destination(folder, bed_case.GROUP, bed_case.FILES)
    solution = bed_case.simulate_bed(parsed, refinement)
    bed_case.write_forward(parsed, solution, bed_case.sample(solution, samples, noise, seed), folder)
    if "permeability" in solution.parameters:
        click.echo(f"pressure drop  {solution.pressure_drop:.6g} Pa")
    click.echo(f"hottest point  {solution.max_temperature:.6g} K")
    click.echo(f"written to     {folder}")
