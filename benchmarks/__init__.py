"""Measurements for the docs. Run each from the root: python -m benchmarks.NAME"""
