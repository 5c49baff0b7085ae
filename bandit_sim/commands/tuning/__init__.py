"""Searching an agent's settings for the best."""
