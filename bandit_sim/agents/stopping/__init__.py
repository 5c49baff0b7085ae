"""Stopping rules: end the test once the posterior is sure enough, and keep the chosen arm."""
