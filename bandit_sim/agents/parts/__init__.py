"""Pieces that several agents share, and the costly arithmetic of a few."""
