"""The command line. Its modules import only click until a command runs."""

import importlib
import warnings
from typing import Any

import click

from pinnbeds import __version__
from pinnbeds.api.runtime import favour_imports
from pinnbeds.errors import PinnbedsError

_INTERRUPTED = 130


class _Commands(click.Group):
    """A group whose commands are named as ``module.attribute`` in this package."""

    def __init__(self, *args: Any, homes: dict[str, str], **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.homes = homes

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.homes, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.homes:
            return super().get_command(ctx, cmd_name)
        module, attribute = self.homes[cmd_name].split(".")
        return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except PinnbedsError as error:
                click.echo(f"Error: {' '.join(str(error).splitlines())}", err=True)
                ctx.exit(error.exit_status)
            except KeyboardInterrupt:
                click.echo("Interrupted.", err=True)
                ctx.exit(_INTERRUPTED)


@click.group(
    cls=_Commands,
    homes={name: f"verbs.{name}" for name in ("new", "check", "run", "sweep", "predict", "report")}
    | {name: f"design.{name}" for name in ("forecast", "plan")}
    | {"compare": "tinn.compare", "features": "channel.features"},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="pinnbeds")
def main() -> None:
    """Recover what cannot be measured in packed beds and supercritical channels.

    Start with: pinnbeds new my_bed && pinnbeds run my_bed

    Exit status: 0 for a verified result, 2 for bad input, 3 for an answer that cannot be trusted.
    """
    favour_imports()


@main.group(cls=_Commands, homes={name: f"{name}.simulate" for name in ("bed", "pores", "channel")})
def simulate() -> None:
    """Make forward solutions and simulated data sets."""
