"""Measured velocity frames, made fit for a model."""
