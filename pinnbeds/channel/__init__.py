"""Supercritical channels: all that knows of them."""
