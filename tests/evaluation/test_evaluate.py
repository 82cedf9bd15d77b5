import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

from sqerr.numerics.arrays import blocks
from tests.evaluation.oracles import N, assert_difference, differences
from tests.support import as_json, close_to, codes, refusal


@pytest.fixture(autouse=True, params=["one block", "many blocks", "many blocks and groups"])
def block_size(request, monkeypatch):
    if "blocks" in request.param:
        monkeypatch.setattr(blocks, "__defaults__", (100,))
    if "groups" in request.param:
        monkeypatch.setattr("sqerr.numerics.runs.BLOCK", 0)


def test_plain_rows_get_the_paired_t_test(client, data):
    found = client.evaluate(**data, confidence=0.9)
    peer = stats.ttest_1samp(differences(data), 0)
    assert found.comparison.p_value == close_to(peer.pvalue, 1e-11)
    assert found.comparison.interval == close_to(tuple(peer.confidence_interval(0.9)), 1e-11)
    alone = {name: data[name] for name in ("y_true", "y_pred")}
    assert as_json(found.scores).items() <= as_json(client.score(**alone)).items()
    assert as_json(found.decomposition).items() <= as_json(client.decompose(**alone)).items()


def test_weights_get_hc1_and_segments_get_holm(client, data, random):
    w, labels = random.lognormal(0, 1, N), {"a": np.arange(N) % 3, "b": np.arange(N) // 60}
    found, d = client.evaluate(**data, sample_weight=w, segments=labels), differences(data)
    masks = [np.full(N, True)] + [labels[s.column] == int(s.value) for s in found.segments]
    for mask, part in zip(masks, [found, *found.segments], strict=True):
        peer = sm.WLS(d[mask], np.ones(mask.sum()), w[mask]).fit(cov_type="HC1")
        assert_difference(part.comparison, peer.params[0], peer.bse[0], mask.sum() - 1)
        t = peer.params[0] / peer.bse[0]
        assert part.comparison.p_value == close_to(2 * stats.t.sf(abs(t), mask.sum() - 1), 1e-9)
    adjusted = multipletests([s.comparison.p_value for s in found.segments], method="holm")[1]
    assert [s.comparison.adjusted_p_value for s in found.segments] == close_to(adjusted.tolist())
    loss = w * (data["y_true"] - data["y_pred"]) ** 2
    assert [s.share for s in found.segments] == close_to(
        [loss[m].sum() / loss.sum() for m in masks[1:]]
    )
    assert [row.row for row in found.worst_rows] == np.argsort(-loss)[:10].tolist()
    assert found.worst_rows[0].share == close_to(loss.max() / loss.sum())


@pytest.mark.parametrize("weighted", [False, True])
def test_the_mse_interval_solves_halls_equation(client, data, random, weighted):
    w = random.random(N) if weighted else np.ones(N)
    squares = (data["y_true"] - data["y_pred"]) ** 2
    mse = np.average(squares, weights=w)
    z = w * (squares - mse) / w.sum()
    k, error = (z**3).sum() / (z @ z) ** 1.5, np.sqrt(z @ z * N / (N - 1))
    ends = [
        optimize.brentq(lambda t, q=q: t + k * t**2 / 3 + k**2 * t**3 / 27 + k / 6 - q, -99, 99)
        for q in stats.t.ppf([0.975, 0.025], N - 1)
    ]
    found = client.evaluate(**data, sample_weight=w if weighted else None)
    assert found.mse_interval == close_to([mse - error * t for t in ends], 1e-10)


@pytest.mark.parametrize("scale", [1e-140, 1e-30, 1e30, 1e140])
@pytest.mark.parametrize(
    "assumption",
    [
        {},
        {"lags": 3},
        {"cluster": np.arange(N) // 6},
        {"cluster": np.arange(N) % 7, "time": np.arange(N) // 7},
    ],
)
def test_units_change_no_p_value(client, data, scale, assumption):
    options = {"segments": {"s": np.arange(N) % 2}}
    options["sample_weight"] = np.where(np.arange(N) % 2, 1e-250, 1.0)
    plain = client.evaluate(**data, **assumption, segments=options["segments"])
    found = client.evaluate(
        **{name: v * scale for name, v in data.items()}, **assumption, **options
    )
    for scaled, unscaled in zip(found.segments, plain.segments, strict=True):
        assert scaled.comparison.p_value == close_to(unscaled.comparison.p_value, 1e-10)


@pytest.mark.parametrize(
    ("n", "verdict"), [(2, "inconclusive"), (5, "inconclusive"), (6, "better")]
)
def test_equal_differences_take_the_sign_test(client, n, verdict):
    y = np.arange(n) * 0.7
    found = client.evaluate(y_true=y, y_pred=y + 0.1, baseline=y + 0.3).comparison
    assert (found.p_value, found.verdict, found.standard_error) == (2.0 ** (1 - n), verdict, 0)
    assert found.interval == [found.difference] * 2
    doubled = {"y_true": [0] * 2 * n, "y_pred": [1] * 2 * n, "baseline": [2] * 2 * n}
    assert client.evaluate(**doubled, cluster=[*range(n)] * 2).comparison.p_value == found.p_value


@pytest.mark.parametrize("rows", [{"y_true": [0]}, {"y_true": [0, 5], "cluster": [1, 1]}])
def test_one_row_or_cluster_cannot_be_tested(client, rows):
    y = np.array(rows["y_true"])
    found = client.evaluate(
        **rows, y_pred=y, baseline=y + 1, max_mse_increase="900%", require_better=True
    )
    comparison = found.comparison
    assert (comparison.verdict, comparison.p_value, comparison.interval) == (
        "inconclusive",
        None,
        None,
    )
    assert [check.passed for check in found.gate.checks] == [False, False]
    assert "too-few-rows" in codes(found)


@pytest.mark.parametrize(
    ("fields", "code", "pointer"),
    [
        ({"independent": True, "cluster": [1] * N}, "conflicting-fields", "/independent"),
        ({"independent": True, "lags": 2}, "conflicting-fields", "/independent"),
        ({"lags": 2, "time": [1, 2] * (N // 2)}, "conflicting-fields", "/lags"),
        ({"time": [None] + [1] * (N - 1)}, "missing-value", "/time/0"),
        ({"baseline": [None] + [1] * (N - 1)}, "missing-value", "/baseline/0"),
        ({"lags": N}, "conflicting-fields", "/lags"),
        ({"baseline": None, "max_mse_increase": 0}, "conflicting-fields", "/max_mse_increase"),
        ({"no_worse_segments": True}, "conflicting-fields", "/no_worse_segments"),
        ({"cluster": ["a", " "] * (N // 2)}, "missing-value", "/cluster/1"),
        ({"segments": {"a/b": [1]}}, "shape-mismatch", "/segments/a~1b"),
    ],
)
def test_refusals(client, data, fields, code, pointer):
    error = refusal(client.evaluate, **(data | fields))
    assert (error.code, error.errors[0].pointer) == (code, pointer)


def test_rounding_alone_is_no_improvement(client):
    y = np.arange(200.0) % 4
    found = client.evaluate(y_true=y, y_pred=y - 0.1, baseline=y + 0.1, require_better=True)
    assert (found.gate.passed, "negligible-difference" in codes(found)) == (False, True)


def test_the_segments_are_limited(client):
    rows = np.arange(10_001)
    fields = {"y_true": rows, "y_pred": rows, "segments": {"s": rows}, "bins": {"s": "none"}}
    assert "10,000" in str(refusal(client.evaluate, **fields))


def test_a_clean_evaluation_has_no_notes(client, data):
    assert client.evaluate(**data, segments={"s": np.arange(N) % 3}).notes == []


def test_labels_that_differ_in_case_stay_apart_with_a_note(client, data):
    found = client.evaluate(**data, segments={"city": ["Oslo", "oslo"] * (N // 2)})
    assert [segment.value for segment in found.segments] == ["Oslo", "oslo"]
    assert codes(found) == ["labels-differ-in-case"]
    clusters = [f"{name}{k}" for name in "aA" for k in range(N // 2)]
    assert codes(client.evaluate(**data, cluster=clusters)) == ["labels-differ-in-case"]
    versions = [f"{k}.{minor}" for minor in (1, 10) for k in range(N // 2)]
    assert codes(client.evaluate(**data, cluster=versions)) == ["labels-differ-in-zeros"]


def test_a_segment_has_the_figures_of_its_own_rows(client, random):
    n = 2000  # enough for the columns to be crossed
    data = dict(zip(["y_true", "y_pred", "baseline"], random.normal(size=(3, n)), strict=True))
    data["sample_weight"] = random.random(n)
    labels = {"a": random.integers(2, size=n), "b": random.geometric(0.7, n).clip(max=3)}
    for segment in client.evaluate(**data, segments=labels, independent=True).segments:
        own = labels[segment.column] == int(segment.value)
        alone = client.evaluate(
            **{name: values[own] for name, values in data.items()}, independent=True
        )
        found = segment.rmse, segment.mae, segment.mean_error, *segment.mse_interval
        scores = alone.scores.rmse, alone.scores.mae, alone.scores.mean_error
        assert found == close_to((*scores, *alone.mse_interval), 1e-11)


def test_bands_are_listed_in_their_own_order(client, data, random):
    price = random.uniform(0, 400, N)
    found = client.evaluate(**data, segments={"price": price}, bins={"price": [100, 300]})
    squares = pd.Series(data["y_true"] - data["y_pred"]) ** 2
    expected = squares.groupby(np.digitize(price, [100, 300])).mean().tolist()
    assert [segment.mse for segment in found.segments] == close_to(expected)
    assert found.ordered_columns == ["price"]


def test_regressed_rows_are_those_that_lost_most(client, data, random):
    data["baseline"][::7] = np.nan
    w = random.random(N)
    shop = random.choice(["a", "b"], N)
    found = client.evaluate(**data, sample_weight=w, segments={"shop": shop}, missing="drop")
    rows = np.argsort(-w * differences(data))[:10]
    assert [(r.row, r.baseline, r.segments) for r in found.regressed_rows] == [
        (row, data["baseline"][row], {"shop": shop[row]}) for row in rows
    ]
    assert client.evaluate(y_true=[0, 0], y_pred=[1, 2], baseline=[1, 3]).regressed_rows == []


def test_the_timeline_has_each_spans_own_figures(client, data, random):
    data["baseline"][random.integers(N, size=80)] = np.nan
    time = random.uniform(-50, 900, N)
    spans = client.evaluate(**data, time=time, missing="drop").timeline
    assert (40 < len(spans) <= 128, sum(span.n for span in spans)) == (True, N)
    for span in spans:
        own = pd.DataFrame(data)[(span.start <= time) & (time <= span.end)]
        errors = own.y_true - own.y_pred
        assert (span.mse, span.mean_error) == close_to(((errors**2).mean(), errors.mean()), 1e-12)
        baseline_mse = ((own.y_true - own.baseline) ** 2).mean()
        assert span.baseline_mse == (None if np.isnan(baseline_mse) else close_to(baseline_mse))
    days = ["2026-03-02", "2026-03-01"]
    dated = client.evaluate(y_true=[1, 2], y_pred=[2, 2], time=days).timeline
    assert [(span.start, span.mse) for span in dated] == [(days[1], 0), (days[0], 1)]
