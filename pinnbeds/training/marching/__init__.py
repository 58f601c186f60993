"""Frozen separable networks, marched through time one slab after another."""
