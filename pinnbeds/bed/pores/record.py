"""Putting a pore-scale simulation into a case, so that ``pinnbeds run`` needs nothing typed."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from pinnbeds import __version__
from pinnbeds.errors import InputError, require
from pinnbeds.io.case import Case
from pinnbeds.io.outputs import check_destination, check_file, file_hash, replacing, replacing_file
from pinnbeds.io.result_csv import write_csv

_NOTE = "simulated"


@dataclass(frozen=True)
class Destination:
    """The case's own folder, or else ``out``, which gets a case file of its own."""

    case: Case
    out: Path | None

    @property
    def folder(self) -> Path:
        return self.out or self.case.folder

    @property
    def case_file(self) -> Path:
        return self.out / "case.toml" if self.out else self.case.path

    def name(self, name: str) -> str:
        """Case files that share a folder must not share outputs."""
        return name if self.case_file.name == "case.toml" else f"{self.case_file.stem}-{name}"

    def earlier(self) -> dict[str, Any]:
        """The record of the last simulation, if there is one."""
        try:
            record = json.loads((self.folder / self.name("pores.json")).read_bytes())
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) and "samples_sha256" in record else {}

    def check(self, extras: list[str]) -> None:
        """Refuse to displace a user's data, before the solve."""
        samples, record = self.name("samples.csv"), self.name("pores.json")
        names = [samples, record, *map(self.name, extras)]
        if self.out:
            if self.case_file.resolve() == self.case.path.resolve():
                raise InputError(f"{self.out}: is the case's own folder: leave --out out, or name another")
            check_file(self.case_file)
        else:
            own = dict(self.case.layers)[str(self.case.path)].get("data", {})
            others = set(self.case.document.get("data", {})) - {"file", "pressure_drop"}
            if others or own.get("file", samples) != samples:
                raise self.case.error("data", "the case has data of its own: give --out DIR for a new case")
            if not os.access(self.case.path, os.W_OK):
                raise InputError(f"{self.case.path}: cannot be written to: give --out DIR for a new case")
        # A copied or cloned case lacks the hidden list of outputs, but its record still knows the samples.
        path = self.folder / samples
        if (earlier := self.earlier()) and (
            not path.is_file() or file_hash(path) == earlier["samples_sha256"]
        ):
            names = names[2:]
        check_destination(self.folder, self.name("pores"), names)

    def write(
        self, samples: pd.DataFrame, record: dict[str, Any], extras: Mapping[str, Callable[[Path], None]]
    ) -> None:
        self.check(list(extras))
        before, after = self._stated(self.earlier()), self._stated(record)
        with replacing(self.folder, self.name("pores"), force=True) as stage:
            write_csv(samples, staged := stage.path(self.name("samples.csv")))
            record = {"pinnbeds": __version__, **record, "samples_sha256": file_hash(staged)}
            stage.path(self.name("pores.json")).write_text(json.dumps(record, indent=1) + "\n")
            for name, write in extras.items():
                write(stage.path(self.name(name)))
        if self.out:
            # An output apart, or simulating the new case in its turn would remove its case file.
            with replacing_file(self.case_file) as staged:
                staged.write_text(self._new_case(after), encoding="utf-8")
        else:
            self._edit_case(before, after)

    def _stated(self, record: dict[str, Any]) -> dict[str, Any]:
        """The keys of the case that a simulation settles."""
        if not {"porosity", "pressure_drop"} <= set(record):
            return {}
        return {
            "bed.porosity": round(record["porosity"], 4),
            "data.file": self.name("samples.csv"),
            "data.pressure_drop": f"{record['pressure_drop']:.5g} Pa",
        }

    def _new_case(self, stated: dict[str, Any]) -> str:
        if packing := self.case.document.get("pores", {}).get("packing"):
            stated = stated | {
                "pores.packing": os.path.relpath(
                    (self.case.folder / packing).resolve(), self.folder.resolve()
                )
            }
        document = self.case.overridden({"data": None}).overridden(stated).document
        return f"# The data is {_NOTE}, by pinnbeds simulate pores.\n\n{tomli_w.dumps(document)}"

    def _edit_case(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        """Change only those keys. A value that the user typed stays beside the new one, as a comment."""
        tomlkit, path = require("tomlkit", "simulate"), self.case.path.resolve()
        document = tomlkit.parse(text := path.read_bytes().decode("utf-8-sig"))
        remarks = []
        for place, value in after.items():
            table, key = place.split(".")
            if self.case.document.get(table, {}).get(key) == value:
                continue
            section = document.setdefault(table, {})
            if key in section and section[key] != before.get(place):
                remarks.append(
                    f"# Before it was {_NOTE}, {place} was {tomlkit.item(section[key]).as_string()}.\n"
                )
            section[key] = value
        if (edited := "".join(remarks) + tomlkit.dumps(document)) != text:
            with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".pinnbeds-", delete=False) as file:
                file.write(edited.encode())
            shutil.copymode(path, file.name)
            os.replace(file.name, path)
