"""The release number, and the version of the numbers that simulations give."""

__version__ = "2.0.0"

# Stored runs are reused only under the version that made them. Raise it with any change to what a
# job stores or to its key; the golden runs in tests/simulation fail until you do.
NUMBERS_VERSION = 7
