"""Results are passed on to other people, so they must not show where their inputs lay."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def without_places(value: Any, home: Path, files: Iterable[Path] = ()) -> Any:
    """``value`` with the absolute paths in its texts made relative to ``home``.

    A path elsewhere keeps only its last name. Within a sentence, it must be beside one of the ``files``.
    """
    homes = _spellings(home)
    others = {
        folder
        for parent in {file.parent for file in files}
        for folder in _spellings(parent)
        if not any(Path(os.path.normpath(folder)).is_relative_to(inside) for inside in homes)
    }
    folders = sorted((str(f) + os.sep for f in homes | others if f.name), key=len, reverse=True)
    start = re.compile(rf"(?<![\w.{re.escape(os.sep)}])({'|'.join(map(re.escape, folders)) or '(?!)'})")

    def cleaned(node: Any) -> Any:
        if isinstance(node, dict):
            return {cleaned(key): cleaned(item) for key, item in node.items()}
        if isinstance(node, list):
            return [cleaned(item) for item in node]
        if not isinstance(node, str) or os.sep not in node:
            return node
        path = Path(text := start.sub("", node))
        return path.name if path.is_absolute() and len(path.parts) > 2 else text

    return cleaned(value)


def _spellings(folder: Path) -> set[Path]:
    return {folder.absolute(), folder.resolve()}
