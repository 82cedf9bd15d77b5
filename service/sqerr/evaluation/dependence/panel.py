"""Rows that depend both on their cluster and on their time."""

import numpy as np

from sqerr.evaluation.dependence.spread import Spread, ratio


def panel_spread(by_cluster: Spread, by_time: Spread, by_row: Spread) -> Spread:
    """The two variances added, less that of independent rows, which both of them count."""
    errors = np.array([by_cluster.standard_error, by_time.standard_error, by_row.standard_error])
    largest = errors.max(axis=0)
    cluster, time, row = ratio(errors, largest) ** 2
    cluster, time = np.maximum(cluster, row), np.maximum(time, row)
    variance = cluster + time - row
    # Welch and Satterthwaite's degrees of freedom.
    noise = ratio(cluster**2, by_cluster.freedom) + ratio(time**2, by_time.freedom)
    fewest = np.minimum(by_cluster.freedom, by_time.freedom)
    return Spread(
        standard_error=largest * np.sqrt(variance),
        freedom=np.maximum(ratio(variance**2, noise), fewest),
        units=np.minimum(by_cluster.units, by_time.units),
        skew=np.where(cluster > time, by_cluster.skew, by_time.skew),
    )
