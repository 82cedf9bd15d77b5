from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqerr.numerics import double_double
from sqerr.numerics.arrays import BLOCK
from sqerr.numerics.moments import Quantity, accumulate, accumulate_groups, concatenate, pool
from sqerr.numerics.runs import Runs
from sqerr.numerics.tree import reduce_as_tree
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


@given(
    seed=st.integers(0, 2**32 - 1),
    span=st.sampled_from([1e20, 1e45, 1e100, 1e250]),
    kind=st.sampled_from(["exact", "plain", "difference"]),
)
def test_rows_that_weigh_almost_nothing_still_give_the_variance(seed, span, kind):
    """The heavy rows are equal, so all the variance comes from the others."""
    random = np.random.default_rng(seed)
    values, minus, weights = random.normal(size=12), random.normal(size=12), random.random(12)
    values[:3], minus[:3] = values[0], minus[0]
    weights[:3] *= span
    truth = exact(values)
    if kind == "difference":
        truth = [a - b for a, b in zip(truth, exact(minus), strict=True)]
    parts = [
        accumulate(
            values[p],
            weights[p],
            minus=minus[p] if kind == "difference" else None,
            exact=kind != "plain",
        )
        for p in np.split(random.permutation(12), [4, 7])
    ]
    assert pool(concatenate(parts)).variance[0] == close_to(exact_variance(truth, weights))


@pytest.mark.parametrize(("n", "groups"), [(50, 7), (BLOCK + 900, 300), (BLOCK + 900, 30_000)])
@pytest.mark.parametrize("weighted", [False, True])
def test_groups_of_unlike_scales_are_each_exact(n, groups, weighted, random):
    codes = random.permutation(np.arange(n) % groups)
    scales = 10.0 ** random.integers(-100, 100, groups)[codes]
    values, minus = random.normal(1e9, 1, (2, n)) * scales
    weights = random.lognormal(0, 3, n) / scales if weighted else None
    quantities = {
        "plain": Quantity(values, exact=False),
        "error": Quantity(values, minus),
        "squared weights": Quantity(values, power=2),
    }
    found = accumulate_groups(quantities, weights, codes, groups)
    for group in (0, 3, groups - 1):
        rows = codes == group
        own, w = exact(values[rows]), weights[rows] if weighted else None
        errors = [a - b for a, b in zip(own, exact(minus[rows]), strict=True)]
        assert found["plain"].count[group] == len(own)
        assert found["plain"].variance[group] == close_to(exact_variance(own, w))
        assert found["error"].mean[group] == float(exact_mean(errors, w))
        assert found["error"].variance[group] == close_to(exact_variance(errors, w))
        squared = exact_variance(own, w * w if weighted else None)
        assert found["squared weights"].variance[group] == close_to(squared)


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
@pytest.mark.parametrize("is_exact", [False, True])
def test_equal_values_have_no_variance_under_any_weights(n, is_exact, random):
    found = accumulate(np.full(n, 0.7), random.random(n), exact=is_exact)
    assert (found.mean[0], found.mean_low[0], found.variance[0]) == (0.7, 0, 0)


def test_double_double_products_of_matrices(random):
    a, b = random.normal(size=(3, 500)), random.normal(size=(500, 2))
    zeros = np.zeros_like
    for multiply in (double_double.matmul, double_double.matmul_termwise):
        high, low = multiply((a, zeros(a)), (b, zeros(b)))
        for (i, j), value in np.ndenumerate(high):
            truth = sum(p * q for p, q in zip(exact(a[i]), exact(b[:, j]), strict=True))
            assert abs(Fraction(value) + Fraction(low[i, j]) - truth) < 1e-26


def test_a_tree_keeps_the_order():
    assert reduce_as_tree("abcdefg", lambda a, b: f"({a}{b})") == "(((ab)(cd))((ef)g))"
