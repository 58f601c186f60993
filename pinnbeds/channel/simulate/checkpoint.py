"""Where a run has got to, and the folder from which it can go on."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pinnbeds.channel.simulate.drive import Books
from pinnbeds.channel.simulate.flow import ChannelFlow
from pinnbeds.channel.simulate.plan import RunPlan
from pinnbeds.errors import InputError

FOLDER = ".pinnbeds-channel-checkpoint"
_STATE = "state.npz"


@dataclass
class RunState:
    stage: int
    flow: ChannelFlow
    opening: np.ndarray
    """What the channel stored when this stage began."""
    sums: np.ndarray
    books: Books = field(default_factory=Books)
    history: list[dict[str, float]] = field(default_factory=list)
    cpu_seconds: float = 0.0


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """A file is whole or absent, whenever the process dies."""
    partial = path.with_suffix(".partial.npz")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(partial, **arrays)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path.parent}: {error.strerror}: mend that, and run again to go on") from None


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: the checkpoint is damaged: start again with --fresh") from None


def save(folder: Path, plan: RunPlan, position: RunState) -> None:
    notes = {
        "fingerprint": plan.fingerprint(position.stage, position.books.flow_throughs),
        "stage": position.stage,
        "books": asdict(position.books),
        "history": position.history,
        "cpu_seconds": position.cpu_seconds,
    }
    arrays = {"flow": position.flow.state(), "opening": position.opening, "sums": position.sums}
    save_arrays(folder / _STATE, arrays | {"notes": json.dumps(notes, default=np.ndarray.tolist)})


def load(folder: Path, plan: RunPlan, threads: int) -> RunState | None:
    if not (folder / _STATE).exists():
        return None
    saved = load_arrays(folder / _STATE)
    notes = json.loads(saved["notes"].item())
    books = Books(**notes["books"] | {key: np.array(notes["books"][key]) for key in ("walls", "drawn")})
    if notes["fingerprint"] != plan.fingerprint(notes["stage"], books.flow_throughs):
        raise InputError(
            f"{folder.parent}: holds the checkpoint of a run with other settings: "
            "choose another --out, or discard that run with --fresh"
        )
    flow = ChannelFlow(plan.grids[notes["stage"]], plan.medium, plan.frame, threads)
    flow.restore(saved["flow"])
    return RunState(
        notes["stage"], flow, saved["opening"], saved["sums"], books, notes["history"], notes["cpu_seconds"]
    )
