"""What all operations share: array types, base models, limits and JSON."""
