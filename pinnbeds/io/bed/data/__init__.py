"""The ``[data]`` of a packed-bed case. ``observations`` is the way in."""
