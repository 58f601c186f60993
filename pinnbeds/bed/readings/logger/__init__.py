"""A logger's table, with a column for each instrument and a row for each scan."""
