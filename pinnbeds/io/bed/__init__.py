"""A packed bed's case file, its data and its fields."""
