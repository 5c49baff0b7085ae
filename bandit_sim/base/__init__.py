"""What every layer may use: errors, limits, text, validated settings and abilities."""
