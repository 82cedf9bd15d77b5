"""Least squares against the normal equations solved in fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from sqerr import Client
from sqerr.linear import solver
from sqerr.linear.design import Design
from tests.operations.exact_fit import ExactFit
from tests.support import close_to, codes, refusal

client = Client()


def exact_fit(**fields):
    """Parameters, their standard errors and the residual SD."""
    fit = ExactFit(**fields)
    return [*map(float, fit.parameters), *fit.classical_errors(), math.sqrt(fit.noise)]


def assert_exact(tolerance=1e-14, **fields):
    found, first = client.ols(**fields), fields.get("fit_intercept", True)
    figures = [found.intercept] * first + found.coefficients
    figures += (
        [found.intercept_standard_error] * first + found.standard_errors + [found.residual_sd]
    )
    assert figures == close_to(exact_fit(**fields), tolerance)


seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(seeds, st.sampled_from([1, 1e-4, 1e-9]), st.booleans(), st.booleans())
def test_nearly_collinear_columns_in_any_units(random, independence, weighted, intercept):
    x = random.normal(size=(25, 1)) + independence * random.normal(size=(25, 3))
    y = x @ random.normal(size=3) + random.normal(size=25) * 10.0 ** random.integers(-9, 4)
    x = (x + random.choice([0, 100], 3)) * 10.0 ** random.integers(-30, 30, 3)
    weights = random.lognormal(0, 3, 25) if weighted else None
    assert_exact(x=x, y=y, sample_weight=weights, fit_intercept=intercept)


@given(seeds, st.integers(2, 6), st.sampled_from([1.8e9, 1.8e12, -7]), st.booleans(), st.booleans())
def test_polynomials_over_timestamps(random, degree, start, weighted, intercept):
    x = start + np.cumsum(random.integers(1, 120, 20))
    y, weights = np.sin(np.arange(20) / 4) + random.normal(size=20) / 100, random.random(20)
    assert_exact(
        x=x,
        y=y,
        degree=degree,
        sample_weight=weights if weighted else None,
        fit_intercept=intercept,
    )


def test_a_polynomial_of_degree_fourteen(random):
    assert_exact(x=random.uniform(-9, -3, 40), y=random.normal(size=40), degree=14)


@pytest.mark.parametrize("degree", [6, 10])
def test_a_polynomial_with_one_far_x(degree):
    assert_exact(x=np.append(np.arange(20.0), 1e4), y=np.arange(21.0) % 3, degree=degree)


def test_one_heavy_row_hides_no_column():
    assert_exact(x=1.7e12 + np.arange(10), y=np.arange(10) ** 2, sample_weight=[1e9] + [1] * 9)


def test_a_polynomials_condition_number_is_that_of_its_centred_powers(random):
    x = random.normal(3, 1, 40)
    powers = np.vander(x, 5)[:, :-1]
    expected = np.linalg.cond((powers - powers.mean(0)) / powers.std(0))
    assert client.ols(x=x, y=np.sin(x), degree=4).condition_number == close_to(expected, 1e-10)


@pytest.mark.parametrize("degree", [3, 8])
def test_too_few_timestamps_get_the_polynomial_of_least_norm(degree):
    x, y = [1_700_000_000, 1_700_000_060, 1_700_000_120], [1, 3, 2]
    a, b = (np.array([Fraction(v**k - x[0] ** k) for k in range(1, degree + 1)]) for v in x[1:])
    b, rise = b - a * (a @ b) / (a @ a), 1 - 2 * (a @ b) / (a @ a)
    found = client.ols(x=x, y=y, degree=degree, x_new=x, sample_weight=[1e14, 1, 1])
    expected = 2 * a / (a @ a) + rise * b / (b @ b)
    assert found.coefficients == close_to([float(value) for value in expected], 1e-13)
    assert found.predictions.tolist() == close_to(y)


def test_many_blocks_and_one_far_row(random):
    x = np.append(random.integers(0, 1000, 12_000), 10**9)
    assert_exact(x=x, y=x * 3 + random.integers(-9, 9, len(x)))


@pytest.mark.parametrize(
    ("noise", "shared", "weighted", "by_cholesky", "in_float64"),
    [
        (1, 0, False, True, True),
        (1, 0, True, True, True),
        (1, 8, False, True, True),
        (1e-9, 0, True, True, False),
        (0, 0, False, True, False),
        (1, 3e3, True, True, False),
        (1e-9, 3e3, False, True, False),
        (1, 1e5, False, False, False),
    ],
)
def test_each_short_cut_keeps_thirteen_digits(
    random, monkeypatch, noise, shared, weighted, by_cholesky, in_float64
):
    monkeypatch.setattr(solver, "_MIDDLING", 0)
    x = random.normal(size=(5000, 3)) + shared * random.normal(size=(5000, 1))
    y = 4 + x @ [1, -2, 0.3] + noise * random.normal(size=5000)
    weights = random.integers(1, 9, 5000).astype(float) if weighted else None
    design = Design(x, y, weights)
    start = solver._start_by_cholesky(design)
    assert (start is not None) == by_cholesky
    assert solver.solve(design).in_float64 == in_float64
    assert_exact(1e-13, x=x, y=y, sample_weight=weights)
    expected = np.linalg.cond((x - x.mean(0)) / x.std(0))
    assert client.ols(x=x, y=y).condition_number == close_to(expected, 1e-10)


def test_the_callers_blas_threads_change_no_bit(random):
    x, y = random.normal(size=(20_000, 30)), random.normal(size=20_000)
    with threadpool_limits(1):
        single = client.ols(x=x, y=y)
    with threadpool_limits(2):
        assert client.ols(x=x, y=y) == single


def test_inference_agrees_with_statsmodels(random):
    x, y, w = random.normal(size=(50, 3)), random.normal(size=50), random.random(50)
    found, peer = (
        client.ols(x=x, y=y, sample_weight=w, x_new=x[:4]),
        sm.WLS(y, sm.add_constant(x), w).fit(),
    )
    assert [found.intercept_p_value, *found.p_values] == close_to(peer.pvalues.tolist(), 1e-11)
    assert (found.r2, found.mse) == close_to((peer.rsquared, peer.ssr / w.sum()), 1e-11)
    assert found.predictions == close_to(peer.fittedvalues[:4], 1e-12)
    assert client.ols(x=x, y=y).condition_number == close_to(
        np.linalg.cond((x - x.mean(0)) / x.std(0)), 1e-12
    )


def test_an_exact_line_over_timestamps_stays_exact_at_any_degree():
    x = 1.8e9 + 60 * np.arange(12)
    found = client.ols(x=x, y=2 * x + 1, degree=5, x_new=[1.8e9 + 30])
    assert (found.intercept, found.coefficients, found.mse) == (1, [2, 0, 0, 0, 0], 0)
    assert (found.predictions[0], found.p_values, codes(found)) == (
        3600000061,
        None,
        ["perfect-fit"],
    )


@given(seeds, st.sampled_from([3, 6, 30]), st.booleans())
def test_dependent_columns_get_the_least_norm(random, rows, intercept):
    free = random.normal(size=(rows, 4))
    x, y = np.column_stack([free, free[:, 0] - 2 * free[:, 2]]), random.normal(size=rows)
    found = client.ols(x=x, y=y, fit_intercept=intercept, x_new=x)
    centred = x - intercept * x.mean(axis=0)
    expected = np.linalg.pinv(centred, rcond=1e-10) @ (y - intercept * y.mean())
    assert found.coefficients == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert found.predictions == pytest.approx(centred @ expected + intercept * y.mean(), abs=1e-9)
    assert found.standard_errors is None
    assert rows == 3 or "'x0', 'x2', 'x4' are" in found.notes[0].message


@pytest.mark.parametrize("rows", [6, 50_000])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_rank_allows_for_the_rounding_of_the_input(random, rows, scale):
    celsius, other = random.normal(37, 0.4, rows), random.normal(size=rows)
    one_hot = np.eye(3)[np.arange(rows) % 3]
    for columns, rank in [
        ([celsius, celsius + 273.15], 2),
        ([celsius, celsius * 1.8 + 32, other], 3),
        ([celsius * 1e7, one_hot[:, 0]], 3),
        (list(one_hot.T), 3),
        ([np.full(rows, 0.1), other], 2),
        ([np.zeros(rows)], 1),
        ([1.8e12 + np.arange(rows)], 2),
    ]:
        assert (
            client.ols(x=np.column_stack(columns) * scale, y=random.normal(size=rows)).rank == rank
        )


def test_too_few_rows_or_levels():
    assert codes(client.ols(x=[1, 2], y=[3, 7])) == ["no-degrees-of-freedom"]
    found = client.ols(x=[1, 2, 1, 2], y=[1, 5, 3, 7], degree=3)
    assert (found.rank, found.mse) == (2, 1)
    assert found.coefficients == close_to([4 / 59, 12 / 59, 28 / 59], 1e-12)
    assert client.ols(x=[0, 0], y=[1, 3], fit_intercept=False).mse == 5
    assert refusal(client.ols, x=[[1, 2]], y=[1], x_new=[1, 2]).errors[0].pointer == "/x_new"


@pytest.mark.parametrize("span", [1e20, 1e45, 1e100, 1e250])
@pytest.mark.parametrize("heavy", [1, 2, 3, 5])
def test_very_unlike_weights_are_right_or_refused(random, span, heavy):
    x, y, weights = random.normal(size=(20, 2)), random.normal(size=20), random.random(20)
    weights[random.choice(20, heavy, replace=False)] *= span
    if span > 1e20 and (heavy == 2 or (heavy == 3 and span > 1e45)):
        error = refusal(client.ols, x=x, y=y, sample_weight=weights)
        assert error.errors[0].pointer == "/sample_weight"
    else:
        assert_exact(x=x, y=y, sample_weight=weights)


def test_weights_that_decay_to_nothing_are_taken(random):
    x, weights = np.arange(100.0), 0.01 ** np.arange(100)
    assert_exact(x=x, y=random.normal(size=100), sample_weight=weights)
    assert client.ols(x=x, y=2 * x + 1, sample_weight=weights).mse == 0


@pytest.mark.parametrize("shared", [0, 1, 30])
def test_a_middling_size_keeps_fourteen_digits(random, shared):
    x = random.normal(size=(2600, 3)) + shared * random.normal(size=(2600, 1))
    assert_exact(x=x, y=x @ [1, 0, 0.3] + random.normal(size=2600))


def test_a_small_intercept_keeps_its_digits(random):
    x = random.normal(size=(4000, 2)) + 10 * random.normal(size=(4000, 1))
    assert_exact(1e-13, x=x, y=x @ [1, -2] + random.normal(0.001, 0.1, 4000))


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("size", [3000, 60_000])
@pytest.mark.parametrize("lift", [1e-4, 0.01, 0.1])
def test_repeated_values_whose_rounding_adds_up_keep_thirteen_digits(random, is_sorted, size, lift):
    """An A/B test, whose slope is the difference of two rates."""
    sizes = [size, size + 7]
    wins = [int(0.31 * size), int((0.31 + lift) * sizes[1])]
    counts = [wins[0], sizes[0] - wins[0], wins[1], sizes[1] - wins[1]]
    rows = np.repeat([[0, 1], [0, 0], [1, 1], [1, 0]], counts, axis=0)
    x, y = (rows if is_sorted else random.permutation(rows)).T
    first, second = map(Fraction, wins, sizes)
    found = client.ols(x=x, y=y)
    assert found.intercept == close_to(float(first), 1e-13)
    assert found.coefficients == close_to([float(second - first)], 1e-13)
