"""A job is one agent in one scenario. Here its parts are built, and its runs are played."""
