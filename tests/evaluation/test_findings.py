"""Slices in which a model fails."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sqerr import Client
from sqerr.errors import SqerrError
from sqerr.numerics.slices import Errors, _log_ratio
from sqerr.numerics.splits import roundest

N = 3_000


def table(random, is_bad, size=2.5, **columns):
    """A model that beats `old`, but for the bad rows."""
    n = len(is_bad)
    y_true = random.normal(size=n)
    y_pred = y_true + random.normal(size=n) * np.where(is_bad, size, 0.8)
    old = y_true + random.normal(size=n)
    return pd.DataFrame({"y_true": y_true, "y_pred": y_pred, "old": old, **columns})


@pytest.fixture
def houses(random):
    town, area = random.choice(list("abcde"), N), random.uniform(20, 200, N).round(1)
    return table(random, (town == "c") & (area > 140), town=town, area=area)


def explained(client, frame, **options):
    return client.evaluate(frame, baseline="old", explain=True, **options)


def test_a_planted_slice_is_found_with_round_edges(client, houses):
    result = client.evaluate(houses, baseline="old", no_worse_slices=True)
    (finding,) = result.findings
    assert sorted(finding.conditions) == ["area>140", "town=c"]
    assert finding.n == len(houses.query("town == 'c' and area > 140"))
    assert finding.ratio_interval[0] < 2.5**2 < finding.ratio_interval[1]
    assert not result.gate.passed
    for text in (str(result), result.to_markdown(), result.to_html()):
        assert text.index("town=c") < text.index("The surest")


DAYS = pd.date_range("2026-01-05", periods=12, freq="4D")
VALUES = {
    "labels": [
        "a b",
        "=x",
        "<b>",
        '"q"',
        "NA",
        "é",
        "1.5",
        "007",
        "a,b",
        "true",
        "2026-01-01",
        "-",
    ],
    "codes": [f"{number:03}" for number in range(12)],
    "long numbers": [2**60 + 2**20 * number for number in range(12)],
    "tiny": [1e-9 * number / 7 for number in range(-6, 6)],
    "huge": [1e22 * number / 7 for number in range(12)],
    "singles": np.arange(12, dtype=np.float32) / 10,
    "commas": [f"{number},5" for number in range(12)],
    "truths": [True] * 3 + [False] * 9,
    "dates": DAYS.date,
    "day first": DAYS.strftime("%d/%m/%Y"),
    "months": [f"{month:02}.2016" for month in range(1, 13)],
    "zoned": (DAYS + pd.Timedelta("7h 1min 3s")).tz_localize("Asia/Kolkata"),
    "durations": pd.to_timedelta(range(12), "h"),
}


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=6)
@given(
    name=st.text('ab =<>!",.é#', min_size=1, max_size=5).filter(str.strip),
    first=st.integers(0, 9),
    width=st.integers(1, 3),
    is_blank=st.booleans(),
    is_csv=st.booleans(),
)
def test_conditions_select_just_the_slice(
    tmp_path_factory, kind, name, first, width, is_blank, is_csv
):
    random, client = np.random.default_rng(first), Client()
    values = pd.Series(VALUES[kind])
    at = random.integers(12, size=N)
    column = values[at].reset_index(drop=True)
    is_bad = column.isin(values[:3] if kind == "truths" else values[first : first + width])
    if is_blank:
        column, is_bad = (
            column.astype(object if kind == "long numbers" else column.dtype).mask(is_bad),
            is_bad,
        )
    data = table(random, is_bad, size=4).assign(**{name: column})
    if is_csv:
        data.to_csv(data := tmp_path_factory.mktemp("rows") / "rows.csv", index=False)
    findings = client.evaluate(data, baseline="old", features=name, independent=True).findings
    assert findings
    for finding in findings:
        assert client.score(data, where=finding.conditions).n == finding.n
    assert sum(each.n for each in findings) == is_bad.sum()


def test_conditions_keep_the_rows_that_where_chose(client, houses):
    houses.loc[::9, "y_true"] = np.nan
    where = ["town=a", "town=b", "town=c", "area<190"]
    finding = explained(client, houses, where=where, missing="drop").findings[0]
    assert {"area<190", "town=c"} <= {*finding.conditions}
    assert "town=a" not in finding.conditions
    assert client.score(houses, where=finding.conditions, missing="drop").n == finding.n


def test_ids_free_text_and_outcomes_are_not_searched(client, houses, random):
    houses = houses.assign(
        number=random.permutation(N),
        shop_id=random.integers(5, size=N),
        order_id=random.integers(10**9, size=N),
        comment=[f"note {row}" for row in range(N)],
        price=houses.y_true,
        residual=houses.y_pred - houses.y_true,
        level=np.exp(houses.y_true),
        percent_error=(100 * abs(1 - houses.y_pred / houses.y_true)).round(1),
        old_error=(houses.old - houses.y_true).round(2),
        lists=[[1, 2]] * N,
        income=random.integers(10**6, size=N),
    )
    assert explained(client, houses).slice_search.features == ["town", "area", "shop_id", "income"]
    named = client.evaluate(houses, features=["number", "y_true", "y_pred"])
    assert named.slice_search.features == ["number"]


def noise(random):
    return {f"x{at}": random.random(N) for at in range(8)}


@pytest.mark.parametrize(
    ("bad_shops", "inside", "outside"),
    [(7, (1.5, 1), (1, 3)), (1, (3, 1), (30, 33))],
    ids=["most of the rows", "small errors"],
)
def test_a_slice_that_a_better_whole_hides_is_found(client, random, bad_shops, inside, outside):
    is_bad = random.integers(10, size=N) < bad_shops
    errors = random.normal(size=(N, 2)) * np.where(is_bad[:, None], inside, outside)
    frame = pd.DataFrame(errors, columns=["y_pred", "old"])
    frame = frame.assign(y_true=0, shop_id=np.where(is_bad, 12, 34), **noise(random))
    for options in ({}, {"segments": "shop_id"}):
        result = client.evaluate(frame, baseline="old", no_worse_slices=True, **options)
        assert result.comparison.verdict == "better"
        assert [each.conditions for each in result.findings] == [["shop_id=12"]]


def test_a_slice_of_most_rows_does_not_hide_a_worse_one(client, random):
    a, b = random.random((2, N))
    y_pred = random.normal(size=N) * np.select([a <= 0.3, b > 0.9], [0.1, 1.8], 1)
    frame = pd.DataFrame({"y_true": y_pred, "y_pred": 0, "a": a, "b": b})
    found = [sorted(each.conditions) for each in client.evaluate(frame, explain=True).findings]
    assert sorted(found) == [["a>0.3"], ["a>0.3", "b>0.9"]]


def test_a_model_that_is_worse_everywhere_seldom_has_a_slice(client, random):
    frames = (table(random, np.ones(N, bool), 1.5, **noise(random)) for _ in range(20))
    results = [explained(client, frame, independent=True) for frame in frames]
    without = [each for each in results if not each.findings]
    assert len(without) >= 16
    assert "worse than the other rows" in str(without[0])


def test_an_infinite_feature_is_searched(client, houses):
    houses.loc[houses.area > 140, "area"] = np.inf
    assert "town=c" in explained(client, houses).findings[0].conditions


def test_the_main_input_of_a_very_good_model_is_searched(client, random):
    x = random.uniform(0, 1_000, N)
    y_true = 2 * x + random.normal(size=N) * np.where(x > 800, 3, 1)
    frame = pd.DataFrame({"x": x, "y_true": y_true, "y_pred": 2 * x})
    frame["old"] = y_true + random.normal(size=N)
    assert explained(client, frame).findings[0].conditions == ["x>800"]


def test_the_rows_of_one_day_are_searched(client, houses):
    result = explained(client, houses.assign(day="2026-01-01"), time="day")
    assert result.findings == explained(client, houses).findings != []


def test_errors_that_grow_with_the_prediction_are_no_finding(client, random):
    size = np.exp(random.normal(size=N))
    y_true = size * (1 + random.normal(size=N) / 5)
    result = client.evaluate(y_true=y_true, y_pred=size, features={"size": np.log(size)})
    assert result.findings == []
    assert "would likely be missed" in " ".join(str(result).split())


def test_weights_and_scales_decide_what_is_bad(client, houses):
    is_bad = (houses.town == "c") & (houses.area > 140)
    weighted = houses.assign(w=np.where(is_bad & (abs(houses.y_true - houses.y_pred) > 1), 1e-6, 1))
    assert explained(client, weighted, sample_weight="w").findings == []
    scaled = houses.assign(s=np.where(is_bad, 2.5, 0.8))
    assert client.evaluate(scaled, features=["town", "area"]).findings
    assert client.evaluate(scaled, features=["town", "area"], scale="s").findings == []


@pytest.mark.parametrize("declared", [{}, {"cluster": "subject_id"}])
def test_clusters_give_no_false_findings(client, random, declared):
    def has_findings(**options):
        subject = random.integers(40, size=N)
        traits = {f"x{at}": random.random(40)[subject] for at in range(4)}
        frame = table(random, subject >= 0, np.exp(random.normal(size=40) / 2)[subject], **traits)
        frame = frame.assign(subject_id=subject)
        return bool(client.evaluate(frame, features=[*traits], **options).findings)

    assert sum(has_findings(**declared) for _ in range(20)) <= 2
    assert sum(has_findings(independent=True) for _ in range(5)) == 5


@pytest.mark.parametrize("towns", [5, 30])
def test_a_bad_label_is_not_mistaken_for_dependence(client, random, towns):
    town = np.sort(random.integers(towns, size=2 * N))
    result = explained(client, table(random, town == 2, town=[f"t{each}" for each in town]))
    assert result.method != "paired_t"
    assert result.findings[0].conditions == ["town=t2"]


def test_the_rule_fails_where_it_could_find_nothing(client, houses, random):
    def check(frame):
        return client.evaluate(frame, baseline="old", no_worse_slices=True).gate.checks[0]

    assert check(houses[houses.town != "c"]).passed
    assert "too few" in check(houses[:60].assign(y_pred=houses.y_true)).detail
    assert "no feature" in check(houses[houses.town != "c"][["y_true", "y_pred", "old"]]).detail
    assert not check(table(random, np.ones(N, bool), area=houses.area)).passed


def test_perfect_models_gaps_and_outputs(client, houses):
    is_bad = houses.town == "c"
    perfect = houses.assign(old=houses.y_true, y_pred=houses.y_true + is_bad)
    for baseline in ("old", None):
        finding = client.evaluate(perfect, baseline=baseline, features="town").findings[0]
        assert (finding.conditions, finding.ratio) == (["town=c"], None)
    assert explained(client, perfect.assign(y_pred=houses.y_true)).findings == []
    gaps = houses.assign(old=houses.old.mask(houses.index % 4 == 0))
    finding = explained(client, gaps, missing="drop").findings[0]
    assert finding.n == client.score(gaps, where=finding.conditions).n
    outputs = {"y_true": ["y_true", "y_true"], "y_pred": ["y_pred", "old"]}
    finding = client.evaluate(houses, **outputs, explain=True).findings[0]
    assert finding.n == client.evaluate(houses, **outputs, where=finding.conditions).n


def test_what_cannot_be_searched_is_refused(client):
    with pytest.raises(SqerrError, match="Give `features`"):
        client.evaluate(y_true=[1, 2], y_pred=[1, 3], explain=True)
    summary = client.summarize(y_true=[1, 2], y_pred=[1, 3]).summary
    with pytest.raises(SqerrError, match="holds no features"):
        client.merge(summaries=[summary], no_worse_slices=True)


def test_a_service_gives_the_same_answer(client, houses, server, http):
    remote = Client(server.url)
    here = explained(client, houses)
    assert explained(remote, houses).findings == here.findings
    arrays = {"y_true": houses.y_true, "y_pred": houses.y_pred}
    arrays["features"] = houses.assign(band=houses.area // 5)[["town", "band"]]
    assert remote.evaluate(**arrays) == client.evaluate(**arrays)
    body = houses.assign(comment=["word " * 300] + [""] * (N - 1)).to_csv(index=False)
    answer = http.post("/v1/evaluate?baseline=old&explain=true", data=body, content_type="text/csv")
    assert json.loads(answer.data)["findings"][0]["conditions"] == here.findings[0].conditions


def test_the_error_is_the_jackknife_of_the_log_ratio(random):
    loss, base, weights = random.exponential(size=(3, 40))
    weights /= np.bincount(np.arange(40) % 8, weights)[np.arange(40) % 8]
    units, everywhere = np.arange(40) % 8, np.ones(40, bool)
    found = _log_ratio(Errors(loss, base, loss, weights, loss), everywhere, None, units)
    without = [
        np.log((weights * loss)[units != u].sum() / (weights * base)[units != u].sum())
        for u in range(8)
    ]
    log_ratio = np.log(weights @ loss / (weights @ base))
    assert found == pytest.approx(
        (log_ratio, np.sqrt(7 * stats.moment(without, 2, center=log_ratio)), 7)
    )


@pytest.mark.parametrize(
    ("low", "high", "edge"),
    [
        (133, 142, 140),
        (-3, 8, 0),
        (0.131, 0.19, 0.15),
        (-2.7e9, -1.4e9, -2e9),
        (0.1 + 0.2, 0.1 + 0.2, 0.1 + 0.2),
    ],
)
def test_round_edges(low, high, edge):
    assert roundest(low, high) == edge


def test_eight_days_show_a_plain_slice_once(client, random):
    for _ in range(10):
        town, area = random.choice(list("abcde"), 2000), random.uniform(20, 200, 2000)
        rows = table(random, town == "c", town=town, area=area, day=np.arange(2000) // 250)
        found = explained(client, rows, time="day").findings
        assert ["town=c"] in [each.conditions for each in found]
        assert len([each for each in found if "town=c" in each.conditions]) == 1


@pytest.mark.parametrize("fault", ["none", "noise", "offset"])
def test_a_predictions_own_error_brings_no_false_slice(client, random, fault):
    """Extreme predictions then have large errors, which must not make the middle look bad."""
    n, false = 12_000, 0
    for _ in range(4):
        size, kind = random.uniform(0.5, 10, n), random.integers(9, size=n)
        noise, is_bad = random.normal(size=(2, n)), (kind == 0) & (fault != "none")
        y_true, y_pred = size + 0.3 * noise[0], size + noise[1] * np.where(is_bad, 3, 1)
        if fault == "offset":
            y_true, y_pred = size + noise[0], size + 4 * is_bad
        features = {"size": size, "kind": list(map("k{}".format, kind))}
        findings = client.evaluate(y_true=y_true, y_pred=y_pred, features=features).findings
        found = [each.conditions for each in findings]
        assert (["kind=k0"] in found) == (fault != "none")
        false += any("kind=k0" not in each for each in found)
    assert false <= 1
