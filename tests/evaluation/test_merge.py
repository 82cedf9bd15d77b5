import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sqerr import Client, SqerrError
from tests.support import ROOT, as_json, close_to, codes, leaves, refusal

client = Client()
RULES = {
    "max_rmse": 1.05,
    "require_better": True,
    "max_mse_increase": 0.1,
    "no_worse_segments": True,
}
FORMAT_1 = json.loads((ROOT / "tests/fixtures/summary_format_1.json").read_text())


def comparable(result):
    answer = as_json(result)
    answer["segments"] = {f"{s['column']}={s['value']}": s for s in answer["segments"]}
    answer["gate"] = [check["passed"] for check in answer["gate"]["checks"]]
    answer["worst_rows"] = [
        (row["row_id"], row["share"])[k] for row in answer["worst_rows"] for k in (0, 1)
    ]
    del answer["notes"], answer["decomposition"]["calibration"]
    answer.pop("summary", None)
    return leaves(answer)


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e9, 1e13]), st.booleans(), st.booleans())
def test_any_split_in_any_order_and_tree_gives_evaluate(seed, offset, weighted, clustered):
    random, n = np.random.default_rng(seed), 90
    y = random.normal(0, 3, n) + offset
    data = {
        "y_true": y,
        "y_pred": y + random.normal(size=n),
        "baseline": y + random.laplace(size=n),
    }
    data["row_id"], labels = (
        np.arange(n),
        {"a": random.integers(3, size=n), "b": random.geometric(0.4, n)},
    )
    data |= (
        {"sample_weight": random.lognormal(size=n) * (random.random(n) < 0.9)} if weighted else {}
    )
    data |= {"cluster": random.geometric(0.1, n)} if clustered else {}
    data[random.choice(["y_true", "y_pred"])][:3] = np.nan

    # The first shard has only dropped rows, and the second has one row.
    shards = [
        np.arange(3),
        [3],
        *np.split(random.permutation(np.arange(4, n)), np.sort(random.integers(86, size=4))),
    ]
    parts = [
        client.summarize(
            **{name: values[rows] for name, values in data.items()},
            segments={name: values[rows] for name, values in labels.items()},
            missing="drop",
        ).summary
        for rows in shards
    ]
    while len(parts) > 2:
        random.shuffle(parts)
        if any(part["n"] for part in parts[:2]):
            parts[:2] = [json.loads(json.dumps(client.merge(summaries=parts[:2]).summary))]
    merged = client.merge(summaries=parts, **RULES)
    whole = client.evaluate(**data, segments=labels, missing="drop", **RULES)
    assert comparable(merged) == close_to(comparable(whole), 1e-12)
    assert merged.decomposition.calibration is None
    assert "needs-all-rows" in codes(merged)


def test_the_size_does_not_grow_with_the_rows(random):
    def size(n):
        y, p = random.normal(size=(2, n))
        return len(leaves(client.summarize(y_true=y, y_pred=p, segments={"s": y > 0}).summary))

    assert size(100) == size(100_000)


@pytest.mark.parametrize("kind", ["plain", "weighted", "clustered"])
def test_format_1_still_opens(kind):
    """The fixture holds summaries as the first release stored them, and the rows they came from."""
    rows, found = FORMAT_1["rows"], client.merge(summaries=FORMAT_1[kind], **RULES)
    fields = {
        "plain": [],
        "weighted": ["sample_weight"],
        "clustered": ["sample_weight", "cluster"],
    }[kind]
    given = {
        name: rows[name] for name in ["y_true", "y_pred", "baseline", "segments", "row_id", *fields]
    }
    assert comparable(found) == close_to(comparable(client.evaluate(**given, **RULES)), 1e-12)
    assert found.worst_rows[0].source in ("first", "second")
    if kind == "plain":
        squares = (np.array([rows["y_pred"], rows["baseline"]]) - rows["y_true"]) ** 2
        assert found.comparison.p_value == close_to(stats.ttest_rel(*squares).pvalue, 1e-12)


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
        ("/format", 2, "/format"),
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
        ("/fields", [], "/whole"),
    ],
)
def test_impossible_contents_are_refused_by_name(path, value, place):
    first, second = FORMAT_1["clustered"]
    error = refusal(client.merge, summaries=[first, changed(second, path, value)])
    assert (error.code, error.errors[0].pointer) == ("invalid-summary", f"/summaries/1{place}")


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["weighted", "clustered"]))
def test_no_damage_to_a_summary_is_a_crash(data, kind):
    first, second = FORMAT_1[kind]
    path = data.draw(st.sampled_from(sorted(leaves(second))))
    path = path.rsplit("/", data.draw(st.integers(0, path.count("/") - 1)))[0]
    value = data.draw(st.sampled_from([None, 0, -1, 1, 5000, 2**53, 1e308, 1e-320, "a", [], {}]))
    try:
        outcome = client.merge(summaries=[first, changed(second, path, value)], **RULES).n
    except SqerrError as error:
        outcome = error.code
    assert outcome in (12, "invalid-summary", "overflow")


def test_unlike_fields_and_lags_are_refused(http):
    error = refusal(client.merge, summaries=[FORMAT_1["plain"][0], FORMAT_1["weighted"][1]])
    assert "'sample_weight'" in str(error)
    for operation in ("merge", "summarize"):
        assert "needs all rows" in http.post(f"/v1/{operation}", json={"lags": 2}).json["detail"]
