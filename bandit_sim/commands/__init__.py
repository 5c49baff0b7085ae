"""What the command line needs besides the Python interface."""
