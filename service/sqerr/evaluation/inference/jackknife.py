"""Rows that depend on the others of their cluster: the jackknife, in closed form.

With s a cluster's share and o = s / (1 − s):

    variance = Σ(estimate without that cluster − estimate)² / Σo
    degrees of freedom = (Σo)² / (Σo² + (Σo²)² − Σo⁴)

For G equal clusters, those are the usual (G − 1)/G · Σ(…)² and G − 1. For a mean, s is a share of
the weight. For the log ratio of two MSEs, it is a share of the loss.
"""

import numpy as np

from sqerr.evaluation.inference.standard_error import StandardError, quotient, skewness_of
from sqerr.numerics.arrays import Bools, Floats
from sqerr.numerics.runs import Runs

_DOMINANT = 0.75
_NEARLY_ALL = 0.96
_ROUNDING = 1e-8  # more than a sum of products can lose


def jackknife(runs: Runs, share: Floats, z: Floats) -> StandardError:
    """Return an error for each run of clusters. In each, the shares add up to 1, and z to 0."""
    is_dominant = share > _DOMINANT
    # Kept far enough above 0 for the fourth powers of the odds.
    rest = np.maximum(_sum_of_others(runs, share, is_dominant), 1e-70)
    odds = share / rest
    total = runs.sum(odds)
    noise = runs.sum(odds**2 * (1 + _sum_of_others(runs, odds**2, is_dominant)))
    # The small clusters give the z of a dominant one more exactly.
    moved: Floats = np.where(is_dominant, -_sum_of_others(runs, z, is_dominant), z) / rest
    peak = runs.max(np.abs(moved))
    moved = quotient(moved, runs.spread(peak))
    squares = runs.sum(moved**2)
    return StandardError(
        value=peak * np.sqrt(quotient(squares, total)),
        degrees_of_freedom=np.maximum(quotient(total**2, noise), 1.0),
        units=runs.sizes,
        skewness=skewness_of(runs.sum(moved**2 * moved), squares),
    )


def least_errors(share: Floats, z: Floats) -> Floats:
    """Return a matrix of lower bounds on the jackknife's error of each two models' log ratio.

    `z` has a row for each model, in units of its mean loss, so `share + z` are its shares of loss.
    Leaving a cluster out moves the estimate by at least its z, and Σo is at most 1 / (1 − max s).
    """
    products = z @ z.T
    own = products.diagonal() * (1 - _ROUNDING)
    largest = (share + z).max(axis=1)
    rest = 1 - _ROUNDING - np.maximum.outer(largest, largest)
    squares = np.add.outer(own, own) - 2 * products
    return np.asarray(np.sqrt(np.maximum(squares, 0) * np.maximum(rest, 0)))


def beside_a_dominant_unit(runs: Runs, share: Floats, z: Floats) -> StandardError:
    """Return the error of a log ratio that is nearly one unit's own, and 0 for any other.

    The jackknife takes a unit with all of the loss to be exact. Here its log ratio is taken to be
    as uncertain as those of the other units are scattered.
    """
    is_minor = (share > 0) & (share <= _NEARLY_ALL)
    others = runs.sum(is_minor.astype(np.float64))
    log_ratios = 2 * np.arctanh(np.clip(quotient(z, 2 * share), -0.999, 0.999)) * is_minor
    centre = quotient(runs.sum(log_ratios), others) * (others > 1)
    freedom = np.maximum(others - 1, 1)
    scatter = runs.sum((log_ratios - runs.spread(centre)) ** 2 * is_minor) / freedom
    variance = np.where(runs.max(share) > _NEARLY_ALL, scatter * runs.sum(share**2), 0.0)
    return StandardError(np.sqrt(variance), freedom, runs.sizes, np.zeros(len(runs)))


def _sum_of_others(runs: Runs, values: Floats, is_dominant: Bools) -> Floats:
    """For each cluster, over the others of its run. A dominant one would cancel in the total."""
    minor: Floats = runs.spread(runs.sum(np.where(is_dominant, 0.0, values)))
    total: Floats = runs.spread(runs.sum(values))
    return np.where(is_dominant, minor, total - values)
