"""Options and progress that the commands share."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click

from pinnbeds.progress import Progress


def _settings(ctx: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    import tomllib

    settings = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} should be KEY=VALUE, as 'inlet.velocity=0.1 m/s'")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key] = text or None
    return settings


def settings_option(name: str, text: str) -> Callable[[Any], Any]:
    """``--set KEY=VALUE``, whose value is TOML or else text, as a dictionary."""
    return click.option("--set", name, multiple=True, metavar="KEY=VALUE", callback=_settings, help=text)


overrides_option = settings_option(
    "overrides", "Override a key of the case, as 'inlet.velocity=0.1 m/s'. KEY= removes it. Repeatable."
)
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")


@contextlib.contextmanager
def live_progress() -> Iterator[Progress]:
    """Show the latest message on a terminal. A log gets at most one line a second."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress as Display
        from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        # A copy of the descriptor keeps the display alive while TensorFlow's import is silenced.
        with (
            open(os.dup(sys.stderr.fileno()), "w", encoding=sys.stderr.encoding) as screen,
            Display(*columns, console=Console(file=screen), transient=True, refresh_per_second=5) as display,
        ):
            task = display.add_task("starting", total=None)
            yield lambda message: display.update(task, description=message)
        return

    shown = -math.inf

    def log(message: str) -> None:
        nonlocal shown
        if time.monotonic() - shown >= 1:
            shown = time.monotonic()
            click.echo(message, err=True)

    yield log
