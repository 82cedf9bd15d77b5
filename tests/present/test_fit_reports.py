"""What the reports of the fits and of bias-variance say and draw."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import sqerr
from sqerr.operations import OPERATIONS
from tests.present.test_report import LABELS, Page, rendered

NAMES = ["bias-variance", "validation-curve", "gradient-descent", "robust-fit", "ols"]
REPORTED = [operation for operation in OPERATIONS if operation.name in NAMES]


def finding(result):
    first = str(result).splitlines()[0]
    assert first in Page(result.to_html()).text
    assert Page(rendered(result.to_markdown())).text.startswith(first)
    return first


def dots(html, role):
    return sum(path.count("M") for path in re.findall(rf'class="dots[^"]* {role}" d="(.*?)"', html))


@pytest.mark.parametrize("operation", REPORTED, ids=lambda operation: operation.name)
def test_every_surface_gives_the_same_report(operation, http, server):
    method, fields = operation.name.replace("-", "_"), operation.example_request
    here = getattr(sqerr, method)(**fields)
    assert "<svg" in here.to_html()
    assert getattr(sqerr.Client(server.url), method)(**fields).to_html() == here.to_html()
    for kind, report in [("html", here.to_html()), ("markdown", here.to_markdown())]:
        headers = {"Accept": f"text/{kind}"}
        assert http.post(f"/v1/{operation.name}", json=fields, headers=headers).text == report


@pytest.mark.parametrize(
    ("predictions", "sentence"),
    [
        ([[3, 3], [3, 3]], "Bias² is the largest part of the MSE, at 90.0%."),
        ([[2, -2], [2, -2]], "Variance is the largest part of the MSE, at 80.0%."),
        ([[0, 0], [0, 0]], "Noise is the largest part of the MSE, at 100.0%."),
    ],
)
def test_bias_variance_names_the_largest_part(predictions, sentence):
    result = sqerr.bias_variance(y_true=[1, -1], y_pred=predictions, f_true=[0, 0])
    assert finding(result) == sentence


@pytest.mark.parametrize("far_x", [False, True])
def test_the_simplest_degree_is_that_of_refitting(random, far_x):
    x = np.append(random.uniform(0, 3, 59), 9 if far_x else 1)
    y = np.sin(2 * x) + random.normal(0, 0.3, 60)
    result = sqerr.validation_curve(x=x, y=y, max_degree=6)
    fit = np.polynomial.Polynomial.fit
    left_out = [
        [y[at] - fit(np.delete(x, at), np.delete(y, at), degree)(x[at]) for at in range(60)]
        for degree in range(7)
    ]
    means, errors = np.square(left_out).mean(1), np.square(left_out).std(1, ddof=1) / 60**0.5
    assert [each.standard_error for each in result.degrees] == pytest.approx(errors, rel=1e-6)
    best = means.argmin()
    assert result.simplest_degree == np.argmax(means <= means[best] + errors[best])
    assert finding(result) == f"Degree {best} has the lowest validation error."


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, "The descent reaches the optimum within 1,000 steps."),
        ({"learning_rate": 9}, "The descent diverges."),
        # One step takes the intercept from 0 to 1, and leaves the slope at 0.
        (
            {"learning_rate": 0.25, "steps": 1},
            "After 1 step, the MSE is still 1 above the optimum.",
        ),
    ],
)
def test_a_descent_is_drawn_from_its_first_steps(options, sentence):
    result = sqerr.gradient_descent(x=[-1, 1, -1, 1], y=[1, 1, 3, 3], **options)
    assert finding(result) == sentence
    assert "log scale" in result.to_html()
    steps = [point.step for point in result.trace]
    assert steps[:30] == list(range(min(len(steps), 30)))


def test_robust_errors_are_near_those_of_statsmodels(random):
    x = random.normal(size=(2000, 2))
    y = x @ [1, 2] + random.standard_t(3, 2000)
    for method, norm in [("huber", sm.robust.norms.HuberT), ("mm", sm.robust.norms.TukeyBiweight)]:
        expected = sm.RLM(y, sm.add_constant(x), norm()).fit().bse
        terms = sqerr.robust_fit(x=x, y=y, method=method).terms
        assert [term.standard_error for term in terms] == pytest.approx(expected, rel=0.03)


def test_rejected_rows_do_not_narrow_an_interval(random):
    x, noise = random.normal(size=(2, 200))
    clean = sqerr.robust_fit(x=x[10:], y=(2 * x + noise)[10:])
    spoilt = sqerr.robust_fit(x=x + 100 * (np.arange(200) < 10), y=2 * x + noise)
    assert spoilt.terms[1].standard_error == pytest.approx(clean.terms[1].standard_error, rel=0.1)


@pytest.mark.parametrize("fit", [sqerr.ols, sqerr.robust_fit])
def test_a_bounded_sample_keeps_the_far_rows_under_their_own_numbers(random, fit):
    x = random.uniform(size=30_000)
    y = 2 * x + random.uniform(size=len(x))
    y[[0, 777, 29_000]] += np.nan, 20, -30
    result = fit(x=x, y=y, missing="drop")
    assert re.findall(r"^\| (\d+) \|", result.to_markdown().partition("Far rows")[2], re.M) == [
        "29000",
        "777",
    ]
    html = result.to_html()
    assert dots(html, "far") == 2 * 2
    assert 2 * 4990 < dots(html, "main") <= 2 * 5050
    assert len(result.model_dump_json()) < 2000


@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}, {"degree": 9}])
def test_the_drawn_residuals_are_those_of_the_fit(random, server, options):
    x, weights = random.uniform(1000, 1001, (2, 90))
    factors = {"a": np.arange(90) % 3, "b": np.arange(90) % 2}
    fields = {"x": x, "y": random.normal(size=90), "factors": factors, "sample_weight": weights}
    for client in (sqerr.Client(), sqerr.Client(server.url)):
        result = client.ols(**fields, **options)
        squares = (result.sample.y - result.sample.fitted) ** 2
        assert np.average(squares, weights=weights[result.sample.rows]) == pytest.approx(result.mse)


@pytest.mark.parametrize("fit", [sqerr.ols, sqerr.robust_fit, sqerr.gradient_descent])
@pytest.mark.parametrize("label", LABELS)
def test_names_stay_text(fit, label):
    result = fit(x=[1, 2, 3, 4, 5], y=[2, 4.1, 5.9, 8, 30], names={"x": label, "y": label})
    for page in (Page(result.to_html()), Page(rendered(result.to_markdown()))):
        assert not page.tags & {"script", "em", "s", "img"}
        assert not re.search("example", page.attributes.get("href", ""))
        assert all(word in page.text for word in label.split())


VALUES = [
    [0],
    [5, 5, 5],
    [1, 2, 3],
    [1e15, 1e15 + 1, 1e15 + 4],
    [1e-70, 3e-70, 0],
    [-1e70, 1e70, 0],
]


@pytest.mark.parametrize("y", VALUES)
@pytest.mark.parametrize("x", [[0, 0, 0], [1, 2, 3], [1e9, 1e9 + 1, 1e9 + 3]])
def test_degenerate_data_draws_finite_charts(x, y):
    x = x[: len(y)]
    fits = [sqerr.ols, sqerr.robust_fit, sqerr.gradient_descent, sqerr.validation_curve]
    results = [fit(x=x, y=y) for fit in fits]
    results += [sqerr.bias_variance(y_true=y, y_pred=each, f_true=y) for each in (x, y)]
    for result in results:
        page = Page(result.to_html())
        drawn = "".join(page.attributes.get(name, "") for name in ("d", "style", "x1", "x2", "cx"))
        assert not re.search(r"nan|inf", drawn + str(result) + result.to_markdown())


def test_a_model_without_terms_has_a_report():
    result = sqerr.ols(y=[1, 2, 4], factors={"a": ["one"] * 3}, fit_intercept=False)
    assert finding(result) == "The fit explains none of the variance of y."


def test_a_close_fit_is_not_called_perfect():
    fit = sqerr.ols(x=[0, 1, 2, 3], y=[0, 1000, 2001, 3000])
    assert finding(fit) == "The fit explains over 99.9% of the variance of y."


def test_far_rows_stand_beside_those_that_noise_would_give(random):
    x, noise = random.normal(size=(2, 4000))
    expected = int(4000 * 2 * stats.norm.sf(3))
    assert f"would put about {expected} there." in finding(sqerr.robust_fit(x=x, y=x + noise))


def test_long_labels_take_no_ticks_from_an_upright_axis():
    errors = np.linspace(-0.03, 0.06, 12)
    page = sqerr.evaluate(y_true=errors, y_pred=0 * errors, time=range(12)).to_html()
    ticks = page.partition("Mean error over time")[2].partition("<svg")[0]
    assert re.findall("<i>(.*?)</i>", ticks) == ["−0.02", "0", "0.02", "0.04", "0.06"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"optimizer": "sgd", "batch_size": 1, "learning_rate": 0.027}, "can diverge below"),
        ({"optimizer": "adam", "learning_rate": 50, "steps": 2}, "the MSE has risen"),
    ],
)
def test_a_failed_descent_names_its_optimizer_and_a_rate_that_works(random, options, words):
    x = random.uniform(0, 10, 200)
    result = sqerr.gradient_descent(x=x, y=x**2, **options)
    text = " ".join(str(result).split())
    assert f"The optimizer is {options['optimizer']}" in text
    assert words in text
    rate = float(re.search(r"Lower learning_rate to (\S+)\.", text)[1])
    again = sqerr.gradient_descent(x=x, y=x**2, **options | {"learning_rate": rate})
    assert again.mse < np.mean(x**4)


def test_a_robust_fit_counts_what_it_leaves_out_and_says_what_to_do(random):
    x = random.uniform(0, 10, 200)
    y = 2 * x + random.uniform(-1, 1, 200)
    assert "So ols will do." in sqerr.robust_fit(x=x, y=y).to_html()
    y[:20] += 15
    markdown = sqerr.robust_fit(x=x, y=y).to_markdown()
    assert "Left out: 15 nearer rows." in markdown
    assert "correct any that are mistakes" in markdown


def test_one_wild_value_flattens_no_chart(random):
    x = random.uniform(0, 10, 200)
    y = np.append(1e6, (2 * x + random.uniform(-1, 1, 200))[1:])
    html = sqerr.robust_fit(x=x, y=y).to_html()
    assert html.count("drawn at the edge: 1.") == html.count('<path class="dots far"') == 2
    for path in re.findall(r'class="dots main" d="(.*?)"', html):
        assert np.ptp([float(each) for each in re.findall(r" ([\d.]+)h0", path)]) > 80
