"""One reader for every table of points, whichever program saved it."""

from pinnbeds.io.tables.read import read_table
from pinnbeds.io.tables.table import Column, Source, Table
from pinnbeds.io.tables.write import write_csv

__all__ = ["Column", "Source", "Table", "read_table", "write_csv"]
