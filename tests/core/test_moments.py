from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqerr.core import twofold
from sqerr.core.arrays import BLOCK
from sqerr.core.moments import accumulate, concatenate, pool
from sqerr.core.runs import Runs
from sqerr.core.tree import reduce_as_tree
from tests.support import close_to, exact, exact_mean, exact_variance


@given(
    seed=st.integers(0, 2**32 - 1),
    offset=st.sampled_from([0, 1e9, -1e15]),
    scale=st.sampled_from([1e-90, 1, 1e80]),
    weight_scale=st.sampled_from([None, 1e-200, 1, 1e200]),
)
def test_any_split_merges_to_the_exact_moments(seed, offset, scale, weight_scale):
    random = np.random.default_rng(seed)
    values = (random.exponential(size=40) + offset) * scale
    weights = None if weight_scale is None else random.lognormal(0, 3, 40) * weight_scale
    pieces = np.split(random.permutation(40), np.sort(random.integers(0, 41, 5)))
    parts = [
        accumulate(values[p], None if weights is None else weights[p], order=3) for p in pieces
    ]
    merged = reduce_as_tree(parts, lambda a, b: pool(concatenate([a, b])))

    mean, unit = exact_mean(exact(values), weights), Fraction(2) ** int(merged.exponent[0])
    third = exact_mean([(v - mean) ** 3 for v in exact(values)], weights) / unit**3
    assert merged.mean[0] == float(mean)
    assert merged.variance[0] == close_to(exact_variance(exact(values), weights))
    assert merged.third[0] == close_to(third, 1e-12)


def test_runs_that_cross_blocks(random):
    values, starts = (
        random.normal(1e9, 1, 2 * BLOCK + 9),
        np.array([0, 1, BLOCK, BLOCK + 1, 2 * BLOCK + 5]),
    )
    found = accumulate(values, None, Runs(starts, len(values)))
    for index, run in enumerate(np.split(values, starts[1:])):
        assert found.count[index] == len(run)
        assert found.variance[index] == close_to(exact_variance(exact(run)))


@pytest.mark.parametrize("n", [3, 150_000])
def test_equal_values_have_no_variance_under_any_weights(n, random):
    found = accumulate(np.full(n, 0.7), random.random(n))
    assert (found.mean[0], found.mean_low[0], found.variance[0]) == (0.7, 0, 0)


def test_twofold_products_of_matrices(random):
    a, b = random.normal(size=(3, 500)), random.normal(size=(500, 2))
    zeros = np.zeros_like
    for multiply in (twofold.matmul, twofold.matmul_termwise):
        high, low = multiply((a, zeros(a)), (b, zeros(b)))
        for (i, j), value in np.ndenumerate(high):
            truth = sum(p * q for p, q in zip(exact(a[i]), exact(b[:, j]), strict=True))
            assert abs(Fraction(value) + Fraction(low[i, j]) - truth) < 1e-26


def test_a_tree_keeps_the_order():
    assert reduce_as_tree("abcdefg", lambda a, b: f"({a}{b})") == "(((ab)(cd))((ef)g))"
