"""The variance of a mean over time, from a few low cosine transforms of z's sums by time.

Each transform has about the variance of m, and they are nearly independent. So the mean square of
a few estimates it, and Student's t on as many degrees of freedom allows for the estimate's noise.
The rules that choose their number were tuned by simulation (benchmarks/simulation.py).
"""

from functools import lru_cache

import numpy as np

from sqerr.evaluation.dependence.cells import Cells
from sqerr.evaluation.dependence.spread import Pairs, Spread, Subject, ratio, skewness
from sqerr.numerics.arrays import Floats, Ints, blocks

MOST_BUCKETS = 128
_MOST_TERMS = 32


def serial_spread(cells: Cells, subject: Subject, times: Floats, lags: int | None) -> Spread:
    """`times` is the number of distinct times in each group."""
    runs = cells.runs
    rank = np.arange(runs.length) - runs.spread(runs.starts)
    buckets = cells.joined(rank >> runs.spread(halvings(runs.sizes, MOST_BUCKETS)))
    runs = buckets.runs
    if isinstance(subject, Pairs):
        sums = buckets.columns(subject.figures).T
        share = buckets.share[np.newaxis]
        found = [
            _of_series(sums[subject.first[at]] - sums[subject.second[at]], share, times, lags)
            for at in blocks(len(subject.first), 1024)
        ]
        error, freedom, skew = np.hstack(found)
        return Spread(error, freedom, units=np.full(len(error), runs.length), skew=skew)

    table = np.empty((3, len(runs)))
    for size in np.unique(runs.sizes):
        groups = np.flatnonzero(runs.sizes == size)
        at = runs.starts[groups, np.newaxis] + np.arange(size)
        table[:, groups] = _of_series(
            buckets.z[subject][at], buckets.share[at], times[groups], lags
        )
    error, freedom, skew = table
    return Spread(error, freedom, units=runs.sizes, skew=skew)


def halvings(count: Ints, most: int) -> Ints:
    """How often neighbours must be joined in twos until at most `most` are left of `count`."""
    bit_length: Ints = np.frexp((count - 1) // most)[1]
    return bit_length


def most_terms(times: Floats) -> Floats:
    return np.minimum(np.maximum(np.floor(0.4 * times ** (2 / 3)), 1.0), _MOST_TERMS)


def cosine_squares(sums: Floats) -> Floats:
    """For each series in a row of `sums`, the squares of its lowest transforms."""
    return (sums @ _cosines(sums.shape[-1])) ** 2


def _of_series(sums: Floats, shares: Floats, times: Floats, lags: int | None) -> Floats:
    """Standard errors, degrees of freedom and skews. Each row of `sums` is a series."""
    count, length = sums.shape
    if length < 2:
        return np.zeros((3, count))
    peak = np.abs(sums).max(axis=1)
    sums = ratio(sums, peak[:, np.newaxis])

    correlation, effective = _persistence(sums)
    terms = effective / 4
    if length >= 32:
        # In a short series, persistence can hide under noise. Longer sums bring it out.
        in_fours = np.add.reduceat(sums, np.arange(0, length, 4), axis=1)
        terms = np.where(times <= 512, np.minimum(terms, 0.4 * _persistence(in_fours)[1]), terms)
    if lags:
        terms = np.minimum(terms, 1.5 * times / (lags + 1))
    most = np.minimum(most_terms(times), length - 1)
    terms = np.floor(np.clip(terms, np.minimum(2, most), most))

    squares = cosine_squares(sums)
    number = np.arange(1, squares.shape[1] + 1)
    rho = correlation[:, np.newaxis]
    # A persistent series has less power at each frequency than at 0. This undoes that for an AR(1).
    squares *= 1 + 4 * rho * np.sin(np.pi * number / (2 * length)) ** 2 / (1 - rho) ** 2
    variance = squares.sum(axis=1, where=number <= terms[:, np.newaxis]) / terms
    freedom = np.maximum(terms * _evenness(shares, terms), 1)
    skew = skewness((sums**2 * sums).sum(axis=1), (sums**2).sum(axis=1))
    return np.array([peak * np.sqrt(variance), freedom, skew])


def _evenness(shares: Floats, terms: Floats) -> Floats:
    """The part of their degrees of freedom that the transforms keep. It is 1 for equal shares.

    Where one period holds most of the weight, the transforms are far from independent. But heavy
    times that are strewn among light ones cost far less, as no slow wave tells them apart.
    """
    squares = shares**2 / (shares**2).sum(axis=1, keepdims=True)
    waves = cosine_squares(squares)
    # Satterthwaite's rule. Each wave in the shares ties so many pairs of transforms together.
    ties = np.maximum(1 - np.arange(1, waves.shape[1] + 1) / (2 * terms[:, np.newaxis]), 0)
    return np.asarray(1 / (1 + (waves * ties).sum(axis=1)))


def _persistence(sums: Floats) -> tuple[Floats, Floats]:
    """The lag-one correlation, less its bias, and how many independent sums the series equals."""
    length = sums.shape[1]
    raw = ratio((sums[:, 1:] * sums[:, :-1]).sum(axis=1), (sums**2).sum(axis=1))
    correlation = np.clip(raw + (1 + 3 * raw) / length, 0, 1 - 1 / length)
    return correlation, length * (1 - correlation) / (1 + correlation)


@lru_cache(maxsize=MOST_BUCKETS)
def _cosines(length: int) -> Floats:
    numbers = np.arange(1, min(length - 1, 2 * _MOST_TERMS) + 1)
    angles = np.pi / length * np.outer(np.arange(length) + 0.5, numbers)
    return np.asarray(np.sqrt(2) * np.cos(angles))
