"""Users' own agents and environments."""
