"""Networks, optimisers and callbacks for a ``dde.Model``. Nothing here knows a problem."""
