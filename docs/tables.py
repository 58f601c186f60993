"""Rewrite the tables of keys and parameters in case-file.md from the code.

python docs/tables.py
"""

import ast
import inspect
import re
from itertools import pairwise
from pathlib import Path

from pinnbeds.bed import case
from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.report.style import label

PAGE = Path(__file__).with_name("case-file.md")


def keys(section):
    """Each key, with the docstring under it."""
    body = ast.parse(inspect.getsource(getattr(case, f"{section.capitalize()}Section"))).body[0].body
    yield "Key", "Meaning"
    for entry, text in pairwise(body):
        if isinstance(entry, ast.AnnAssign):
            yield f"`{entry.target.id}`", " ".join(text.value.value.split())


def parameters():
    yield "Name", "Unit", "Meaning", "Determined by"
    for name, one in PARAMETERS.items():
        place = f". Its value goes under `[{one.section}]`." * (one.section != "parameters")
        yield f"`{name}`", label("", one.unit)[2:-1], one.meaning + place, one.measurement.capitalize()


def rewritten(text):
    def table(found):
        header, *rows = parameters() if found[1] == "parameters" else keys(found[1])
        lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
        return "\n".join(
            [f"<!-- table: {found[1]} -->", lines[0], "|---" * len(header) + "|", *lines[1:], ""]
        )

    return re.sub(r"<!-- table: (\w+) -->\n(?:\|.*\n)*", table, text)


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
