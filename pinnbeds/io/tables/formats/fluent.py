"""Fluent's ASCII export, which is in SI whatever units Fluent displays."""

from dataclasses import replace

from pinnbeds.io.tables.sheet import SI_UNITS, Sheet


def convention(sheet: Sheet) -> Sheet | None:
    if not (sheet.find("(node|cell)number") and sheet.find("xcoordinate")):
        return None
    # The coordinates come twice if they were also selected as fields.
    repeats = {i: "" for i, header in enumerate(sheet.headers) if header in sheet.headers[:i]}
    return replace(sheet, format="Fluent", units=SI_UNITS, aliases=repeats)
