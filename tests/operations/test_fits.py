from contextvars import copy_context
from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.polynomial import Polynomial

from sqerr import SqerrError
from sqerr.numerics.checkpoints import memory_listener
from sqerr.operations.ols import OLS
from sqerr.operations.robust_fit import ROBUST_FIT
from tests.operations.exact_fit import ExactFit
from tests.support import close_to, codes, exact, exact_mean, exact_variance, refusal


@pytest.fixture
def line(random):
    x = random.normal([3, 0], [1, 4], (60, 2))
    return {"x": x, "y": 1 + x @ [2, -1] + random.standard_t(3, 60)}


def test_descent_is_the_textbook_loop(client, line):
    design, theta = sm.add_constant(line["x"]), np.zeros(3)
    for _ in range(37):
        theta -= 0.01 * 2 / 60 * design.T @ (design @ theta - line["y"])
    found = client.gradient_descent(**line, learning_rate=0.01, steps=37)
    low, *_, high = np.linalg.eigvalsh(2 / 60 * design.T @ design)
    assert [found.intercept, *found.coefficients] == close_to(theta.tolist(), 1e-12)
    assert found.mse == close_to(np.mean((design @ theta - line["y"]) ** 2), 1e-12)
    assert (found.eigenvalue_min, found.critical_learning_rate) == close_to((low, 2 / high), 1e-11)
    assert [point.step for point in found.trace] == list(range(38))
    standardized = client.gradient_descent(**line, standardize=True)
    assert standardized.condition_number == close_to(
        np.linalg.cond(np.corrcoef(line["x"].T)), 1e-12
    )
    assert f"to {standardized.condition_number:.3g}." in found.notes[0].message
    assert (standardized.status, len(standardized.trace)) == ("converged", 200)
    assert standardized.intercept == close_to(sm.OLS(line["y"], design).fit().params[0], 1e-9)


def test_the_smallest_eigenvalue_survives_timestamps(client):
    x = 1.8e9 + 60 * np.arange(9)
    found = client.gradient_descent(x=x, y=np.arange(9) % 4)
    determinant = 4 * exact_variance(exact(x))
    assert found.eigenvalue_min * found.eigenvalue_max == close_to(determinant, 1e-13)
    assert found.eigenvalue_max == close_to(2 + 2 * exact_mean([v * v for v in exact(x)]), 1e-13)


@pytest.mark.parametrize("steps", [1, 100_000])
@pytest.mark.parametrize("factor", [1.0001, 50, 1e300])
def test_any_rate_above_the_critical_one_diverges(client, line, steps, factor):
    rate = client.gradient_descent(**line, steps=1).critical_learning_rate * factor
    found = client.gradient_descent(**line, learning_rate=rate, steps=steps)
    assert (found.status, found.coefficients, found.mse) == ("diverged", None, None)
    assert 1 <= len(found.trace) <= 200


@pytest.mark.parametrize("optimizer", ["gd", "sgd", "adam"])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_default_rate_is_safe(client, line, optimizer, scale):
    line["x"][0] *= 30
    data = {name: values * scale for name, values in line.items()}
    found = client.gradient_descent(**data, optimizer=optimizer, batch_size=1)
    assert found.status != "diverged"
    assert found.mse < found.trace[0].mse


def test_stochastic_descent_follows_its_seed(client, line):
    first, again, other = (
        client.gradient_descent(
            **line, optimizer="sgd", standardize=True, learning_rate=0.01, seed=seed
        )
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert first.mse == close_to(first.optimal_mse, 0.01)
    assert client.gradient_descent(**line, optimizer="sgd", learning_rate=9).status == "diverged"


def test_adams_first_step_is_the_rate(client, line):
    found = client.gradient_descent(**line, optimizer="adam", learning_rate=0.01, steps=1)
    signs = np.sign(line["y"] @ sm.add_constant(line["x"]))
    assert [found.intercept, *found.coefficients] == close_to((0.01 * signs).tolist(), 1e-6)


def test_standardizing_does_not_magnify_rounding(client):
    x = np.column_stack([range(5), [0.3, 0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2]])
    found = client.gradient_descent(x=x, y=[1, 3, 2, 5, 4], standardize=True)
    assert found.coefficients == close_to([0.8, 0])


@pytest.mark.parametrize("start", [0, 1.8e9])
def test_leave_one_out_equals_real_refits(client, random, start):
    x, y = np.append(random.integers(0, 1000, 14), 5000), random.normal(size=15)
    for degree in client.validation_curve(x=x + start, y=y, max_degree=5).degrees:
        refits = [
            Polynomial.fit(np.delete(x, i), np.delete(y, i), degree.degree)(x[i]) for i in range(15)
        ]
        assert degree.validation_mse == close_to(np.mean((y - refits) ** 2), 1e-8)
        fitted = Polynomial.fit(x, y, degree.degree)(x)
        assert degree.train_mse == close_to(np.mean((y - fitted) ** 2), 1e-10)


@pytest.mark.parametrize(("offset", "noise"), [(1e9, 0.01), (0, 1e-9)])
def test_every_degree_keeps_its_digits(client, random, offset, noise):
    x = random.lognormal(size=9)
    y = offset + np.sin(x / 4) + noise * random.normal(size=9)
    for found in client.validation_curve(x=x, y=y, max_degree=5).degrees:
        fit = ExactFit(x, y, degree=found.degree)
        left_out = fit.residuals / (1 - (fit.rows @ fit.inverse * fit.rows).sum(axis=1))
        assert found.train_mse == close_to(exact_mean(fit.residuals**2), 1e-13)
        assert found.validation_mse == close_to(exact_mean(left_out**2), 1e-12)


def test_a_long_curve_in_float64_agrees_with_exact_fits(client, random):
    x = random.normal(size=4000)
    y = np.sin(x) + random.normal(size=4000)
    for found in client.validation_curve(x=x, y=y, max_degree=6).degrees[1:]:
        fit = client.ols(x=x, y=y, degree=found.degree, x_new=x)
        basis = np.linalg.qr(np.polynomial.hermite_e.hermevander(x, found.degree))[0]
        left_out = (y - fit.predictions) / (1 - np.square(basis).sum(axis=1))
        assert found.train_mse == close_to(fit.mse)
        assert found.validation_mse == close_to(np.mean(left_out**2), 1e-13)
    exact_line = client.validation_curve(x=np.arange(4000), y=np.arange(4000) * 2, max_degree=3)
    assert [found.validation_mse for found in exact_line.degrees[1:]] == [0, 0, 0]


def test_bias_and_variance_equal_those_of_many_training_sets(client, random):
    x = np.linspace(-1, 1, 25)
    signal = np.sin(3 * x)
    targets = signal[:, None] + random.normal(0, 0.5, (25, 20_000))
    curve = client.validation_curve(
        x=x, y=targets[:, 0], f_true=signal, noise_variance=0.25, max_degree=4
    )
    for degree in curve.degrees:
        powers = np.vander(x, degree.degree + 1)
        refits = powers @ np.linalg.lstsq(powers, targets)[0]
        simulated = client.bias_variance(y_true=targets[:, 0], y_pred=refits, f_true=signal)
        assert (degree.bias_squared, degree.variance) == close_to(
            (simulated.bias_squared, simulated.variance), 0.03
        )


def test_an_unsupported_degree_is_null(client):
    found = client.validation_curve(x=[0, 0, 1, 1, 2], y=[1, 2, 4, 3, 9], max_degree=3)
    known = [(d.train_mse is not None, d.validation_mse is not None) for d in found.degrees]
    assert known == [(True, True), (True, True), (True, False), (False, False)]
    assert codes(found) == ["unsupported-degree"]
    assert client.validation_curve(x=[1], y=[1]).best_degree is None


@pytest.mark.parametrize(
    ("method", "rows", "options"),
    [
        ("gradient_descent", 5, {"steps": 10**6 + 1}),
        ("gradient_descent", 10**5, {"steps": 10**5, "optimizer": "sgd", "batch_size": 50_000}),
        ("robust_fit", 40_000, {"method": "theil_sen"}),
        ("validation_curve", 10**6, {"max_degree": 20}),
    ],
)
def test_too_much_work_is_refused(client, method, rows, options):
    assert (
        refusal(getattr(client, method), x=np.ones(rows), y=np.ones(rows), **options).code
        == "too-large"
    )


@pytest.mark.parametrize("method", ["ols", "mm", "huber", "ransac"])
def test_extreme_values_get_an_answer_or_the_refusal_for_overflow(client, random, method):
    fit = client.ols if method == "ols" else partial(client.robust_fit, method=method)
    outcomes = set()
    for _ in range(200 if method == "ols" else 20):
        data = random.normal(size=(9, 4))
        data.flat[random.integers(36, size=4)] = random.choice([5e-324, 1e150, 1e300, -1.7e308], 4)
        try:
            outcomes.add(fit(x=data[:, 1:], y=data[:, 0]).n)
        except SqerrError as error:
            outcomes.add(error.code)
    assert outcomes == {9, "overflow"}


@pytest.mark.parametrize(
    ("operation", "fields"),
    [
        (OLS, {"factors": {"f": np.arange(2000) % 1000}}),
        (ROBUST_FIT, {"method": "theil_sen"}),
    ],
)
def test_a_small_request_that_needs_much_memory_says_so(operation, fields):
    request = operation.request.parse({"x": np.ones(2000), "y": np.ones(2000)} | fields)
    sizes, context = [], copy_context()
    context.run(memory_listener.set, sizes.append)
    context.run(operation.check_service_limits, request)
    assert max(sizes) > 40e6
