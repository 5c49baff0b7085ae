"""Random streams, samplers, the loop and its compilation."""
