"""Output files that replace only what pinnbeds wrote, and all together or not at all.

A hidden record in the folder lists each *group* of outputs with their hashes. New files are
written to a hidden stage beside it. Renaming the stage commits them, and they are then moved into
place. If the process dies during the moves, the next reader or writer finishes them. A lock on the
folder makes other processes wait for the moves.
"""

import contextlib
import errno
import hashlib
import itertools
import json
import os
import re
import shutil
import tempfile
import time
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pinnbeds.errors import InputError

_STAGE = ".pinnbeds-stage-"
_LOCK = ".pinnbeds-lock"
_DAY = 86_400


def file_name(name: str, suffix: str) -> str:
    """``name`` made safe as the name of a file."""
    return re.sub(r"[^\w.=+-]+", "_", name).lstrip(".") + suffix


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Stage:
    """Where the new files are written before they replace the old."""

    directory: Path
    foreign: frozenset[str]

    def path(self, name: str) -> Path:
        return self.directory / name

    def free_path(self, name: str) -> Path:
        """For a file whose name does not matter: it is numbered if the name is taken."""
        return self.directory / _free(name, {*self.foreign, *os.listdir(self.directory)})


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other processes and threads from changing its outputs."""
    with _reported(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.resolve() / _LOCK, is_singleton=True):
            yield


def steady(folder: Path) -> contextlib.AbstractContextManager[None]:
    """A reader's lock, which leaves no trace in a folder that nobody has written to."""
    return locked(folder) if os.access(folder / _LOCK, os.W_OK) else contextlib.nullcontext()


def check_destination(folder: Path, group: str, names: Collection[str], force: bool = False) -> None:
    """Refuse a folder that cannot be written, or where one of ``names`` is somebody else's file."""
    with _reported(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest}: is a file, and a folder is needed: choose another --out")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest}: cannot be written to: choose another --out")
        with steady(folder):
            settle(folder, group)
            own = _record(folder, group)
            taken = {name for name in names if os.path.lexists(folder / name) and name not in own}
        for path in (folder / name for name in names):
            if path.is_dir():
                raise InputError(f"{path}: is a folder, and a file is needed: choose another --out")
            if path.name in taken and not force:
                raise InputError(
                    f"{path}: is not an earlier output of this command: move it, or change --out"
                )


@contextlib.contextmanager
def replacing(folder: Path, group: str, *, keep: bool = False, force: bool = False) -> Iterator[Stage]:
    """Replace the ``group``'s files by those staged in the block. With ``keep``, add to them."""
    check_destination(folder, group, ())
    with locked(folder):
        foreign = frozenset(os.listdir(folder)) - set(_record(folder, group))
        for abandoned in folder.glob(f"{_STAGE}*/"):  # by a process that was killed
            with contextlib.suppress(FileNotFoundError):
                if abandoned.stat().st_mtime < time.time() - _DAY:
                    shutil.rmtree(abandoned)
    with _reported(folder), tempfile.TemporaryDirectory(prefix=_STAGE, dir=folder) as scratch:
        directory = Path(scratch, "files")
        directory.mkdir()
        yield Stage(directory, foreign)

        new = {path.name: file_hash(path) for path in directory.iterdir()}
        with locked(folder):
            check_destination(folder, group, new, force)
            old = _record(folder, group)
            _set_edited_aside(folder, {name: old[name] for name in old if name in new or not keep})
            (directory / _record_name(group)).write_text(json.dumps(old | new if keep else new, indent=1))
            try:
                directory.rename(_committed(folder, group))
                settle(folder, group)
            finally:
                settle(folder, group)  # Ctrl-C may have cut the first pass short


def copy_aside(folder: Path, group: str, name: str) -> str:
    """Copy the group's files into a new folder within, and return its name, numbered if need be."""
    with locked(folder), tempfile.TemporaryDirectory(prefix=_STAGE, dir=folder) as scratch:
        (copy := Path(scratch, name)).mkdir()
        for file in (*_record(folder, group), _record_name(group)):
            shutil.copy2(folder / file, copy)
        name = _free(name, set(os.listdir(folder)))
        copy.rename(folder / name)
    return name


def adopt(folder: Path, group: str, names: Collection[str]) -> None:
    """Start the record anew for outputs that were copied without it."""
    if not (record := folder / _record_name(group)).exists():
        found = {name: file_hash(folder / name) for name in names if (folder / name).is_file()}
        record.write_text(json.dumps(found, indent=1))


def check_file(path: Path) -> None:
    check_destination(path.parent, path.name, [path.name])


@contextlib.contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes ``path`` if the block succeeds."""
    check_file(path)
    with replacing(path.parent, path.name) as stage:
        yield stage.path(path.name)


def settle(folder: Path, group: str) -> None:
    """Move committed files into place. The record goes last, so this can be repeated."""
    committed, record = _committed(folder, group), _record_name(group)
    if not committed.is_dir():
        return
    with locked(folder):
        if (committed / record).exists():
            for name in set(_record(folder, group)) - set(json.loads((committed / record).read_text())):
                (folder / name).unlink()
            for name in sorted(os.listdir(committed), key=lambda name: name == record):
                os.replace(committed / name, folder / name)
        if committed.is_dir():
            shutil.rmtree(committed)


def is_intact(folder: Path, group: str) -> bool:
    """Whether every file of the group is still as it was written."""
    settle(folder, group)
    listed = _listed(folder, group)
    own = _record(folder, group)
    return bool(own) and own == listed and all(file_hash(folder / name) == own[name] for name in own)


def written_hash(path: Path, *groups: str) -> str | None:
    """The hash that a file had when it was written on its own, or in one of these groups, if it was."""
    records = (_listed(path.parent, group) for group in (path.name[:200], *groups))
    return next((record[path.name] for record in records if path.name in record), None)


def _set_edited_aside(folder: Path, hashes: dict[str, str]) -> None:
    """An output that somebody has changed since is theirs now."""
    for name, written in hashes.items():
        path = folder / name
        if file_hash(path) != written:
            aside = folder / _free(f"{path.stem}-edited{path.suffix}", set(os.listdir(folder)))
            shutil.copy2(path, aside)
            warnings.warn(
                f"{path} was changed after it was written: it is kept as {aside.name}", stacklevel=1
            )


def _listed(folder: Path, group: str) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _record_name(group)).read_text()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _record(folder: Path, group: str) -> dict[str, str]:
    """The group's files that exist. A record cannot claim anything outside its folder."""
    listed = _listed(folder, group)
    return {name: listed[name] for name in listed if Path(name).name == name and (folder / name).is_file()}


def _record_name(group: str) -> str:
    return f".pinnbeds-{group}.json"


def _committed(folder: Path, group: str) -> Path:
    return folder / f".pinnbeds-{group}.new"


def _free(name: str, taken: set[str]) -> str:
    folded, path = {other.casefold() for other in taken}, Path(name)
    numbered = (f"{path.stem}-{n}{path.suffix}" for n in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if free.casefold() not in folded)


@contextlib.contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "make room, or " * (error.errno in (errno.ENOSPC, errno.EDQUOT))
        raise InputError(f"{folder}: {error.strerror or error}: {remedy}choose another --out") from error
