"""Whether a bed's fit can be trusted, and how far."""
