"""The failures that users are meant to see, each with its exit status."""

import importlib
from types import ModuleType


class PinnbedsError(Exception):
    """A failure whose message is one line that names the cause and the remedy."""

    exit_status = 1


class InputError(PinnbedsError, ValueError):
    """A case, file or option that cannot be used."""

    exit_status = 2


class UntrustedError(PinnbedsError):
    """The work ended without an answer that can be trusted."""

    exit_status = 3


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'{module} is not installed: run pip install ".[{extra}]" in the pinnbeds checkout'
        ) from error
