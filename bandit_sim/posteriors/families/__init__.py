"""The conjugate families, each with its posteriors for the loop and its arithmetic for arrays."""
