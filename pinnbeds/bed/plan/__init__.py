"""The errors that a planned rig would give, and where to put its sensors."""
