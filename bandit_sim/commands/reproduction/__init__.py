"""Published results beside measured ones. A reproduction is a config with a `paper` key."""
