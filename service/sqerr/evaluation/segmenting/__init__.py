"""Segment columns from the options `segments`, `bins` and `cross`."""
