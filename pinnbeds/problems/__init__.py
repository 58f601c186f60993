"""The registry of problems. A case's ``problem`` key picks one."""

import importlib
from typing import Any

from pinnbeds.errors import InputError
from pinnbeds.problems.base import Inputs, Problem, Progress

__all__ = ["Inputs", "Problem", "Progress", "lookup", "register"]

_BUILT_IN = {"packed-bed": "pinnbeds.bed.problem", "tinn": "pinnbeds.channel.problem"}
_registered: dict[str, Problem[Any]] = {}


def register(problem: Problem[Any]) -> None:
    """Make ``problem`` available to cases under its name."""
    _registered[problem.name] = problem


def lookup(name: object) -> Problem[Any]:
    names = sorted({*_BUILT_IN, *_registered})
    if not isinstance(name, str) or name not in names:
        raise InputError(f"{name!r} is not a registered problem: choose from {', '.join(names)}")
    if name not in _registered:
        register(importlib.import_module(_BUILT_IN[name]).PROBLEM)
    return _registered[name]
