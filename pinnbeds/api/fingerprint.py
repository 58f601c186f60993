"""Hashes of the code behind a result, by which a sweep knows that a case must be run again."""

import hashlib
import importlib.util
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

from joblib.externals.loky.backend.reduction import dumps

from pinnbeds.problems import Problem

_CLASS_ID = re.compile(rb"\x8c\x20[0-9a-f]{32}")
"""The random name that cloudpickle gives a class of a script, anew in each process."""


def object_hash(problem: Problem[Any]) -> str:
    """Of the problem's attributes, and of all that it uses from the script or notebook that defines it."""
    return hashlib.sha256(_CLASS_ID.sub(b"", dumps(problem))).hexdigest()[:16]


def module_hashes(problem: Problem[Any]) -> dict[str, str]:
    """Of pinnbeds, of the problem's package, and of every module in use that is not an installed one."""
    own = {name for name, module in list(sys.modules.items()) if "." not in name and _is_users(module)}
    own |= {kind.__module__.partition(".")[0] for kind in type(problem).__mro__}
    return {name: source_hash(name) for name in sorted(own - {"__main__", *sys.stdlib_module_names})}


@cache
def source_hash(name: str) -> str:
    """Of a top-level module, or of every file of a package. It is not imported."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):  # a module that was not loaded from a file
        spec = None
    if spec is None:
        return ""
    files = [file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*.py")]
    digest = hashlib.sha256()
    for file in sorted(files) or [Path(spec.origin or "")]:
        digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()[:16]


def _is_users(module: Any) -> bool:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    place = next(filter(None, places), "")
    installed = re.search("(site|dist)-packages", place) or place.startswith(_STANDARD)
    return Path(place).is_absolute() and not installed


_STANDARD = sysconfig.get_path("stdlib")
