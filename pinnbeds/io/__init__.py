"""Case files, users' tables and results."""
