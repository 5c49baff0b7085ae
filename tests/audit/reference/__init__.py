"""What a run should be, worked out from the manual's words with NumPy and SciPy alone.

Nothing here imports the product, and a test holds it to that.
"""
