"""Intervals and tests from a summary's sums. docs/reference/statistics.md states the methods.

With m a weighted mean, z = w (value − m) / Σw is a row's part in the error of m. Results have an
entry for each group, or for each pair of models, and NaN stands for one that cannot be tested.
"""
