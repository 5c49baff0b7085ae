"""The forms in which a config gives a prior, and fitting a prior to counts."""
