import copy
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sqerr import Client, SqerrError
from tests.evaluation.oracles import N, comparable, comparable_to, mixed_rows, persistent_rows
from tests.support import ROOT, as_json, close_to, codes, leaves, refusal

client = Client()
RULES = {
    "max_rmse": 1.05,
    "require_better": True,
    "max_mse_increase": 0.1,
    "no_worse_segments": True,
}
FORMAT_1 = json.loads((ROOT / "tests/fixtures/summary_format_1.json").read_text())
FORMAT_2 = json.loads((ROOT / "tests/fixtures/summary_format_2.json").read_text())
RELEASED = json.loads((ROOT / "tests/fixtures/summaries_of_0_2_0.json").read_text())
FORMAT_3 = json.loads((ROOT / "tests/fixtures/summaries_of_0_3_0.json").read_text())
DECLARED = [[], ["cluster"], ["time"], ["cluster", "time"]]


def in_segments(rows):
    return {"segments": {name: rows.pop(name) for name in ("a", "b")}} | rows


@settings(max_examples=20)
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([0, 1e9, 1e13]),
    st.booleans(),
    st.sampled_from(DECLARED),
)
def test_any_split_in_any_order_and_tree_gives_evaluate(seed, offset, weighted, declared):
    random = np.random.default_rng(seed)
    data = mixed_rows(random, 90, offset)
    data["y_pred"][:3] = np.nan
    left_out = {"cluster", "time"} - {*declared} | (set() if weighted else {"sample_weight"})
    data = {name: values for name, values in data.items() if name not in left_out}
    options = {"missing": "drop", "independent": not declared}

    # The first shard has only dropped rows, and the second has one row.
    cuts = np.sort(random.integers(86, size=4))
    shards = [np.arange(3), [3], *np.split(random.permutation(np.arange(4, 90)), cuts)]
    parts = [
        client.summarize(**in_segments({k: v[rows] for k, v in data.items()}), **options).summary
        for rows in shards
    ]
    while len(parts) > 2:
        random.shuffle(parts)
        if any(part["n"] for part in parts[:2]):
            parts[:2] = [json.loads(json.dumps(client.merge(summaries=parts[:2]).summary))]
    merged = client.merge(summaries=parts, **RULES)
    whole = client.evaluate(**in_segments(data), **options, **RULES)
    assert comparable(merged) == comparable_to(whole)
    assert merged.decomposition.calibration is None
    assert "needs-all-rows" in codes(merged)


def summaries_of(data, shards, **options):
    return [
        client.summarize(**{name: values[rows] for name, values in data.items()}, **options).summary
        for rows in shards
    ]


def test_many_times_coarsen_alike_in_any_split(random):
    n = 12_000
    data = persistent_rows(random, n) | {"time": np.sort(random.lognormal(0, 1, n))}
    parts = summaries_of(data, np.split(random.permutation(n), [30, 5000]), lags=1500)
    assert len(parts[2]["whole"]["accumulators"]["by_time"]["place"]) <= 4096
    merged = client.merge(summaries=parts).comparison
    assert merged.p_value == close_to(client.evaluate(**data, lags=1500).comparison.p_value, 1e-10)


@pytest.mark.parametrize(("options", "tolerance"), [({}, 0.15), ({"lags": 20}, 1e-10)])
def test_shards_in_order_keep_the_dependence_in_their_order(random, options, tolerance):
    data = persistent_rows(random, 1000)
    merged = client.merge(
        summaries=summaries_of(data, np.split(np.arange(1000), [7, 400]), **options)
    )
    whole = client.evaluate(**data, **options).comparison
    assert merged.method == "diebold_mariano"
    assert merged.comparison.standard_error == close_to(whole.standard_error, tolerance)


def test_a_shard_for_each_subject_shows_that_its_rows_are_alike(random):
    errors = np.repeat(random.normal(size=(2, 20)), 15, axis=1) + random.normal(size=(2, 300))
    data = {"y_true": np.zeros(300), "y_pred": errors[0], "baseline": errors[1]}
    found = client.merge(summaries=summaries_of(data, np.split(np.arange(300), 20)))
    assert found.method == "diebold_mariano"


def test_the_size_does_not_grow_with_the_rows(random):
    def size(n):
        y, p = random.normal(size=(2, n))
        segments = {"s": np.arange(n) % 2}
        return len(
            leaves(client.summarize(y_true=y, y_pred=p, segments=segments, row_id=range(n)).summary)
        )

    assert size(2**14) == size(2**16)


def test_ids_that_repeat_across_shards_are_clusters(random):
    new, old = random.normal(size=(2, 150))
    ids = random.permutation(np.tile(np.arange(150), 4))
    data = {
        "y_true": ids * 1.0,
        "y_pred": ids + new[ids],
        "baseline": ids + old[ids],
        "row_id": ids,
    }
    parts = summaries_of(data, np.split(np.arange(600), 3))
    found = client.merge(summaries=parts)
    assert (found.method, found.dependent_on) == ("cluster_jackknife", ["row_id"])
    assert found.comparison.standard_error == close_to(stats.sem(new**2 - old**2), 0.15)
    assert client.merge(summaries=parts, independent=True).method == "paired_t"


@pytest.mark.parametrize("ids", [{}, {"row_id": np.arange(N), "independent": True}])
def test_the_same_rows_with_another_models_predictions_are_refused(data, ids):
    parts = [
        client.summarize(y_true=data["y_true"], y_pred=data[model], **ids).summary
        for model in ("y_pred", "baseline")
    ]
    error = refusal(client.merge, summaries=parts)
    assert (error.code, "but for their predictions" in str(error)) == ("repeated-rows", True)


def test_two_days_on_which_nothing_sold_merge(random):
    rows = {"y_true": np.zeros(80), "y_pred": random.random(80)}
    parts = [client.summarize(**rows, source=day).summary for day in ("monday", "tuesday")]
    assert client.merge(summaries=parts).n == 160
    assert refusal(client.merge, summaries=parts[:1] * 2).code == "repeated-rows"


def test_the_same_rows_twice_are_refused_by_name(data):
    halves = np.split(np.arange(N), 2)
    [monday] = summaries_of(data, halves[:1], source="monday")
    [tuesday] = summaries_of(data, halves[1:], source="tuesday")
    [shuffled_copy] = summaries_of(data, [halves[0][::-1]], source="copy")
    both = client.merge(summaries=[monday, tuesday]).summary
    for earlier in (monday, both):
        error = refusal(client.merge, summaries=[earlier, shuffled_copy])
        assert (error.code, error.errors[0].pointer) == ("repeated-rows", "/summaries/1")
        assert "'copy' are the same as those of 'monday'" in str(error)
    at_once = client.summarize(**data).summary
    assert refusal(client.merge, summaries=[both, at_once]).code == "repeated-rows"
    error = refusal(client.merge, summaries=[monday, at_once, tuesday])
    assert (error.code, error.errors[0].pointer) == ("repeated-rows", "/summaries/1")


def test_summaries_with_the_models_swapped_are_refused(data):
    first, second = np.split(np.arange(N), 2)
    parts = summaries_of(data, [first], names={"y_pred": "new", "baseline": "old"})
    parts += summaries_of(data, [second], names={"y_pred": "old", "baseline": "new"})
    assert "the other way round" in str(refusal(client.merge, summaries=parts))


def test_tiny_shards_that_are_equal_by_chance_merge():
    def twice(**fields):
        return [client.summarize(y_true=[3, 4], y_pred=[3, 5], **fields).summary] * 2

    assert client.merge(summaries=twice()).n == 4
    assert client.merge(summaries=twice(source="a")[:1] + twice(source="b")[:1]).n == 4
    for fields in ({"source": "a"}, {"row_id": ["x", "y"]}):
        assert refusal(client.merge, summaries=twice(**fields)).code == "repeated-rows"


def test_names_and_bands_go_through_summaries():
    def part(price, source, edges=(10, 100)):
        rows = {"y_true": [1, 2], "y_pred": [2, 2], "segments": {"price": price}}
        names = {"y_pred": "ridge"}
        return client.summarize(**rows, bins={"price": edges}, names=names, source=source).summary

    found = client.merge(summaries=[part([500, 500], "a"), part([50, 5], "b")])
    assert found.names == {"data": "a, b", "y_pred": "ridge"}
    assert [(segment.n, segment.mse) for segment in found.segments] == [(1, 0), (1, 1), (2, 0.5)]
    as_labels = client.summarize(y_true=[1], y_pred=[3], segments={"s": [1]}, bins={"s": "none"})
    plain = client.summarize(y_true=[1], y_pred=[2], segments={"s": [1]})
    assert client.merge(summaries=[as_labels.summary, plain.summary]).segments[0].mse == 2.5
    unlike = [part([5, 5], "a"), part([5, 5], "b", edges=[10])]
    assert "unlike bins" in str(refusal(client.merge, summaries=unlike))


def format_1_rows(kind, rows=slice(None)):
    extra = {"plain": [], "weighted": ["sample_weight"], "clustered": ["sample_weight", "cluster"]}
    names = ["y_true", "y_pred", "baseline", "row_id", *extra[kind]]
    segments = {"city": FORMAT_1["rows"]["segments"]["city"][rows]}
    return {name: FORMAT_1["rows"][name][rows] for name in names} | {"segments": segments}


@pytest.mark.parametrize("kind", ["plain", "weighted", "clustered"])
def test_format_1_still_opens_and_merges_with_newer_ones(kind):
    """The fixture holds summaries as the first release stored them, and the rows they came from."""
    rows = format_1_rows(kind)
    new = client.summarize(**format_1_rows(kind, slice(5, None)), source="second").summary
    stored_again = client.merge(summaries=FORMAT_1[kind]).summary
    expected = {
        path: value
        for path, value in comparable_to(client.evaluate(**rows, **RULES)).items()
        if not re.match(
            "/regressed_rows|/segments/.*/(mae|mse_interval)|/worst_rows/./(bas|seg)"
            # It lacks some sums of the two losses, so what rests on those is an estimate.
            "|/segments/.*/(relative_interval|(adjusted_)?p_value)|/comparison/relative_interval",
            path,
        )
    }
    for summaries in (FORMAT_1[kind], [FORMAT_1[kind][0], new], [stored_again]):
        found = client.merge(summaries=summaries, **RULES)
        assert {path: comparable(found)[path] for path in expected} == expected
        assert (found.segments[0].mae, "older-summary" in codes(found)) == (None, True)
    if kind == "plain":
        squares = (np.array([rows["y_pred"], rows["baseline"]]) - rows["y_true"]) ** 2
        assert found.comparison.p_value == close_to(stats.ttest_rel(*squares).pvalue, 1e-12)
    for twice in (FORMAT_1[kind][1], new):
        assert refusal(client.merge, summaries=[stored_again, twice]).code == "repeated-rows"


def test_format_1_is_recognised_beside_rows_that_it_would_have_dropped():
    rows = format_1_rows("plain", slice(5, None))
    extra = {"y_true": 1, "y_pred": 99, "baseline": None, "row_id": "new"}
    rows |= {name: [*rows[name], value] for name, value in extra.items()}
    rows["segments"]["city"] += ["Quito"]
    new = client.summarize(**rows, missing="drop", source="second").summary
    assert refusal(client.merge, summaries=[*FORMAT_1["plain"], new]).code == "repeated-rows"


def test_two_spellings_in_format_1_become_one_label():
    first = FORMAT_1["clustered"][0]
    respelled = changed(first, "/clusters/labels", ["1", "1.0", "True", "true"])
    respelled = changed(respelled, "/segments/city/labels", ["2", "2.0", None])
    rows = format_1_rows("clustered", slice(5))
    rows |= {"cluster": [1, 1, True, True, 1], "segments": {"city": [2, 2, None, 2, 2]}}
    found = client.merge(summaries=[respelled])
    expected = client.evaluate(**rows)
    assert [(segment.value, segment.n) for segment in found.segments] == [("2", 4), (None, 1)]
    for ours, theirs in [(found, expected), (found.segments[0], expected.segments[0])]:
        assert ours.comparison.standard_error == close_to(theirs.comparison.standard_error, 1e-12)


@pytest.mark.parametrize(
    ("path", "value", "rule"),
    [("/dropped", 1, "complete_predictions"), ("/neighbour_correlation", 0.99, "max_mse_increase")],
)
def test_a_rule_that_format_1_cannot_show_fails(path, value, rule):
    assert client.merge(summaries=FORMAT_1["plain"], max_mse_increase="9000%").gate
    summaries = [changed(each, path, value) for each in FORMAT_1["plain"]]
    checks = client.merge(summaries=summaries, max_mse_increase="9000%").gate.checks
    assert [(c.rule, "older summary" in c.detail) for c in checks if not c.passed] == [(rule, True)]


def test_ids_that_repeat_in_format_1_fail_the_rules_that_need_a_test():
    first = FORMAT_1["plain"][0]
    repeated = changed(first, "/worst_rows/1/row_id", first["worst_rows"][0]["row_id"])
    [check] = client.merge(summaries=[repeated], max_mse_increase="900%").gate.checks
    assert (check.passed, "share a row_id" in check.detail) == (False, True)
    declared = client.merge(summaries=[repeated], max_mse_increase="900%", independent=True)
    assert "row_id" not in declared.gate.checks[0].detail


@pytest.mark.parametrize("kind", ["plain", "panel"])
def test_format_2_still_opens(kind):
    stored = FORMAT_2[kind]
    found = client.merge(summaries=stored["summaries"], **RULES)
    # A panel's ratio needs the variance of the baseline's loss, which is estimated.
    # Nor did that format keep the times of listed rows.
    estimated = r"p_value|relative_interval|advice|_rows/\d+/time" if kind == "panel" else "^$"
    expected = comparable_to(client.evaluate(**stored["request"], **RULES))
    expected = {path: value for path, value in expected.items() if not re.search(estimated, path)}
    assert {path: comparable(found)[path] for path in expected} == expected
    # Today's fingerprint of the same rows is the stored one.
    again = client.summarize(**stored["request"]).summary
    assert refusal(client.merge, summaries=[found.summary, again]).code == "repeated-rows"


def retested(found):
    """The figures that today's tests give otherwise: over time, skewed, or by finer buckets."""
    if found.method in ("diebold_mariano", "panel"):
        return "interval|standard_error|p_value|verdict"
    return "mse_interval/1|/comparison/interval|/segments/.*/mse_interval"


@pytest.mark.parametrize("kind", RELEASED)
def test_each_kind_of_summary_gives_the_figures_that_its_release_gave(kind):
    found = client.merge(summaries=RELEASED[kind]["summaries"], worst_rows=2)
    again = client.merge(summaries=[json.loads(json.dumps(found.summary))], worst_rows=2)
    # Tests now rest on the ratio, and messages may be reworded.
    changed_since = "p_value|verdict|method_reason|/notes"
    changed_since += "|" + retested(found) + "|interval|method" * (kind in ("series", "copies"))
    expected = {
        path: close_to(value, 1e-9) if isinstance(value, float) else value
        for path, value in leaves(RELEASED[kind]["answer"]).items()
        if not re.search(changed_since, path)
    }
    for each in (found, again):
        assert {path: leaves(as_json(each))[path] for path in expected} == expected


@pytest.mark.parametrize("kind", [k for k in RELEASED if k not in ("bands", "copies")])
def test_the_ratio_from_format_2_is_that_of_its_rows(kind):
    merged = client.merge(summaries=RELEASED[kind]["summaries"])
    whole = client.evaluate(**RELEASED[kind]["request"])
    found, expected = merged.comparison, whole.comparison
    assert merged.mse_interval + found.interval == close_to(
        whole.mse_interval + expected.interval, 1e-9
    )
    tolerance = 0.2 if kind in ("independent", "panel") else 1e-9
    assert np.add(found.relative_interval, 1) == close_to(
        np.add(expected.relative_interval, 1), tolerance
    )
    assert found.verdict == expected.verdict


@pytest.mark.parametrize("kind", [kind for kind in RELEASED if kind != "copies"])
def test_format_2_merges_with_todays(kind):
    request = RELEASED[kind]["request"]
    later = {name: each[40:] if isinstance(each, list) else each for name, each in request.items()}
    if "segments" in request:
        later["segments"] = {name: each[40:] for name, each in request["segments"].items()}
    found = client.merge(
        summaries=[RELEASED[kind]["summaries"][0], client.summarize(**later).summary]
    )
    expected = client.evaluate(**request)
    assert (found.n, found.method) == (expected.n, expected.method)
    assert found.mse_interval == close_to(expected.mse_interval, 1e-9)
    assert [s.mse for s in found.segments] == close_to([s.mse for s in expected.segments])


@pytest.mark.parametrize("kind", FORMAT_3)
def test_format_3_gives_the_figures_that_its_release_gave(kind):
    merged = client.merge(summaries=FORMAT_3[kind]["summaries"], worst_rows=2)
    found = leaves(as_json(merged))
    expected = {
        path: close_to(value, 1e-9) if isinstance(value, float) else value
        for path, value in leaves(FORMAT_3[kind]["answer"]).items()
        if not re.search(f"method_reason|advice|/notes|{retested(merged)}", path)
    }
    # This one has gained a floor.
    if expected.pop("/detectable_change", None) is not None:
        assert merged.detectable_change >= FORMAT_3[kind]["answer"]["detectable_change"] - 1e-9
    assert {path: found[path] for path in expected} == expected


def test_labels_of_format_2_get_todays_spelling():
    stored = json.dumps(RELEASED["clusters"]["summaries"])
    stored = json.loads(stored.replace('"Oslo"', '"1e-05"').replace('"Lima"', '"0.00001"'))
    found = client.merge(summaries=stored)
    assert [(segment.value, segment.n) for segment in found.segments] == [("0.00001", 96)]
    assert found.segments[0].comparison.p_value == close_to(found.comparison.p_value, 1e-9)
    assert {row.segments["city"] for row in found.worst_rows} == {"0.00001"}


def changed(summary, path, value):
    copied = inner = copy.deepcopy(summary)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/")[1:])
    for step in steps:
        inner = inner[step]
    inner[last] = value
    return copied


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        ("/format", 99, "/format"),
        ("/n", -1, "/n"),
        ("/n", 99, "/n"),
        ("/unpredicted", 1, "/unpredicted"),
        ("/whole/squared/count/0", -4, "/whole/squared/count/0"),
        ("/whole/squared/mean/0", -0.5, "/whole/squared/mean"),
        ("/whole/target/second/0", -1, "/whole/target/second/0"),
        ("/whole/target/mean", [], "/whole/target/mean"),
        ("/segments/city/labels", ["a", "a"], "/segments/city/labels"),
        ("/clusters/figures/difference/mean/0", 0.0, "/clusters/figures/difference"),
        ("/cells/city/cluster/0", 99, "/cells/city"),
        ("/fields", [], "/clusters"),
    ],
)
def test_impossible_contents_are_refused_by_name(path, value, place):
    first, second = FORMAT_1["clustered"]
    error = refusal(client.merge, summaries=[first, changed(second, path, value)])
    assert (error.code, error.errors[0].pointer) == ("invalid-summary", f"/summaries/1{place}")


@settings(max_examples=100)
@given(
    data=st.data(),
    kind=st.sampled_from(["weighted", "clustered", "plain", "panel"]),
    is_renewed=st.booleans(),
)
def test_no_damage_to_a_summary_is_a_crash(data, kind, is_renewed):
    first, second = FORMAT_2[kind]["summaries"] if kind in FORMAT_2 else FORMAT_1[kind]
    if is_renewed:
        second = client.merge(summaries=[second]).summary
    path = data.draw(st.sampled_from(sorted(leaves(second))))
    path = path.rsplit("/", data.draw(st.integers(0, path.count("/") - 1)))[0]
    value = data.draw(st.sampled_from([None, 0, -1, 1, 5000, 2**53, 1e308, 1e-320, "a", [], {}]))
    try:
        outcome = client.merge(summaries=[first, changed(second, path, value)], **RULES).n
    except SqerrError as error:
        outcome = error.code
    assert outcome in (12, "invalid-summary", "overflow", "conflicting-fields")


def test_unlike_fields_are_refused():
    error = refusal(client.merge, summaries=[FORMAT_1["plain"][0], FORMAT_1["weighted"][1]])
    assert "'sample_weight'" in str(error)
    assert "with lags" in str(refusal(client.merge, summaries=FORMAT_1["plain"], lags=2))
