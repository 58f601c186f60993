"""Ordinary DeepXDE models: any geometry and conditions, with every weight of a dense network trained."""
