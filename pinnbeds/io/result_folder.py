"""A result as a folder of open formats."""

import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pinnbeds.errors import InputError
from pinnbeds.io.netcdf import write_netcdf
from pinnbeds.io.outputs import Stage, file_hash, file_name, settle, steady, written_hash
from pinnbeds.io.result import Result
from pinnbeds.io.result_csv import read_csv, write_csv

FORMAT = 1
GROUP = "results"
FIXED_NAMES = ("summary.json", "fields.nc", "fields.vtu", "model.npz", "history.csv", "report.html")

_KINDS = {"reasons": list, "notes": list, "parameters": dict, "verification": dict, "tables": dict}


def plain(value: Any) -> Any:
    """``value`` in the types of strict JSON, which has no NaN or infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, pd.DataFrame):
        return f"DataFrame of {len(value)} rows"
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def write_data(result: Result, stage: Stage) -> dict[str, Any]:
    """Write the history, fields, model and tables. Return what the summary must say of their files."""
    from pinnbeds.io.result_vtu import write_vtu

    write_csv(result.history, stage.path("history.csv"))
    write_netcdf(result.fields, stage.path("fields.nc"))
    if "x" in result.fields.variables:
        write_vtu(result.fields, stage.path("fields.vtu"))
    np.savez(stage.path("model.npz"), allow_pickle=False, **result.model)
    files = {}
    for name, table in result.tables.items():
        path = stage.free_path(file_name(name, ".csv"))
        write_csv(table, path)
        files[name] = path.name
    return {"tables": files, "model_hash": file_hash(stage.path("model.npz"))}


def write_summary(summary: dict[str, Any], stage: Stage) -> None:
    stage.path("summary.json").write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n")


def read_summary(folder: Path) -> dict[str, Any]:
    settle(folder, GROUP)
    path = folder / "summary.json"
    try:
        summary = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}: give a folder that pinnbeds run wrote") from None
    except ValueError as error:
        raise InputError(f"{path}: is damaged ({error}): run the case again") from None
    if not isinstance(summary, dict) or not {"format", "problem", "converged"} <= set(summary):
        raise InputError(f"{path}: is not a pinnbeds summary: give a folder that pinnbeds run wrote")
    if summary["format"] not in range(1, FORMAT + 1):
        raise InputError(f"{path}: has format {summary['format']!r}, not {FORMAT}: upgrade pinnbeds")
    for key, kind in _KINDS.items():
        if not isinstance(summary.get(key, kind()), kind):
            raise InputError(f"{path}: its entry {key!r} is damaged: run the case again")
    if not all(isinstance(entry, dict) for entry in summary.get("parameters", {}).values()):
        raise InputError(f"{path}: its entry 'parameters' is damaged: run the case again")
    return summary


def read_result(folder: Path) -> Result:
    """Read everything into memory, so that no file stays open."""

    def read(name: str, reader: Any) -> Any:
        path = folder / Path(name).name
        try:
            return reader(path)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            state = "damaged" if path.exists() else "missing"
            raise InputError(f"{path}: is {state}: run the case again") from error

    with steady(folder):
        summary, model = read_summary(folder), read("model.npz", _read_arrays)
        if not _belong_together(summary, model, folder / "model.npz"):
            raise InputError(
                f"{folder / 'model.npz'}: is not the model that summary.json describes: "
                "copy both from one run, or run the case again"
            )
        return Result(
            summary=summary,
            history=read("history.csv", read_csv),
            fields=read("fields.nc", lambda path: xr.load_dataset(path, engine="h5netcdf")),
            model=model,
            tables={name: read(file, read_csv) for name, file in summary.get("tables", {}).items()},
            folder=folder,
        )


def _belong_together(summary: dict[str, Any], model: dict[str, np.ndarray], path: Path) -> bool:
    """Release 0.1.0 kept the hash only in the folder's record. Without that, the unknowns must agree."""
    if expected := summary.get("model_hash") or written_hash(path, GROUP):
        return expected == file_hash(path)
    return all(
        np.allclose(array, entry["value"], rtol=1e-6, atol=0)
        for name, entry in summary.get("parameters", {}).items()
        for key, array in model.items()
        if key.endswith(f"parameters.{name}") and entry.get("value") is not None
    )


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)
