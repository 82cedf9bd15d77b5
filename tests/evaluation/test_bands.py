"""Bands, periods and crosses, against NumPy and pandas."""

import json

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.evaluation.segmenting.bands import (
    Bins,
    Cross,
    check_segment_names,
    segment_columns,
    settle_bins,
)
from sqerr.schema.labels import Labels
from sqerr.schema.requests import Request
from tests.support import refusal


class Options(Request):
    bins: Bins | None = None
    cross: Cross | None = None


def labelled(**columns):
    return {name: Labels.of(values, name) for name, values in columns.items()}


def listed(column):
    return sorted(column.labels.names.to_pylist(), key=column.order.get)


def test_a_band_holds_its_lower_edge():
    values = [300, 99.9, None, 100, -np.inf, 299.5]
    as_text = ["300", "99,9", "NA", "100", "-inf", "299,5"]
    for given in (values, as_text, np.array(values, np.float32)):
        column = segment_columns(labelled(x=given), {"x": [99.9, 300.0]}, None)["x"]
        names = ["under 99.9", "99.9 to under 300", "300 and over", None]
        assert column.labels.all_texts() == [names[at] for at in (2, 1, 3, 1, 0, 1)]
        assert listed(column) == names


@pytest.mark.parametrize("seed", range(10))
def test_a_count_gives_the_bands_of_pandas(seed):
    draw = np.random.default_rng(seed)
    values = draw.normal(draw.choice([0, -3, 1e9]), size=420) * 10.0 ** draw.integers(-200, 200)
    bands = int(draw.integers(2, 8))
    edges = settle_bins([labelled(x=values)], {"x": bands})["x"]
    assert np.array_equal(np.digitize(values, edges), pd.qcut(values, bands, labels=False))


def test_ties_stay_together_and_edges_are_round():
    values = [0] * 60 + [9.99] * 20 + [123.45] * 20
    assert settle_bins([labelled(x=values, y=[7] * 100)], {"x": 5, "y": 5}) == {
        "x": [5, 100],
        "y": [],
    }


def test_a_stream_has_the_edges_of_the_whole():
    values = np.sort(np.random.default_rng(0).lognormal(size=300_000)) - 1
    whole = settle_bins([labelled(x=values)], None)
    for order in (values, values[::-1]):
        assert settle_bins((labelled(x=part) for part in np.split(order, 12)), None) == whole
    assert np.bincount(np.digitize(values, whole["x"])) == pytest.approx([60_000] * 5, abs=200)


def test_only_measurements_get_bands_by_default():
    numbers = np.arange(10) + 0.5
    segments = labelled(
        floats=numbers,
        points=numbers.astype(str),
        commas=[str(number).replace(".", ",") for number in numbers],
        whole=(numbers * 2).astype(str),
        few=[0.1, 0.9] * 5,
        codes=[f"00{number}" for number in numbers],
        thousands=[f"{number},500" for number in range(1, 11)],
        words=[*numbers[1:], "other"],
    )
    edges = [2, 4, 6, 8]
    assert settle_bins([segments], None) == dict.fromkeys(segments, "none") | {
        "floats": edges,
        "points": edges,
        "commas": edges,
    }


@pytest.mark.parametrize(
    ("values", "is_banded"),
    [
        (np.arange(5) + 0.5, False),
        (np.arange(6) + 0.5, True),
        (np.repeat(np.arange(100) / 10, 2), False),
        (np.repeat(np.arange(101) / 10, 2), True),
        (np.arange(100), False),
        (np.arange(101), True),
        (np.r_[np.arange(200), np.arange(100)], False),
        (np.r_[np.arange(200), np.arange(99)], True),
        (np.repeat(np.arange(10_000), 2), False),
        (np.repeat(np.arange(10_001), 2), True),
    ],
)
def test_default_bands_depend_on_the_values_alone(values, is_banded):
    for form in (values, values.astype(str), pd.Series(values.astype(str), dtype="category")):
        for batches in (1, 5):
            parts = (form[at] for at in np.array_split(np.arange(len(form)), batches))
            rule = settle_bins((labelled(x=part) for part in parts), None)["x"]
            assert (rule != "none") == is_banded


def test_a_stream_is_not_read_where_nothing_needs_settling():
    batches = iter([labelled(x=["a"] * 10, y=np.arange(10) / 3)] * 3)
    assert settle_bins(batches, {"y": [1.0]}) == {"x": "none", "y": [1.0]}
    assert len(list(batches)) == 2


def test_a_summary_needs_edges():
    def summarized(bins):
        rows = np.arange(10) / 3
        return sqerr.summarize(y_true=rows, y_pred=rows, segments={"x": rows}, bins=bins)

    assert refusal(summarized, {"x": 5}).errors[0].pointer == "/bins/x"
    assert refusal(summarized, None).errors[0].pointer == "/segments/x"
    assert summarized({"x": [1.0]}).n == 10


@pytest.mark.parametrize("zone", [None, "Pacific/Auckland", "America/St_Johns"])
@pytest.mark.parametrize(
    ("period", "frequency", "last"),
    [
        ("day", "D", "1971-02-05"),
        ("week", "W-SUN", "week of 1971-02-01"),
        ("month", "M", "1971-02"),
        ("quarter", "Q", "1971-Q1"),
        ("year", "Y", "1971"),
    ],
)
def test_periods_follow_the_local_clock(zone, period, frequency, last):
    times = pd.Series(pd.date_range("1969-11-01", "1971-02-05 23:00", freq="7h", tz=zone))[::-1]
    expected, _ = times.dt.tz_localize(None).dt.to_period(frequency).factorize(sort=True)
    sent = json.loads(json.dumps(Labels.of(times, "").to_list()))
    for given in (times, times.astype(str), sent):
        column = segment_columns(labelled(x=given), {"x": period}, None)["x"]
        names = listed(column)
        assert column.labels.all_texts() == [names[at] for at in expected]
        assert names[-1] == last


def test_a_cross_is_ordered_by_its_parts():
    segments = labelled(shop=[10, 2, 2, None, 2], x=[1, 20, 1, 1, None])
    column = segment_columns(segments, {"x": [5.0]}, [["shop", "x"]])["shop × x"]
    names = ["2 × under 5", "2 × 5 and over", "2 × (blank)", "10 × under 5", "(blank) × under 5"]
    assert listed(column) == names
    assert column.labels.all_texts() == [names[at] for at in (3, 1, 0, 4, 2)]


def test_no_two_combinations_read_alike():
    parts = [None, "(blank)", '"(blank)"', "a", "a × a", "a ×", "× a"]
    segments = labelled(x=np.repeat(parts, len(parts)), y=parts * len(parts))
    assert segment_columns(segments, None, [["x", "y"]])["x × y"].labels.distinct == 49


def test_crosses_are_limited_before_they_are_spelled():
    rows = np.arange(10_000)
    wide = labelled(x=rows, y=rows, **dict.fromkeys("abc", ["long" * 250] * len(rows)))
    assert refusal(segment_columns, wide, None, [["x", "a", "b", "c"]]).code == "too-large"
    many = labelled(x=np.arange(20_000) % 200, y=np.arange(20_000) // 200)
    assert "20,000 combinations" in str(refusal(segment_columns, many, None, [["x", "y"]]))


@pytest.mark.parametrize("each", [[1.0], "week", "year"])
@pytest.mark.parametrize("rows", [0, 2])
def test_blank_and_empty_columns(each, rows):
    for blanks in ([None] * rows, np.full(rows, np.nan)):
        segments = labelled(x=blanks, y=["a"] * rows)
        columns = segment_columns(segments, settle_bins([segments], {"x": each}), [["x", "y"]])
        assert columns["x"].labels.all_texts() == [None] * rows
        assert columns["x × y"].labels.all_texts() == ["(blank) × a"] * rows


def test_options_take_what_python_holds():
    bins = {"a": np.int64(4), "b": 4.0, "c": (-np.inf, 1, np.inf), "d": np.arange(2), "e": "week"}
    options = Options.parse({"bins": bins, "cross": [("a", "b")]})
    assert options.bins == {"a": 4, "b": 4, "c": [1], "d": [0, 1], "e": "week"}
    assert options.cross == [["a", "b"]]


@pytest.mark.parametrize("bad", [0, 2.5, True, None, "weekly", [2, 1], [1, 1], [None], [[1]], {}])
def test_bad_bins(bad):
    assert refusal(Options.parse, {"bins": {"x": bad}}).errors[0].pointer == "/bins/x"


@pytest.mark.parametrize("bad", [["a", "b"], [["a"]], [["a", "a"]], [[1, 2]]])
def test_bad_crosses(bad):
    assert refusal(Options.parse, {"cross": bad}).errors[0].pointer == "/cross/0"


def test_columns_that_do_not_suit_their_bins():
    segments = labelled(x=[None, "2026-01-01"], y=[None, 1])
    assert "period" in str(refusal(settle_bins, [segments], {"x": 2}))
    assert (
        refusal(segment_columns, segments, {"y": "day"}, None).errors[0].pointer == "/segments/y/1"
    )
    assert "'z'" in str(refusal(check_segment_names, segments, {"z": 2}, None))
    assert "'z'" in str(refusal(check_segment_names, segments, None, [["x", "z"]]))
