import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

from sqerr.core.arrays import blocks
from tests.support import as_json, close_to, codes, refusal

N = 240


@pytest.fixture(autouse=True, params=["one block", "many blocks", "many blocks and groups"])
def block_size(request, monkeypatch):
    if "blocks" in request.param:
        monkeypatch.setattr(blocks, "__defaults__", (100,))
    if "groups" in request.param:
        monkeypatch.setattr("sqerr.core.runs.BLOCK", 0)


@pytest.fixture
def data(random):
    y = random.normal(size=N)
    return {
        "y_true": y,
        "y_pred": y + random.normal(size=N),
        "baseline": y + random.normal(0, 1.2, N),
    }


def differences(data):
    return (data["y_true"] - data["y_pred"]) ** 2 - (data["y_true"] - data["baseline"]) ** 2


def assert_matches(comparison, mean, error, freedom):
    assert (comparison.difference, comparison.standard_error) == close_to((mean, error), 1e-11)
    assert comparison.p_value == close_to(2 * stats.t.sf(abs(mean) / error, freedom), 1e-9)
    assert comparison.interval == close_to(stats.t.interval(0.95, freedom, mean, error), 1e-9)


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
        assert_matches(part.comparison, peer.params[0], peer.bse[0], mask.sum() - 1)
    adjusted = multipletests([s.comparison.p_value for s in found.segments], method="holm")[1]
    assert [s.comparison.adjusted_p_value for s in found.segments] == close_to(adjusted.tolist())
    loss = w * (data["y_true"] - data["y_pred"]) ** 2
    assert [s.share for s in found.segments] == close_to(
        [loss[m].sum() / loss.sum() for m in masks[1:]]
    )
    assert [row.row for row in found.worst_rows] == np.argsort(-loss)[:10].tolist()
    assert found.worst_rows[0].share == close_to(loss.max() / loss.sum())


def test_clusters_get_a_jackknife_that_really_leaves_them_out(client, data, random):
    w, cluster, segment = random.random(N), random.geometric(0.15, N), np.arange(N) % 4
    found = client.evaluate(**data, sample_weight=w, cluster=cluster, segments={"s": segment})
    masks, d = [np.full(N, True)] + [segment == k for k in range(4)], differences(data)
    for mask, part in zip(masks, [found, *found.segments], strict=True):
        rests = [mask & (cluster != g) for g in set(cluster[mask])]
        mean, *without = (np.average(d[rows], weights=w[rows]) for rows in [mask, *rests])
        error = np.sqrt((len(rests) - 1) * np.mean((np.array(without) - mean) ** 2))
        assert_matches(part.comparison, mean, error, len(rests) - 1)


@pytest.mark.parametrize("lags", [0, 1, 7])
def test_lags_get_the_diebold_mariano_variance(client, data, lags):
    options = {"maxlags": lags, "use_correction": True}
    peer = sm.OLS(differences(data), np.ones(N)).fit(cov_type="HAC", cov_kwds=options)
    assert_matches(
        client.evaluate(**data, lags=lags).comparison, peer.params[0], peer.bse[0], N - 1
    )


def test_with_lags_absent_rows_keep_their_place(client, data, random):
    data["y_true"][random.integers(N, size=30)] = np.nan
    w, segment, d = random.integers(0, 4, N), random.integers(0, 3, N), differences(data)
    found = client.evaluate(
        **data, sample_weight=w, lags=5, segments={"s": segment}, missing="drop"
    )
    for part in [found, *found.segments]:
        used = ~np.isnan(d) & (w > 0) & (True if part is found else segment == int(part.value))
        mean, n = np.average(d[used], weights=w[used]), used.sum()
        z = np.where(used, w * (d - mean), 0) / w[used].sum()
        total = z @ z + 2 * sum((1 - k / 6) * (z[k:] @ z[:-k]) for k in range(1, 6))
        assert_matches(part.comparison, mean, np.sqrt(total * n / (n - 1)), n - 1)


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
@pytest.mark.parametrize("assumption", [{}, {"lags": 3}, {"cluster": np.arange(N) // 6}])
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
        **rows, y_pred=y, baseline=y + 1, max_mse_increase=9, require_better=True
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
    ("rule", "passed", "words"),
    [
        ({"max_mse": 2.5}, True, "The MSE is 2.5, within the limit of 2.5."),
        ({"max_mse": 2.4999999}, False, "The MSE is 2.5, above the limit of 2.4999999."),
        ({"max_mse": 0}, False, "above the limit of 0."),
        ({"max_rmse": 1.5}, False, "The RMSE is 1.581, above the limit of 1.5."),
        ({"min_r2": -9}, False, "R² is undefined"),
        ({"require_better": True}, True, "The verdict is better (-75.0% in MSE"),
        ({"max_mse_increase": 0}, True, "within the limit of 0%"),
        ({"max_mse_increase": -0.7}, False, "above the limit of -70%"),
        ({"no_worse_segments": True, "segments": {"s": [1, 2] * 10}}, True, "of 2 tested"),
        ({"no_worse_segments": True, "segments": {"s": range(20)}}, False, "None of the 20"),
    ],
)
def test_each_rule_gives_its_reason(client, rule, passed, words):
    gate = client.evaluate(y_true=[0] * 20, y_pred=[1, 2] * 10, baseline=[2, 4] * 10, **rule).gate
    assert (gate.passed, [check.passed for check in gate.checks]) == (passed, [passed])
    assert words in gate.checks[0].detail


def test_a_worse_segment_fails_a_better_model(client, data):
    data["y_pred"] = (data["y_true"] + data["baseline"]) / 2
    data["y_pred"][:20] = data["y_true"][:20] + 2.2
    segments = pd.DataFrame({"city": ["Lima"] * 20 + [None] * (N - 20)})
    found = client.evaluate(**data, segments=segments, require_better=True, no_worse_segments=True)
    assert [check.passed for check in found.gate.checks] == [True, False]
    assert "city = Lima" in found.gate.checks[1].detail
    assert [segment.value for segment in found.segments] == ["Lima", None]


@pytest.mark.parametrize(
    ("gap", "passed"), [("y_pred", False), ("y_true", True), ("baseline", True)]
)
def test_only_a_missing_prediction_fails_the_gate(client, data, gap, passed):
    data[gap][0], data["y_pred"][9] = np.nan, 99
    found = client.evaluate(**data, missing="drop", max_mse=1e9)
    assert (found.gate.passed, found.dropped, found.worst_rows[0].row) == (passed, 1, 9)


@pytest.mark.parametrize(
    ("fields", "code", "pointer"),
    [
        ({"lags": 1, "cluster": [1] * N}, "conflicting-fields", "/lags"),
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


@pytest.mark.parametrize("heavy", [9, 1e40])
def test_the_jackknife_with_one_dominant_cluster(client, heavy):
    rows = {
        "y_true": np.zeros(4),
        "y_pred": np.array([1, 2, 0.3, 4]),
        "baseline": np.array([2, 1, 3, 1]),
    }
    w, d = np.array([heavy, 0.1, 0.7, 1]), differences(rows)
    moved = [
        np.average(np.delete(d, k), weights=np.delete(w, k)) - np.average(d, weights=w)
        for k in range(4)
    ]
    found = client.evaluate(**rows, sample_weight=w, cluster=range(4))
    assert found.comparison.standard_error == close_to(np.sqrt(0.75 * np.sum(np.square(moved))))


def test_the_segments_are_limited(client):
    rows = np.arange(10_001)
    assert "10,000" in str(refusal(client.evaluate, y_true=rows, y_pred=rows, segments={"s": rows}))


def test_doubtful_assumptions_get_a_note(client, data, random):
    assert codes(client.evaluate(**data)) == ["small-sample"]
    panel = {name: np.repeat(v, 5) + random.normal(0, 0.1, 5 * N) for name, v in data.items()}
    assert "correlated-rows" in codes(client.evaluate(**panel))
    assert "correlated-rows" not in codes(client.evaluate(**panel, lags=10))
    assert "few-clusters" in codes(client.evaluate(**data, cluster=np.arange(N) % 5))
    assert "long-lags" in codes(client.evaluate(**data, lags=9, segments={"s": np.arange(N) // 20}))
    data["baseline"][0] += 30
    assert "skewed-differences" in codes(client.evaluate(**data))
