"""``pinnbeds simulate bed``."""

from pathlib import Path
from typing import Any

import click

import pinnbeds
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
@click.option("--samples", default=10_000, show_default=True, help="Rows of samples.csv.")
@click.option("--noise", default=0.0, help="In the samples, as a share of each field's range.")
@click.option("--refinement", default=2.0, show_default=True, help="Scales the elements each way: 0.25 to 6.")
@seed_option
@overrides_option
def simulate(case: Path, out: Path | None, overrides: dict[str, Any], **options: Any) -> None:
    """Solve a packed bed with given parameters by finite elements."""
    given = {parameter.key: options.pop(name) for name, parameter in PARAMETERS.items()}
    overrides |= {key: text for key, text in given.items() if text}
    home, name = (case, "") if case.is_dir() else (case.parent, "" if case.name == "case.toml" else case.stem)
    folder = out or home / "forward" / name
    click.echo(
        f"{pinnbeds.simulate_bed(case, folder, overrides=overrides, **options)}\nwritten to     {folder}"
    )
