"""The figures of a bed's report."""
