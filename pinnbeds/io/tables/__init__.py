"""One reader for every table of points, whichever program saved it."""

from pinnbeds.io.tables.read import read_table, read_with
from pinnbeds.io.tables.table import Column, Settings, Source, Table

__all__ = ["Column", "Settings", "Source", "Table", "read_table", "read_with"]
