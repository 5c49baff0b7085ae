"""Questions about a table of real counts, which need no simulation."""
