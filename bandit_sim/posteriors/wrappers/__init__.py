"""Posteriors that hold another posterior, and change one thing about it."""
