"""The bed in finite elements."""
