"""Each arm's probability of being best, or of leading another. `methods.py` is the way in."""
