"""The self-contained page of a run."""

import base64
import json
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from pinnbeds.io.outputs import Stage, file_name
from pinnbeds.io.result import Result
from pinnbeds.report.text import TextTable, number, summary_tables, verdict, words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Figures = Mapping[str, Callable[[], "Figure"]]
_MOST_ROWS = 60
_SHOWN_ELSEWHERE = {
    "name",
    "problem",
    "converged",
    "reasons",
    "notes",
    "parameters",
    "verification",
    "headline",
    "conditions",
}


def summary_html(summary: dict[str, Any]) -> str:
    return render("summary.html", summary=summary, verdict=verdict(summary), results=summary_tables(summary))


def write_page(result: Result, figures: Figures, stage: Stage) -> None:
    """Write each figure as a file, and the page with all of them inside it."""
    details = {name: value for name, value in result.summary.items() if name not in _SHOWN_ELSEWHERE}
    record = {"run": {name: value for name, value in details.items() if not isinstance(value, dict)}}
    record |= {name: value for name, value in details.items() if isinstance(value, dict) and value}
    page = render(
        "run.html",
        title=result.summary.get("name", ""),
        summary=result.summary,
        verdict=verdict(result.summary),
        results=summary_tables(result.summary),
        pictures=write_figures(figures, stage),
        tables={words(name): as_table(t) for name, t in result.tables.items() if 0 < len(t) <= _MOST_ROWS},
        record={
            words(name).capitalize(): TextTable(["Key", "Value"], _flattened(part))
            for name, part in record.items()
        },
    )
    stage.path("report.html").write_text(page, encoding="utf-8")


def page_files(folder: Path) -> list[str]:
    """The folder's page, if pinnbeds wrote it, and the pictures that it holds."""
    page = (folder / "report.html").read_bytes() if (folder / "report.html").is_file() else b""
    if " · pinnbeds</title>".encode() not in page:
        return []
    return [
        "report.html",
        *(p.name for p in folder.glob("*.png") if base64.b64encode(p.read_bytes()) in page),
    ]


def write_figures(figures: Figures, stage: Stage) -> list[dict[str, str]]:
    """Save the figures, and return each one's name, caption and image for a page."""
    from pinnbeds.report.style import png

    pictures = []
    for name, draw in figures.items():
        try:
            figure = draw()
            image = png(figure)
        except Exception as error:  # a figure must not cost the training that it shows
            warnings.warn(f"the figure {name} could not be drawn: {error!r}", stacklevel=1)
            continue
        stage.free_path(file_name(name.removesuffix(".png"), ".png")).write_bytes(image)
        caption = str(figure.get_label())
        pictures.append({"name": words(name), "caption": caption, "data": base64.b64encode(image).decode()})
        figure.clear()  # frees the arrays now, not when the collector finds the figure's cycles
    return pictures


def as_table(frame: pd.DataFrame) -> TextTable:
    rows = [[number(cell) for cell in row] for row in frame.astype(object).where(frame.notna(), None).values]
    return TextTable([words(name) for name in frame.columns], rows)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("pinnbeds.report")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _flattened(node: Mapping[str, Any], prefix: str = "") -> list[list[str]]:
    rows = []
    for key, value in node.items():
        if isinstance(value, dict) and value:
            rows += _flattened(value, f"{prefix}{key}.")
        else:
            text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else number(value)
            rows.append([prefix + key, text])
    return rows
