"""The standard error of a weighted mean m, under each assumption about the rows.

Throughout, z = w (value − m) / Σw is a row's part in the error of m.
"""
