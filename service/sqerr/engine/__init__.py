"""Runs an operation on a dataset: whole or in batches; here, on a service or on Dask."""
