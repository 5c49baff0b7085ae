"""What a look may decide."""

GO_ON, BEST, SUPERIOR, FUTILE, EQUIVALENT = range(5)
