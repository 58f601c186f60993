"""Physics-informed inversion for packed beds and supercritical channels."""

__version__ = "0.1.0"
