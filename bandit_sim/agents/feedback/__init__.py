"""Wrappers that keep rewards from an agent until they arrive, and their settings."""
