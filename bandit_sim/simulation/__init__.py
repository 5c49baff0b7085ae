"""From one agent in one environment to a block of measured runs."""
