"""The bed as a physics-informed network."""
