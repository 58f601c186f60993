"""What the pore-scale simulator reads and writes."""
