"""Conjugate families, the forms of a prior, and fitting a prior to counts."""
