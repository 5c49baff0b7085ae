"""Which settings can go together, and which fast path a job takes. `decide.py` alone says."""
