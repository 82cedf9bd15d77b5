"""Runs an operation on a dataset: whole or in batches; here, on a service or on Dask."""

from sqerr.engine.executors import Executor, Here, OnDask, OnService, WithinLimits
from sqerr.engine.running import read_history, read_whole, run

__all__ = [
    "Executor",
    "Here",
    "OnDask",
    "OnService",
    "WithinLimits",
    "read_history",
    "read_whole",
    "run",
]
