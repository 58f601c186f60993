"""Another bed or duty from a stored fit, with standard errors."""
