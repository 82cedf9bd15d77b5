"""Bytes to named columns, and those to the same request model that JSON gives."""
