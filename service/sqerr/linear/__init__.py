"""Least squares, and the fits that build on it."""
