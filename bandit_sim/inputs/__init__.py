"""Reading what users write: numbers, YAML, settings and tables."""
