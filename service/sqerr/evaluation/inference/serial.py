"""The variance of a mean over time, from a few low cosine transforms of z's sums by time.

Each transform has about the variance of m, and they are nearly independent. So the mean square of
a few estimates it, and Student's t on as many degrees of freedom allows for the estimate's noise.
The rules that choose their number were tuned by simulation (benchmarks/simulation.py).
"""

from functools import lru_cache

import numpy as np

from sqerr.evaluation.inference.jackknife import jackknife
from sqerr.evaluation.inference.standard_error import StandardError, quotient, skewness_of
from sqerr.numerics.arrays import Floats
from sqerr.numerics.runs import Runs

MOST_SUMS = 128
_MOST_TERMS = 32


def by_cosines(
    runs: Runs, share: Floats, z: Floats, times: Floats, lags: int | None
) -> StandardError:
    """Return an error for each run of at most `MOST_SUMS` sums, which span so many `times`."""
    table = np.empty((3, len(runs)))
    for size in np.unique(runs.sizes):
        groups = np.flatnonzero(runs.sizes == size)
        at = runs.starts[groups, np.newaxis] + np.arange(size)
        table[:, groups] = _of_series(z[at], share[at], times[groups], lags)
    return StandardError(table[0], table[1], runs.sizes, table[2])


def allowing_for_heavy_stretches(error: StandardError, runs: Runs, share: Floats) -> StandardError:
    """Widen the error of a log ratio where a few stretches of time hold most of the loss."""
    uneven = jackknife(runs, share, share).degrees_of_freedom / np.maximum(runs.sizes - 1, 1)
    leverage = quotient(1 - 1 / runs.sizes, 1 - runs.sum(share**2))
    return error._replace(
        value=error.value * np.sqrt(leverage),
        degrees_of_freedom=np.maximum(error.degrees_of_freedom * uneven, 1),
    )


def with_pooled_persistence(runs: Runs, share: Floats, z: Floats) -> StandardError:
    """Return the jackknife's error over times, widened for an AR(1) that all the runs share.

    A short series cannot tell how long its errors persist, but a column's segments can together.
    """
    error = jackknife(runs, share, z)
    sizes = runs.sizes
    squares = runs.sum(z * z)
    neighbours = runs.sum(np.where(runs.ranks() > 0, z * np.roll(z, 1), 0.0))
    is_telling = (squares > 0) & (sizes > 2)
    if not is_telling.any():
        return error
    raw = np.average(quotient(neighbours, squares), weights=sizes * is_telling)
    length = sizes[is_telling].mean()
    rho = np.clip((raw * length + 1) / max(length - 4, 1), 0, 0.95)
    inflation = (1 + rho) / (1 - rho) - 2 * rho * (1 - rho**sizes) / (sizes * (1 - rho) ** 2)
    return error._replace(
        value=error.value * np.sqrt(quotient(inflation * (sizes - 1), sizes - inflation)),
        degrees_of_freedom=np.maximum(error.degrees_of_freedom / inflation**1.5, 1),
    )


def _cosine_squares(sums: Floats) -> Floats:
    """For each series in a row of `sums`, the squares of its lowest transforms."""
    return (sums @ _cosines(sums.shape[-1])) ** 2


def _of_series(sums: Floats, shares: Floats, times: Floats, lags: int | None) -> Floats:
    """Standard errors, degrees of freedom and skews. Each row of `sums` is a series."""
    count, length = sums.shape
    if length < 2:
        return np.zeros((3, count))
    peak = np.abs(sums).max(axis=1)
    sums = quotient(sums, peak[:, np.newaxis])

    correlation, effective = _persistence(sums)
    terms = effective / 4
    if length >= 32:
        # In a short series, persistence can hide under noise. Longer sums bring it out.
        in_fours = np.add.reduceat(sums, np.arange(0, length, 4), axis=1)
        terms = np.where(times <= 512, np.minimum(terms, 0.4 * _persistence(in_fours)[1]), terms)
    if lags:
        terms = np.minimum(terms, 1.5 * times / (lags + 1))
    most = np.clip(np.floor(0.4 * times ** (2 / 3)), 1, min(_MOST_TERMS, length - 1))
    terms = np.floor(np.clip(terms, np.minimum(2, most), most))

    squares = _cosine_squares(sums)
    number = np.arange(1, squares.shape[1] + 1)
    rho = correlation[:, np.newaxis]
    # A persistent series has less power at each frequency than at 0. This undoes that for an AR(1).
    squares *= 1 + 4 * rho * np.sin(np.pi * number / (2 * length)) ** 2 / (1 - rho) ** 2
    variance = squares.sum(axis=1, where=number <= terms[:, np.newaxis]) / terms
    freedom = np.maximum(terms * _evenness(shares, terms), 1)
    skew = skewness_of((sums**2 * sums).sum(axis=1), (sums**2).sum(axis=1))
    return np.array([peak * np.sqrt(variance), freedom, skew])


def _evenness(shares: Floats, terms: Floats) -> Floats:
    """The part of their degrees of freedom that the transforms keep. It is 1 for equal shares.

    Where one period holds most of the weight, the transforms are far from independent. But heavy
    times that are strewn among light ones cost far less, as no slow wave tells them apart.
    """
    squares = shares**2 / (shares**2).sum(axis=1, keepdims=True)
    waves = _cosine_squares(squares)
    # Satterthwaite's rule. Each wave in the shares ties so many pairs of transforms together.
    ties = np.maximum(1 - np.arange(1, waves.shape[1] + 1) / (2 * terms[:, np.newaxis]), 0)
    return np.asarray(1 / (1 + (waves * ties).sum(axis=1)))


def _persistence(sums: Floats) -> tuple[Floats, Floats]:
    """The lag-one correlation, less its bias, and how many independent sums the series equals."""
    length = sums.shape[1]
    raw = quotient((sums[:, 1:] * sums[:, :-1]).sum(axis=1), (sums**2).sum(axis=1))
    correlation = np.clip(raw + (1 + 3 * raw) / length, 0, 1 - 1 / length)
    return correlation, length * (1 - correlation) / (1 + correlation)


@lru_cache(maxsize=MOST_SUMS)
def _cosines(length: int) -> Floats:
    numbers = np.arange(1, min(length - 1, 2 * _MOST_TERMS) + 1)
    angles = np.pi / length * np.outer(np.arange(length) + 0.5, numbers)
    return np.asarray(np.sqrt(2) * np.cos(angles))
