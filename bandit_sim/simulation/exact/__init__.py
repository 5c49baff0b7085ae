"""`method: exact` pushes probability through every state, a step at a time."""
