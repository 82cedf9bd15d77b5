import numpy as np
import pytest

from sqerr.numerics.runs import rising_order, stable_order

ROWS = 70_000


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x,
        np.sort,
        lambda x: x + 1e12,
        lambda x: x.round(),
        lambda x: x * 0,
        lambda x: x * 1e-310,
        lambda x: x / np.abs(x).max() * 1.7e308,
        lambda x: np.append(x, 1e7),
        lambda x: np.append(x, 1e30),
        lambda x: np.exp(20 * x),
        lambda x: (x * 1e4).astype(np.int64) - 2**62,
        *(lambda x, b=b: (np.tanh(x) * 2**b).astype(np.int64) for b in (44, 45, 46, 47, 62)),
    ],
)
def test_rising_order_sorts_values_of_any_spread(random, make):
    values = make(random.normal(size=ROWS))
    order, ordered = rising_order(values)
    assert np.array_equal(ordered, np.sort(values))
    assert np.array_equal(values[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(len(values)))


@pytest.mark.parametrize("bits", [1, 8, 9, 15, 16, 46, 47, 62])
def test_stable_order_is_that_of_a_stable_sort(random, bits):
    codes = random.choice([*random.integers(2**bits, size=500), 2**bits - 1], ROWS)
    assert np.array_equal(stable_order(codes), np.argsort(codes, kind="stable"))
