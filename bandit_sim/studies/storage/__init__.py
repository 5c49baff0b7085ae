"""What a results folder holds, and how it is read and written. docs/results.md has the format."""
