import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sqerr import GateFailedError
from tests.evaluation.oracles import N, differences
from tests.support import close_to, codes


@pytest.mark.parametrize(
    ("rule", "passed", "words"),
    [
        ({"max_mse": 2.5}, True, "The MSE is 2.5, within the limit of 2.5."),
        ({"max_mse": 2.4999999}, False, "The MSE is 2.5, above the limit of 2.4999999."),
        ({"max_mse": 0}, False, "above the limit of 0."),
        ({"max_rmse": 1.5}, False, "The RMSE is 1.581, above the limit of 1.5."),
        ({"min_rows": 20}, True, "Rows scored: 20, which meets the minimum of 20."),
        ({"min_rows": 21}, False, "below the minimum of 21."),
        ({"min_r2": -9}, False, "R² is undefined"),
        ({"require_better": True}, True, "The verdict is better (-75.0% in MSE"),
        ({"max_mse_increase": 0}, True, "within the limit of 0%"),
        ({"max_mse_increase": "-70%"}, True, "changes by -75%, within the limit of -70%"),
        ({"max_mse_increase": -0.8}, False, "above the limit of -80%"),
        ({"no_worse_segments": True, "segments": {"s": [1, 2] * 10}}, True, "of 2 tested"),
        ({"no_worse_segments": True, "segments": {"s": range(20)}}, False, "None of the 20"),
    ],
)
def test_each_rule_gives_its_reason(client, rule, passed, words):
    gate = client.evaluate(y_true=[0] * 20, y_pred=[1, 2] * 10, baseline=[2, 4] * 10, **rule).gate
    assert (gate.passed, [check.passed for check in gate.checks]) == (passed, [passed])
    assert bool(gate) == all(gate.checks) == passed
    assert words in gate.checks[0].detail


def failed(result):
    return [check.rule for check in result.gate.checks if not check.passed]


def test_raise_for_gate_gives_the_reasons(client):
    rows = {"y_true": [0, 0], "y_pred": [1, 1]}
    client.evaluate(**rows, max_mse=1).raise_for_gate()
    with pytest.raises(
        GateFailedError, match=r"^max_rmse: The RMSE is 1, above the limit of 0\.5\.$"
    ):
        client.evaluate(**rows, max_mse=1, max_rmse=0.5).raise_for_gate()
    with pytest.raises(GateFailedError, match="No rule"):
        client.evaluate(**rows).raise_for_gate()


@pytest.mark.parametrize(
    ("gaps", "is_complete"),
    [
        (["y_pred"], False),
        (["sample_weight"], False),
        (["cluster"], False),
        (["time"], False),
        (["y_true"], True),
        (["y_true", "y_pred"], True),
    ],
)
def test_a_dropped_row_with_a_target_fails_the_gate(client, data, gaps, is_complete):
    data |= {"sample_weight": np.ones(N), "cluster": np.arange(N) % 30.0, "time": np.arange(N) / 2}
    data["y_pred"][9] = 99
    for name in gaps:
        data[name][0] = np.nan
    found = client.evaluate(**data, missing="drop", max_mse=1e9)
    assert failed(found) == ([] if is_complete else ["complete_predictions"])
    assert (found.dropped, found.worst_rows[0].row) == (1, 9)


def test_rows_without_a_baseline_are_scored_but_not_compared(client, data):
    data["baseline"][:40] = np.nan
    data["y_pred"][0] += 500
    found = client.evaluate(**data, missing="drop", max_rmse=2, min_rows=N, independent=True)
    squares = (data["y_true"] - data["y_pred"]) ** 2
    assert (found.n, found.dropped, found.comparison.n) == (N, 0, N - 40)
    assert (found.scores.mse, found.comparison.mse) == close_to(
        (squares.mean(), squares[40:].mean())
    )
    peer = stats.ttest_1samp(differences(data)[40:], 0)
    assert found.comparison.p_value == close_to(peer.pvalue, 1e-11)
    assert (failed(found), codes(found)) == (["max_rmse", "min_rows"], ["partial-baseline"])


@pytest.mark.parametrize("assumption", [{}, {"cluster": [1, 2, 3], "time": [1, 2, 3]}])
def test_a_baseline_without_any_prediction_passes_nothing(client, assumption):
    rows = {"y_true": [1, 2, 3], "y_pred": [1, 2, 4], "baseline": [None] * 3, "missing": "drop"}
    rules = {"require_better": True, "max_mse_increase": "900%", "no_worse_segments": True}
    found = client.evaluate(**rows, **assumption, **rules, segments={"s": [1, 1, 2]})
    assert (found.comparison, failed(found)) == (None, list(rules))


def test_a_worse_segment_fails_a_better_model(client, data):
    data["y_pred"] = (data["y_true"] + data["baseline"]) / 2
    data["y_pred"][::12] = data["y_true"][::12] + 2.2
    segments = pd.DataFrame({"city": (["Lima"] + [None] * 11) * 20})
    rules = {"require_better": True, "no_worse_segments": True, "independent": True}
    found = client.evaluate(**data, segments=segments, **rules)
    assert failed(found) == ["no_worse_segments"]
    assert "city = Lima" in found.gate.checks[1].detail
    assert [segment.value for segment in found.segments] == ["Lima", None]


def test_a_worse_segment_is_seen_in_rows_sorted_by_segment(client, random):
    candidate, baseline = random.normal(size=(2, 40_000))
    candidate[:300] *= 1.6
    rows = {"y_true": np.zeros(40_000), "y_pred": candidate, "baseline": baseline}
    found = client.evaluate(**rows, segments={"s": np.arange(40_000) < 300}, no_worse_segments=True)
    assert found.segments[0].comparison.verdict == "worse"


@pytest.mark.parametrize("hidden_by", ["one huge error", "one cluster", "gaps", "no baseline"])
def test_a_plainly_worse_segment_fails_without_a_test(client, data, hidden_by):
    north = np.arange(N) % 6 == 0
    data["y_pred"][0] += 300
    if hidden_by == "one cluster":
        data["cluster"] = np.where(north, 0, np.arange(N))
    elif hidden_by != "one huge error":
        data["baseline"][north if hidden_by == "no baseline" else 0] = np.nan
    segments = {"region": np.where(north, "north", "south")}
    found = client.evaluate(**data, segments=segments, no_worse_segments=True, missing="drop")
    [check] = found.gate.checks
    assert (check.passed, "north" in check.detail, "south" in check.detail) == (False, True, False)
    assert ("could not be tested: 1" in check.detail) == (
        hidden_by in ("one cluster", "no baseline")
    )


@pytest.mark.parametrize(("times", "passed"), [(1.99, True), (2.01, False)])
def test_a_segment_in_one_cluster_may_not_have_twice_the_loss(client, random, times, passed):
    shop = np.arange(8000) % 20
    new, old = random.normal(size=(2, 8000))
    new[shop == 0] *= np.sqrt(times * np.sum(old[shop == 0] ** 2) / np.sum(new[shop == 0] ** 2))
    segments = {"s": np.where(shop == 0, "alone", "others")}
    found = client.evaluate(
        y_true=0 * new,
        y_pred=new,
        baseline=old,
        cluster=shop,
        segments=segments,
        no_worse_segments=True,
    )
    assert stats.ttest_rel(new[shop == 0] ** 2, old[shop == 0] ** 2).pvalue < 1e-4
    assert (found.segments[0].comparison.p_value, found.gate.passed) == (None, passed)


@pytest.mark.parametrize(("times", "passed"), [(1.24, True), (1.26, False)])
def test_all_rows_may_not_lose_by_a_quarter_whatever_the_clusters(client, random, times, passed):
    shop = np.arange(9000) % 3
    new, old = random.normal(size=(2, 9000))
    new *= np.array([0.8, 1, 1.2])[shop]
    new *= np.sqrt(times * (old @ old) / (new @ new))
    found = client.evaluate(
        y_true=0 * new,
        y_pred=new,
        baseline=old,
        cluster=shop,
        segments={"s": np.arange(9000) % 2},
        no_worse_segments=True,
    )
    assert (found.comparison.verdict, found.gate.passed) == ("inconclusive", passed)


@pytest.mark.parametrize("labels", [np.arange(N) // 3, np.minimum(np.arange(N), N - 3)])
def test_small_segments_do_not_hide_that_all_rows_are_worse(client, data, random, labels):
    data["y_pred"] = data["y_true"] + random.normal(0, 1.9, N)
    found = client.evaluate(
        **data, segments={"s": labels}, bins={"s": "none"}, no_worse_segments=True
    )
    assert stats.ttest_1samp(differences(data), 0, alternative="greater").pvalue < 1e-5
    assert (found.gate.passed, "All rows together" in found.gate.checks[0].detail) == (False, True)


def test_a_difference_of_rounding_is_not_blamed_on_its_p_value(client, data):
    rows = {"y_true": np.zeros(N), "y_pred": data["y_pred"]}
    found = client.evaluate(**rows, baseline=data["y_pred"] * (1 + 1e-15), require_better=True)
    assert (found.gate.passed, "rounding" in found.gate.checks[0].detail) == (False, True)


def test_a_pass_on_the_compared_rows_shows_the_error_on_all(client):
    rows = {"y_true": [0] * 25, "y_pred": [1] * 24 + [6], "baseline": [2] * 24 + [None]}
    gate = client.evaluate(**rows, missing="drop", require_better=True, max_mse_increase=0).gate
    words = f"The RMSE is 1 on those, and {np.sqrt((24 + 6**2) / 25):.4g} on all rows."
    assert [check.detail.endswith(words) for check in gate.checks] == [True, True]


def test_large_errors_where_the_baseline_is_missing_fail_what_compares(client):
    rows = {"y_true": [0] * 25, "y_pred": [1] * 24 + [26], "baseline": [2] * 24 + [None]}
    gate = client.evaluate(**rows, missing="drop", require_better=True, max_mse_increase=0).gate
    assert [(c.passed, "no test sees them" in c.detail) for c in gate.checks] == [(False, True)] * 2
    models = {"a": rows.pop("y_pred"), "b": [9] * 25}
    assert not client.compare(**rows, models=models, missing="drop", require_better=True)


def test_a_result_is_false_just_where_its_gate_failed(client):
    rows = {"y_true": [3, 5, 8], "y_pred": [2, 5, 11]}
    results = [client.evaluate(**rows, **rule) for rule in ({}, {"max_rmse": 9}, {"max_rmse": 1})]
    assert list(map(bool, results)) == [True, True, False]


def test_min_rows_counts_the_rows_of_several_outputs(client, random):
    y_true = random.normal(size=(50, 2))
    y_true[:10, 0] = y_true[5:15, 1] = np.nan
    rows = {"y_true": y_true, "y_pred": np.ones((50, 2))}
    halves = [{name: each[at::2] for name, each in rows.items()} for at in (0, 1)]
    parts = [client.summarize(**each, missing="drop") for each in halves]
    for least, passed in (45, True), (46, False):
        assert client.evaluate(**rows, missing="drop", min_rows=least).gate.passed == passed
        assert client.merge(summaries=parts, min_rows=least).gate.passed == passed


def test_only_allow_unused_targets_excuses_a_cut_file(client, random):
    truth = pd.DataFrame({"id": range(100), "y_true": random.normal(size=100)})
    cut = pd.DataFrame({"id": range(50), "y_pred": 0.0})
    join = {"join": {"truth": truth}, "on": "id"}
    strict, allowed = (client.summarize(cut, **join, allow_unused_targets=x) for x in (False, True))
    assert failed(client.evaluate(cut, **join, min_rows=0)) == ["complete_predictions"]
    assert failed(client.merge(summaries=[strict], min_rows=50)) == ["complete_predictions"]
    assert client.evaluate(cut, **join, min_rows=50, allow_unused_targets=True)
    assert client.merge(summaries=[strict], min_rows=50, allow_unused_targets=True)
    assert client.merge(summaries=[allowed], min_rows=50)
