"""Flow and heat among resolved pebbles, by finite volumes with walls placed inside the cells."""
