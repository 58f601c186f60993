"""A summary as small tables of text, which the terminal and the page both show."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TextTable:
    header: list[str]
    rows: list[list[str]]


def words(name: object) -> str:
    return str(name).replace("_", " ")


def number(value: Any, digits: int = 5) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def verdict(summary: dict[str, Any]) -> str:
    return "verified" if summary["converged"] else "NOT TO BE TRUSTED"


def whereabouts(summary: dict[str, Any]) -> list[str]:
    """Of the verified results that this run would have replaced."""
    kept = summary.get("kept")
    return [f"the verified results that were here are kept in the subfolder {kept}"] if kept else []


def summary_tables(summary: dict[str, Any]) -> list[TextTable]:
    """The unknowns, the verification and the problem's own headline figures, where it has them."""
    tables = [
        TextTable(
            ["Unknown", "Value", "Standard error", "Unit"],
            [_parameter(name, entry) for name, entry in summary.get("parameters", {}).items()],
        ),
        TextTable(
            ["Check", "Model", "Data", "Difference", "Unit"],
            [_check(name, entry) for name, entry in summary.get("verification", {}).items()],
        ),
        TextTable(
            ["Figure", "Value"], [[str(label), number(text)] for label, text in summary.get("headline", [])]
        ),
    ]
    return [table for table in tables if table.rows]


def as_text(summary: dict[str, Any]) -> str:
    blocks = [f"{summary.get('name', '')} ({summary['problem']}): {verdict(summary)}"]
    blocks += [aligned(table) for table in summary_tables(summary)]
    remarks = [f"Why not: {reason}" for reason in summary.get("reasons", [])]
    remarks += [f"Note: {note}" for note in summary.get("notes", []) + whereabouts(summary)]
    return "\n\n".join(blocks + (["\n".join(remarks)] if remarks else []))


def aligned(table: TextTable) -> str:
    lines = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def measured(value: float | None, std: float | None) -> tuple[str, str]:
    """A value that ends at its error's second digit, and the error."""
    if not (value and std and math.isfinite(value) and 0 < std < math.inf):
        return number(value), number(std, 2)
    digits = min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(std)) + 2, 3), 7)
    return f"{value:#.{digits}g}".rstrip("."), f"{std:#.2g}".rstrip(".")


def _parameter(name: str, entry: dict[str, Any]) -> list[str]:
    value, std = entry.get("value"), entry.get("std")
    text, error = measured(value, std)
    share = f" ({100 * std / abs(value):.2g} %)" if value and std else ""
    return [words(name), text or "not determined", error + share, entry.get("unit") or ""]


def _check(name: str, entry: Any) -> list[str]:
    entry = entry if isinstance(entry, dict) else {"model": entry}
    model, data = entry.get("model"), entry.get("data")
    comparable = isinstance(model, int | float) and isinstance(data, int | float) and data != 0
    difference = f"{100 * (entry['model'] / entry['data'] - 1):+z.2f} %" if comparable else ""
    return [words(name), number(model), number(data), difference, entry.get("unit") or ""]
