"""One reader for every table of points, whichever program saved it."""

from pinnbeds.io.tables.log import Log
from pinnbeds.io.tables.read import read_log, read_table, read_with
from pinnbeds.io.tables.table import Column, Settings, Source, Table

__all__ = ["Column", "Log", "Settings", "Source", "Table", "read_log", "read_table", "read_with"]
