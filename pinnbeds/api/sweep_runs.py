"""The runs of a sweep, each under a name of its own."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from pinnbeds.api import expanded
from pinnbeds.errors import InputError
from pinnbeds.io.case import Case, CaseSource, read_case
from pinnbeds.io.outputs import file_name


@dataclass(frozen=True)
class Run:
    name: str
    source: Path | Mapping[str, Any]
    overrides: dict[str, Any]
    varied: dict[str, Any]
    """What the table shows for each varied key."""

    @property
    def home(self) -> Path:
        """The folder that messages name its files from."""
        return self.source.absolute().parent if isinstance(self.source, Path) else Path.cwd()

    def read(self) -> Case:
        """With an absolute path, since a cluster's workers have a current folder of their own."""
        if isinstance(self.source, Path):
            return read_case(self.source.absolute(), self.overrides)
        return replace(read_case(self.source, self.overrides), path=self.home / self.name)


def plan_runs(
    cases: CaseSource | Iterable[CaseSource], overrides: Mapping[str, Any], vary: Mapping[str, Sequence[Any]]
) -> list[Run]:
    for key, values in vary.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or len(values) == 0:
            raise InputError(f"vary: {key}: should be a list of values, not {values!r}")
    runs: dict[str, Run] = {}
    for (stem, source), *choice in itertools.product(
        _named(cases), *(enumerate(v, 1) for v in vary.values())
    ):
        laid = {key: value for key, (_, value) in zip(vary, choice, strict=True)}
        varied = {key: _shown(value, number) for key, (number, value) in zip(vary, choice, strict=True)}
        name = file_name("_".join([stem, *(f"{key}={value}" for key, value in varied.items())]), "")
        if not name or name.casefold() in runs:
            raise InputError(f"{stem}: two runs would share the folder {name}: rename one, or drop a value")
        runs[name.casefold()] = Run(name, source, {**overrides, **laid}, varied)
    if not runs:
        raise InputError("nothing to sweep: give at least one case")
    return list(runs.values())


def _shown(value: Any, number: int) -> Any:
    """A DataFrame or an absolute path goes by its number in the list."""
    is_place = isinstance(value, str | PathLike) and Path(value).is_absolute()
    return number if is_place or hasattr(value, "columns") else value


def _named(cases: Any) -> list[tuple[str, Path | Mapping[str, Any]]]:
    if isinstance(cases, Mapping) and not {"problem", "extends"} & set(cases):
        if not all(isinstance(case, Mapping | str | PathLike) for case in cases.values()):
            raise InputError("a dictionary of cases should hold a case under each name")
        return [
            (str(name), case if isinstance(case, Mapping) else Path(case)) for name, case in cases.items()
        ]
    listed = [cases] if isinstance(cases, Mapping | str | PathLike) else list(cases)
    found: dict[Path | int, Path | Mapping[str, Any]] = {}
    for number, case in enumerate(listed, 1):
        if isinstance(case, Mapping):
            found[number] = case
        else:
            found |= {(p.parent if p.name == "case.toml" else p).resolve(): p for p in expanded(case)}
    names = _told_apart([home for home in found if isinstance(home, Path)])
    return [(names[key] if isinstance(key, Path) else f"case_{key}", case) for key, case in found.items()]


def _told_apart(homes: list[Path]) -> dict[Path, str]:
    """Each case's own name, with as many parent folders as tell it from the others."""
    depths, names = dict.fromkeys(homes, 1), {}
    for _ in range(max((len(home.parts) for home in homes), default=0)):
        names = {home: "_".join(home.parts[-depth:]).removesuffix(".toml") for home, depth in depths.items()}
        counts = Counter(name.casefold() for name in names.values())
        depths = {home: depth + (counts[names[home].casefold()] > 1) for home, depth in depths.items()}
    return names
