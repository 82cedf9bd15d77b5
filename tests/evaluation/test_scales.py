"""Errors that are transformed or scaled, and the mean of the clusters' RMSEs."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_log_error

import sqerr
from tests.support import as_json, exact, leaves, refusal


@pytest.fixture
def rows(random):
    shop = random.integers(30, size=600)
    size = 3.0 ** (shop % 7)
    y_true, y_pred, baseline = size * random.gamma(9, size=(3, 600))
    known = {"cluster": shop, "segments": {"odd": shop % 2}, "sample_weight": 1.0 + shop % 3}
    return {"y_true": y_true, "y_pred": y_pred, "baseline": baseline, "scale": size, **known}


def figures(result):
    skipped = ("y_true", "y_pred", "baseline", "transform", "scaled")
    found = dict(leaves(as_json(result))).items()
    return {
        path: x for path, x in found if isinstance(x, int | float) and not path.endswith(skipped)
    }


@pytest.mark.parametrize("transform", [None, "log1p"])
def test_every_figure_is_that_of_rescaled_values(rows, transform):
    got = sqerr.evaluate(**rows, transform=transform)
    scale, change = rows.pop("scale"), np.log1p if transform else np.array
    rescaled = {name: change(rows[name]) / scale for name in ("y_true", "y_pred", "baseline")}
    assert figures(got) == pytest.approx(figures(sqerr.evaluate(**rows | rescaled)), rel=1e-9)
    for listed in (*got.worst_rows, *got.regressed_rows):
        assert [getattr(listed, name) for name in rescaled] == [
            rows[name][listed.row] for name in rescaled
        ]


def test_the_rmsle_is_scikit_learns(rows):
    pair, weights = {name: rows[name] for name in ("y_true", "y_pred")}, rows["sample_weight"]
    got = sqerr.evaluate(**pair, sample_weight=weights, transform="log1p")
    assert got.scores.rmse == pytest.approx(
        root_mean_squared_log_error(**pair, sample_weight=weights)
    )
    assert all("RMSLE" in text for text in (str(got), got.to_html(), got.to_markdown()))


def test_an_offset_costs_no_digits(random):
    y_true, y_pred = 1e13 + random.normal(size=(2, 50))
    scale = random.uniform(1, 9, 50)
    errors = [(y - p) / s for y, p, s in zip(*map(exact, (y_true, y_pred, scale)), strict=True)]
    got = sqerr.evaluate(y_true=y_true, y_pred=y_pred, scale=scale).scores.mse
    assert got == pytest.approx(float(sum(e * e for e in errors) / 50), rel=1e-14)


@pytest.mark.parametrize(("y", "p"), [(1e13, 1e13 + 1), (0, 1e18), (1e18, 0), (1e-9, 0)])
def test_logarithms_keep_their_digits(y, p):
    got = sqerr.evaluate(y_true=[y], y_pred=[p], transform="log1p").scores.mean_error
    assert got == pytest.approx(float(((1 + Decimal(y)) / (1 + Decimal(p))).ln()), rel=1e-14, abs=0)


def test_the_mean_of_the_clusters_rmses(rows):
    rows["y_pred"] = np.where(rows["cluster"] == 3, rows["y_true"], rows["y_pred"])
    squares = pd.Series(((rows["y_true"] - rows["y_pred"]) / rows["scale"]) ** 2)
    want = pytest.approx(np.sqrt(squares.groupby(rows["cluster"]).mean()).mean(), rel=1e-12)
    assert sqerr.evaluate(**rows).cluster_mean_rmse == want
    assert sqerr.evaluate(**rows | {"cluster": None}).cluster_mean_rmse is None
    models = {"new": rows.pop("y_pred"), "old": rows.pop("baseline")}
    assert sqerr.compare(**rows, models=models).metrics()["models.new.cluster_mean_rmse"] == want


def test_summaries_merge_only_with_their_like(rows):
    def summary(part, **changed):
        own = {name: each[part] for name, each in rows.items() if name != "segments"}
        return sqerr.summarize(**own | {"transform": "log1p"} | changed).summary

    first = summary(slice(250))
    merged = sqerr.merge(summaries=[first, summary(slice(250, None))])
    whole = sqerr.evaluate(**rows, transform="log1p")
    assert merged.metrics() == pytest.approx(
        {name: whole.metrics()[name] for name in merged.metrics()}
    )
    for field in ("worst_rows", "regressed_rows"):
        assert [r.y_true for r in getattr(merged, field)] == [
            r.y_true for r in getattr(whole, field)
        ]
    for name, value in {"transform": None, "scale": None, "season": 7}.items():
        other = summary(slice(250, None), **{name: value})
        assert name in str(refusal(sqerr.merge, summaries=[first, other]))


def test_values_outside_the_domain():
    rows = {"y_true": [1, None, 3], "y_pred": [1, -2, 2], "missing": "drop", "transform": "log1p"}
    assert sqerr.evaluate(**rows, scale=[1, 0, 1]).n == 2
    for field, values in {
        "scale": [1, 1, 0],
        "y_true": [1, None, -1.5],
        "baseline": [1, 1, -1],
    }.items():
        assert refusal(sqerr.evaluate, **rows | {field: values}).errors[0].pointer == f"/{field}/2"
    assert "history" in str(refusal(sqerr.evaluate, **rows, season=7))


def test_a_missing_scale_fails_a_gate():
    rows = {"y_true": [1, 2, 3], "y_pred": [1, 9, 3], "scale": [1, None, 1], "max_rmse": 1}
    assert refusal(sqerr.evaluate, **rows).code == "missing-value"
    got = sqerr.evaluate(**rows, missing="drop")
    assert (got.dropped, got.gate.passed) == (1, False)


def test_log1p_takes_values_above_minus_one():
    got = sqerr.evaluate(y_true=[1, -0.5], y_pred=[-0.75, 3], transform="log1p")
    assert got.scores.rmse == pytest.approx(np.log(8))
