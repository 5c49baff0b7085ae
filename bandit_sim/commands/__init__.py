"""What users ask for: `run`, `tune`, `trace`, `reproduce`, `fit` and `posterior`."""
