"""Models from velocity to temperature and density."""
