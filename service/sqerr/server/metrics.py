"""Counts that all workers share.

They live in memory that is mapped before the workers fork. prometheus_client's own way to share
them is a folder, and a server that runs for weeks finds its temporary folder cleaned away.
"""

import mmap
import threading
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

_SECONDS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0)
_BOUNDS = [*map(str, _SECONDS), "+Inf"]
_SERIES_SIZE = len(_BOUNDS) + 1  # the count in each bucket, then the sum of the seconds
_LABELS = ["operation", "status"]


class Metrics:
    """Each worker adds to a row of its own, and one that replaces it carries on in that row."""

    def __init__(self, operations: Sequence[str], statuses: Sequence[int], rows: int) -> None:
        self.rows = rows
        self._starts = {
            series: index * _SERIES_SIZE
            for index, series in enumerate(product(operations, statuses))
        }
        row_size = len(self._starts) * _SERIES_SIZE + 1  # the last counts dropped lines
        self._table = np.frombuffer(mmap.mmap(-1, rows * row_size * 8)).reshape(rows, row_size)
        self._lock = threading.Lock()
        self.use_row(0)

    def use_row(self, row: int) -> None:
        """Choose the row that this process, and any that it forks, adds to."""
        self._row = self._table[row].data.cast("B").cast("d")

    def observe(self, operation: str, status: int, seconds: float) -> None:
        """Count one request, with its duration."""
        start = self._starts.get((operation, status))
        if start is None:  # a status from a route that an embedding app has added
            return
        with self._lock:
            self._row[start + bisect_left(_SECONDS, seconds)] += 1
            self._row[start + len(_BOUNDS)] += seconds

    def count_dropped_lines(self, count: int) -> None:
        """Count log lines that could not be written."""
        with self._lock:
            self._row[-1] += count

    def collect(self) -> Iterator[Metric]:
        """Yield the totals of all workers, as a collector of prometheus_client does."""
        totals = self._table.sum(axis=0)
        requests = CounterMetricFamily("sqerr_requests", "Requests answered.", labels=_LABELS)
        durations = HistogramMetricFamily(
            "sqerr_request_duration_seconds",
            "From the headers' arrival until the answer is ready.",
            labels=_LABELS,
        )
        for (operation, status), start in self._starts.items():
            *counts, seconds = totals[start : start + _SERIES_SIZE].tolist()
            if any(counts):
                labels = [operation, str(status)]
                buckets = zip(_BOUNDS, np.cumsum(counts), strict=True)
                durations.add_metric(labels, list(buckets), seconds)
                requests.add_metric(labels, sum(counts))
        yield durations
        yield requests
        yield CounterMetricFamily(
            "sqerr_log_lines_dropped", "Log lines that nobody read in time.", totals[-1]
        )
