"""A summary as small tables of text, which the terminal and the page both show."""

import math
from dataclasses import dataclass
from typing import Any

from pinnbeds.report.answer import Answer, answers, next_steps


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
    return summary.get("verdict", "verified") if summary["converged"] else "NOT TO BE TRUSTED"


def whereabouts(summary: dict[str, Any]) -> list[str]:
    """Of the verified results that this run would have replaced."""
    kept = summary.get("kept")
    return [f"the verified results that were here are kept in the subfolder {kept}"] if kept else []


def notes(summary: dict[str, Any]) -> list[str]:
    return [*summary.get("notes", []), *whereabouts(summary)]


def check_table(summary: dict[str, Any]) -> TextTable:
    rows = [_check(name, entry) for name, entry in summary.get("verification", {}).items()]
    return TextTable(["Check", "Model", "Data", "Difference", "Unit"], [row for row in rows if any(row[1:3])])


def score_table(summary: dict[str, Any]) -> TextTable:
    """The problem's own headline figures."""
    rows = [[str(label), number(text)] for label, text in summary.get("headline", [])]
    return TextTable(["Measure", "Value"], rows)


def as_text(summary: dict[str, Any]) -> str:
    """The closing table of a run."""
    leading = [
        _answer_table(summary, *group) for group in (("forecast", "Forecast"), ("parameters", "Unknown"))
    ]
    blocks = [
        f"{summary.get('name', '')} ({summary['problem']}): {verdict(summary)}",
        "\n".join(f"Why not: {reason}" for reason in summary.get("reasons", [])),
        *(aligned(table) for table in (*leading, check_table(summary), score_table(summary)) if table.rows),
        "\n".join(f"Note: {note}" for note in notes(summary)),
        "\n".join(f"Next: {step}" for step in next_steps(summary)),
    ]
    return "\n\n".join(filter(None, blocks))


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


def _answer_table(summary: dict[str, Any], key: str, heading: str) -> TextTable:
    rows = [_answer_row(answer) for answer in answers(summary, key)]
    width = 5 if any(row[4] for row in rows) else 4
    header = [heading, "Value", "Standard error", "Unit", "Mostly from"]
    return TextTable(header[:width], [row[:width] for row in rows])


def _answer_row(answer: Answer) -> list[str]:
    value, error = measured(answer.value, answer.std)
    if value and answer.limits:
        error = f"95 % within {answer.limits}"
    elif answer.unit != "K" and (share := answer.relative(answer.std)):
        error += f" ({share})"
    sources = ", ".join(f"{s} {answer.sized(answer.budget[s])}" for s in answer.main_sources)
    return [answer.name, value or answer.limits or "not determined", error, answer.unit, sources]


def _check(name: str, entry: Any) -> list[str]:
    entry = entry if isinstance(entry, dict) else {"model": entry}
    model, data = entry.get("model"), entry.get("data")
    comparable = isinstance(model, int | float) and isinstance(data, int | float) and data != 0
    difference = f"{100 * (entry['model'] / entry['data'] - 1):+z.2f} %" if comparable else ""
    return [words(name), number(model), number(data), difference, entry.get("unit") or ""]
