"""Agents that hold another agent, and change one thing about it."""
