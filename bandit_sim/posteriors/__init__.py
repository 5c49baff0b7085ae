"""Beliefs about the arms: conjugate families, their priors, and what follows from them."""
