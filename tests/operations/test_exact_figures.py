"""Scores and variances against exact fractions, and against scikit-learn and SciPy."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import isotonic, metrics

from sqerr import Client
from sqerr.numerics.tree import reduce_as_tree
from sqerr.operations.score import SCORE
from sqerr.schema.origins import Start
from tests.support import close_to, codes, exact, exact_mean, exact_variance, refusal, sliced

client = Client()


@st.composite
def predictions(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n, scale = (
        draw(st.sampled_from([4, 30, 300])),
        draw(st.sampled_from([1e-140, 1e-30, 1, 1e30, 1e135])),
    )
    y_offset, p_offset = draw(st.sampled_from([(0, 0), (1e9, 1e9), (1e13, 1e13), (1e9, 0)]))
    signal = random.normal(size=n)
    return {
        "y_true": (signal + y_offset) * scale,
        "y_pred": (signal + random.normal(size=n) / 3 + p_offset) * scale,
        "sample_weight": random.lognormal(0, 2, n) if draw(st.booleans()) else None,
    }


def exact_errors(data):
    return [y - p for y, p in zip(exact(data["y_true"]), exact(data["y_pred"]), strict=True)]


@given(predictions())
def test_scores_are_exact(data):
    errors, weights, found = exact_errors(data), data["sample_weight"], client.score(**data)
    mse = exact_mean([e * e for e in errors], weights)
    assert found.mse == close_to(mse)
    assert found.mae == close_to(exact_mean([abs(e) for e in errors], weights))
    assert found.mean_error == close_to(exact_mean(errors, weights), 1e-13)
    assert found.max_error == float(max(map(abs, errors)))
    assert 1 - found.r2 == close_to(mse / exact_variance(exact(data["y_true"]), weights), 1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_million_equal_errors_do_not_drift(weighted):
    y = np.arange(1e6) % 2
    found = client.score(
        y_true=y * 0.2 - 0.1, y_pred=0 * y, sample_weight=y + 0.1 if weighted else None
    )
    assert found.mse == close_to(exact([0.1])[0] ** 2, 1e-15)


def streamed_score(cuts, **fields):
    request, reducer = SCORE.request.parse(fields), SCORE.reducer
    ends = [0, *cuts, len(request.y_true)]
    states = [
        reducer.add(sliced(request, slice(start, stop)), Start(None, start))
        for start, stop in pairwise(ends)
    ]
    return reducer.finish(reduce_as_tree(states, reducer.merge), request)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_mean_error_that_cancels_keeps_its_digits(weighted, random):
    y, w = random.normal(size=500), random.random(500) if weighted else None
    data = {"y_true": y, "y_pred": np.full(500, np.average(y, weights=w)), "sample_weight": w}
    truth = exact_mean(exact_errors(data), w)
    assert client.score(**data).mean_error == close_to(truth, 1e-9)
    assert streamed_score([100, 333], **data).mean_error == close_to(truth, 1e-9)


@given(predictions(), st.booleans())
def test_a_stream_scores_as_the_whole_does(data, as_matrix):
    if as_matrix:
        for name in ("y_true", "y_pred"):
            data[name] = np.column_stack([data[name], data[name][::-1] / 3])
    data["y_pred"][0] = np.nan  # so the first batch has no usable row
    whole, found = (
        client.score(**data, missing="drop"),
        streamed_score([1, 2], **data, missing="drop"),
    )
    assert (found.n, found.dropped) == (len(data["y_true"]) - 1, 1)
    for ours, theirs in zip(
        [found, *(found.outputs or [])], [whole, *(whole.outputs or [])], strict=True
    ):
        for name in ("mse", "sse", "mae", "max_error", "mean_error"):
            assert getattr(ours, name) == close_to(getattr(theirs, name), 1e-13)
        assert 1 - ours.r2 == close_to(1 - theirs.r2, 1e-12)


@given(predictions())
def test_score_and_evaluate_give_the_same_bits(data):
    scored = client.score(**data)
    assert all(getattr(scored, name) == value for name, value in client.evaluate(**data).scores)


def test_a_stream_with_no_usable_row_is_refused():
    fields = {"y_true": [1, 2], "y_pred": [1, 2], "sample_weight": [0, 0]}
    assert refusal(streamed_score, cuts=[1], **fields).errors[0].pointer == "/sample_weight"


def test_an_output_whose_squares_underflow_keeps_its_r2(random):
    y, p = random.normal(size=(2, 30, 1)) * [1, 2.0**-600]
    found = client.score(y_true=y, y_pred=p)
    assert found.outputs[1].r2 == close_to(metrics.r2_score(y[:, 0], p[:, 0]), 1e-13)


@pytest.mark.parametrize("span", [1e30, 1e60, 1e200])
def test_one_row_may_hold_nearly_all_the_weight(span, random):
    y, w = random.normal(size=9), random.random(9)
    p, group = y + random.normal(size=9), np.arange(9) % 3
    p[4], w[4] = y[4], span
    data = {"y_true": y, "y_pred": p, "sample_weight": w}
    errors, variance = exact_errors(data), exact_variance(exact(y), w)
    mse = exact_mean([e * e for e in errors], w)
    assert 1 - client.score(**data).r2 == close_to(mse / variance, 1e-13)
    assert client.decompose(**data).error_variance == close_to(exact_variance(errors, w))
    found = client.best_constant(y_true=y, group=group, sample_weight=w)
    means = [exact_mean(exact(y[g::3]), w[g::3]) for g in group]
    assert found.mse == close_to(variance)
    assert found.between_variance == close_to(exact_variance(means, w))
    assert found.within_variance == close_to(variance - exact_variance(means, w))


@pytest.mark.parametrize("shape", [(50, 3), (20_000, 20), (40, 20_000)])
def test_matrices_agree_with_scikit_learn(shape, random):
    y, p, w = random.normal(size=shape), random.normal(size=shape), random.random(shape[0])
    found = client.score(y_true=y, y_pred=p, sample_weight=w, data_range=8)
    each = metrics.mean_squared_error(y, p, sample_weight=w, multioutput="raw_values")
    np.testing.assert_allclose([column.mse for column in found.outputs], each, rtol=1e-12)
    assert found.rmse == close_to(each.mean() ** 0.5, 1e-12)
    assert found.sse == close_to((w @ (y - p) ** 2).sum(), 1e-12)
    assert found.r2 == close_to(metrics.r2_score(y, p, sample_weight=w), 1e-12)
    assert found.psnr == close_to(10 * np.log10(64 / each.mean()), 1e-12)


def test_undefined_scores_are_null_with_a_note():
    found = client.score(y_true=[[0.7, 1]] * 2 + [[0.7, 2]], y_pred=[[0.7, 1]] * 3, data_range=1)
    assert (found.r2, found.outputs[0].r2, found.outputs[0].psnr) == (None, None, None)
    assert codes(found) == ["constant-target", "perfect-fit"]


@given(predictions(), st.booleans())
def test_variances_within_and_between_groups_are_exact(data, nearly_equal_means):
    y, w = data["y_true"].copy(), data["sample_weight"]
    group = np.arange(len(y)) % 2
    if nearly_equal_means:
        means = [np.average(y[g::2], weights=None if w is None else w[g::2]) for g in (0, 1)]
        y[1::2] += (means[0] - means[1]) * (1 - 1e-6)
    found = client.best_constant(y_true=y, group=group, sample_weight=w)
    parts = [(exact(y[g::2]), None if w is None else w[g::2]) for g in (0, 1)]
    within = exact_mean([exact_variance(*parts[g]) for g in (0, 1)] * (len(y) // 2), w)
    assert found.mse == close_to(exact_variance(exact(y), w))
    assert found.within_variance == close_to(within)
    assert found.between_variance == close_to(exact_variance(exact(y), w) - within)
    assert [g.constant for g in found.groups] == [float(exact_mean(*part)) for part in parts]


@given(
    st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=1),
    st.sampled_from([1, 0.1, 1 / 3]),
)
def test_the_weighted_median_is_that_of_repeated_rows(rows, factor):
    y, counts = np.array(rows).T
    found = client.best_constant(y_true=y, sample_weight=counts * factor)
    assert found.median == np.median(np.repeat(y, counts))


def test_groups_come_back_as_text_in_order_of_appearance():
    labels = ["007", 7, True, None, " ", "7", "gone"]
    found = client.best_constant(y_true=range(7), group=labels, sample_weight=[1] * 6 + [0])
    assert [(g.value, g.n) for g in found.groups] == [("007", 1), ("7", 2), ("true", 1), (None, 2)]
    assert (
        refusal(client.best_constant, y_true=[1, 2], group=[1, 2.5]).errors[0].pointer == "/group/1"
    )


def test_groups_that_differ_only_in_letter_case_stay_apart_with_a_note():
    found = client.best_constant(y_true=[1, 2, 4], group=["Oslo", "oslo", "Oslo"])
    assert [(g.value, g.constant) for g in found.groups] == [("Oslo", 2.5), ("oslo", 2)]
    assert codes(found) == ["labels-differ-in-case"]
    assert codes(client.best_constant(y_true=[1, 2], group=["Oslo", "Bergen"])) == []


def exact_isotonic(y, p, w):
    """Pool adjacent violators, in fractions."""
    blocks = []
    for level in sorted(set(p)):
        rows = [i for i in range(len(p)) if p[i] == level]
        blocks.append((rows, sum(w[i] * y[i] for i in rows), sum(w[i] for i in rows)))
        while len(blocks) > 1 and blocks[-2][1] / blocks[-2][2] >= blocks[-1][1] / blocks[-1][2]:
            blocks[-2:] = [tuple(a + b for a, b in zip(*blocks[-2:], strict=True))]
    fitted = {row: total / weight for rows, total, weight in blocks for row in rows}
    return [fitted[row] for row in range(len(y))]


@given(predictions())
def test_the_decomposition_is_exact(data):
    found, errors, weights = client.decompose(**data), exact_errors(data), data["sample_weight"]
    y = exact(data["y_true"])
    fitted = exact_isotonic(
        y, list(data["y_pred"]), [1] * len(y) if weights is None else exact(weights)
    )
    left = exact_mean([(a - b) ** 2 for a, b in zip(y, fitted, strict=True)], weights)
    assert found.error_variance == close_to(exact_variance(errors, weights))
    assert found.mean_error_squared == close_to(exact_mean(errors, weights) ** 2)
    assert found.calibration.uncertainty == close_to(exact_variance(y, weights))
    assert found.calibration.discrimination == close_to(exact_variance(fitted, weights))
    assert found.calibration.miscalibration == close_to(
        exact_mean([e * e for e in errors], weights) - left
    )


def test_calibration_agrees_with_peers(random):
    p = random.normal(size=400).round(1)
    y = 0.5 + 0.8 * p + random.normal(size=400)
    found, line = client.decompose(y_true=y, y_pred=p), stats.linregress(p, y)
    fitted = isotonic.IsotonicRegression().fit_transform(p, y)
    assert found.calibration.discrimination == close_to(fitted.var(), 1e-12)
    assert (found.calibration.slope, found.calibration.intercept) == close_to(line[:2], 1e-12)
    assert codes(found) == []
    assert "constant-prediction" in codes(client.decompose(y_true=y, y_pred=0 * p))


@pytest.mark.parametrize("offset", [0, 1e12])
@pytest.mark.parametrize(("models", "opposed"), [(7, 0), (8, 1e7), (300, 0)])
def test_bias_and_variance_are_exact(offset, models, opposed, random):
    f, w = random.normal(size=20) + offset, random.random(20)
    y, p = f + random.normal(size=20), f[:, None] + random.normal(0.3, 1, (20, models))
    p += opposed * (-1) ** np.arange(models)  # errors that cancel in the models' mean
    found = client.bias_variance(y_true=y, y_pred=p, f_true=f, sample_weight=w)
    rows = list(zip(exact(y), exact(f), map(exact, p), strict=True))
    assert found.mse == close_to(
        exact_mean([exact_mean([(y - v) ** 2 for v in p]) for y, _, p in rows], w)
    )
    assert found.variance == close_to(exact_mean([exact_variance(p) for _, _, p in rows], w))
    assert found.bias_squared == close_to(
        exact_mean([(f - exact_mean(p)) ** 2 for _, f, p in rows], w)
    )
    assert found.noise == close_to(exact_mean([(y - f) ** 2 for y, f, _ in rows], w))
    assert found.bias_squared + found.variance + found.noise + found.cross_term == close_to(
        found.mse
    )


@pytest.mark.parametrize("scale", [1e-30, 1])
def test_the_likelihood_agrees_with_scipy(scale, random):
    y, p, sigma = random.lognormal(size=(3, 200)) * scale
    w = random.random(200)
    for spread in ({"sigma": sigma}, {"variance": sigma**2}):
        found = client.gaussian_nll(y_true=y, y_pred=p, sample_weight=w, **spread)
        assert found.nll == close_to(-w @ stats.norm.logpdf(y, p, sigma), 1e-13)
        assert found.sigma is None
        low, high = stats.norm.interval(0.8, p, sigma)
        assert found.coverage[1].observed == close_to(
            np.average((low <= y) & (y <= high), weights=w)
        )
    assert client.gaussian_nll(y_true=y, y_pred=p).sigma == close_to(
        metrics.root_mean_squared_error(y, p)
    )
    assert codes(client.gaussian_nll(y_true=y, y_pred=y)) == ["perfect-fit"]
    assert refusal(client.gaussian_nll, y_true=y, y_pred=p, sigma=0).errors[0].pointer == "/sigma"
