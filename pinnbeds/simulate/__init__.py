"""Forward solvers: the finite-element bed, the pore-scale bed and the turbulent channel."""
