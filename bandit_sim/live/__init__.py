"""Agents and environments as objects, for a live test, a lesson or a debugger."""
