"""The pore-scale simulator, which resolves every pebble."""
