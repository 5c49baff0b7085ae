"""What stored runs show: comparisons between agents, and checks of published values."""
