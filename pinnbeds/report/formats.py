"""The formats that figures can be saved in besides PNG. No drawing library is imported here."""

from collections.abc import Sequence

from pinnbeds.errors import InputError

FORMATS = ("pdf", "svg")


def checked_formats(formats: str | Sequence[str]) -> list[str]:
    names = [str(name).lower().lstrip(".") for name in ([formats] if isinstance(formats, str) else formats)]
    if unknown := set(names) - {"png", *FORMATS}:
        raise InputError(
            f"formats: {min(unknown)!r} is not a figure format: choose from {', '.join(FORMATS)}"
        )
    return [name for name in FORMATS if name in names]
