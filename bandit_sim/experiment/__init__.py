"""Reading a config, expanding sweeps, and scheduling the runs."""
