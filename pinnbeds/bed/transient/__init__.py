"""A bed that stores heat: the declared balances, with time as one more coordinate."""
