"""Packed beds: all that knows of them."""
