"""Times from every form, against pandas and the standard library."""

import datetime as dt
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqerr
from sqerr.engine.encoding import encode
from sqerr.operations.evaluate import EvaluateRequest
from sqerr.schema.labels import Labels
from sqerr.schema.labels.dates import by_pattern
from sqerr.schema.times import Times, TimeScale
from tests.support import refusal

DAYS = pd.Series(pd.to_datetime(["2026-01-01", None, "2026-07-01"]))
ZONED = DAYS.dt.tz_localize("Europe/Berlin")


def read(value):
    """Also after it was sent on, which must change nothing."""
    times = Times.of(value, "/time")
    for sent in (times.column, json.loads(json.dumps(times.to_list()))):
        again = Times.of(sent, "/time")
        np.testing.assert_array_equal(again.values, times.values)
        assert again.scale == times.scale
    return times


def microseconds(series):
    return [np.nan if pd.isna(each) else each.timestamp() * 1e6 for each in series]


@pytest.mark.parametrize(
    "value",
    [
        [3, None, -1.5],
        np.ma.array([3, 0, -1.5], mask=[0, 1, 0]),
        [" 3", "NA", "-15e-1"],
        ["3", "", "-1,5"],
        ["3", None, -1.5],
        pd.to_timedelta([3, None, -1.5], unit="s"),
    ],
)
def test_numbers(value):
    times = read(value)
    np.testing.assert_array_equal(times.values, [3, np.nan, -1.5])
    assert (times.kind, times.scale.spell(3)) == ("number", 3)


@pytest.mark.parametrize(
    "value",
    [
        DAYS,
        DAYS.to_numpy().astype("M8[D]"),
        DAYS.to_numpy().astype("M8[ns]"),
        DAYS.dt.to_period("Q"),
        pd.PeriodIndex(DAYS, freq="M"),
        pl.from_pandas(DAYS).dt.date(),
        [dt.date(2026, 1, 1), None, dt.date(2026, 7, 1)],
        ["2026-01-01", "", "2026-07-01T00:00:00.000000000"],
        ["2026-01", "NaT", "2026Q3"],
        ["2026/01/01", None, "2026-07-01/2026-07-07"],
    ],
    ids=lambda value: type(value).__name__,
)
def test_dates(value):
    times = read(value)
    np.testing.assert_array_equal(times.values, microseconds(DAYS))
    assert times.scale.spell(times[2:].values[0]) == "2026-07-01"
    assert times.is_blank().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("value", "spelled"),
    [
        (ZONED, "2026-07-01T00:00:00+02:00"),
        (pl.from_pandas(ZONED), "2026-07-01T00:00:00+02:00"),
        (ZONED.astype(str), "2026-06-30T22:00:00+00:00"),
        (["2025-12-31T19:30-03:30", None, "2026-06-30 18:30-0330"], "2026-06-30T18:30:00-03:30"),
        (["2025-12-31T23:00", None, "2026-06-30 22:00"], "2026-06-30T22:00:00"),
    ],
    ids=range(5),
)
def test_timestamps(value, spelled):
    times = read(value)
    np.testing.assert_array_equal(times.values, microseconds(ZONED))
    assert times.scale.spell(times.values[2]) == spelled


def test_times_reach_a_service():
    request = EvaluateRequest.parse({"y_true": [1, 2, 3], "y_pred": [1, 2, 4], "time": ZONED})
    sent = json.loads(encode(request).content)["time"]
    assert sent[1:] == [None, "2026-07-01 00:00:00.000000+0200[Europe/Berlin]"]


def test_pieces_give_the_scale_of_the_whole():
    pieces = [pa.array(DAYS), pa.array(["2026-01-01 10:00"]), pa.array(ZONED)]
    for last in (1, 2):
        merged = read(pieces[0]).scale.merged(read(pieces[last]).scale)
        assert read(Labels.concatenate([pieces[0], pieces[last]], "/time")).scale == merged
    assert refusal(merged.merged, TimeScale("number")).code == "invalid-value"


@pytest.mark.parametrize(
    ("value", "row", "words"),
    [
        ([None, "01/28/26"], 1, "'01/28/26' is not a date or timestamp in a known format"),
        (["01/28/2026", "02/30/2026"], 1, "'02/30/2026'"),
        (["01.2016", "02.2016", "13.2016"], 2, "'13.2016'"),
        ([28012016, 29012016, 99999999], 2, "'99999999'"),
        (["2026-01-01", "2026-01-01", "2026-02-30"], 2, "ISO"),
        (["2026-01-01", 5], 1, "ISO"),
        ([5, "2026-01-01"], 1, "every row a number"),
        (["999", "1,000"], 1, "thousands"),
        ([1, np.inf], 1, "infinite"),
        ([True], 0, "ISO"),
        ([dt.time(1)], 0, "ISO"),
        (pa.array([0, 2**60], pa.timestamp("s")), 1, "9999"),
    ],
)
def test_refusals(value, row, words):
    error = refusal(Times.of, value, "/time")
    assert error.errors[0].pointer == f"/time/{row}"
    assert words in str(error)


@pytest.mark.parametrize(
    ("spelling", "frequency"),
    [
        *((each, "17D") for each in ("%m/%d/%Y", "%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d-%b-%Y")),
        *((each, "17D") for each in ("%Y-%-m-%-d", "%-m/%-d/%Y", "%d%m%Y", "%m%d%Y")),
        *((each, "MS") for each in ("%m.%Y", "%m,%Y", "%m%Y", "%m/%Y", "%YM%m", "%b-%Y")),
        *((each, "9001min") for each in ("%-m/%-d/%Y %-H:%M", "%m/%d/%Y %I:%M:%S %p")),
        ("%d.%m.%Y %H:%M:%S", "900001s"),
        ("%G-W%V", "W-MON"),
        *((each, "17D") for each in ("%-d %b %Y", "%d %B %Y", "%b %-d, %Y", "%d%b%Y")),
        *((each, "MS") for each in ("%b %Y", "%B %Y", "%m-%Y")),
        ("%B %-d, %Y %H:%M", "9001min"),
    ],
)
def test_dates_as_people_write_them(spelling, frequency):
    dates = pd.Series(pd.date_range("2015-11-01", periods=70, freq=frequency)).sample(
        frac=1, random_state=0
    )
    texts = dates.dt.strftime(spelling)
    forms = [texts, texts.astype("category")]
    if set(spelling) <= set("%dmY.") and spelling.count(".") < 2:  # a reader makes numbers of them
        numbers = pd.to_numeric(texts)
        forms += [numbers, numbers.astype(str)]
    for form in forms:
        np.testing.assert_array_equal(read(form).values, microseconds(dates))


def test_quarters():
    times = read(["2025 Q3", "Q4 2025", None, "2026Q1"])
    starts = pd.to_datetime(["2025-07-01", "2025-10-01", None, "2026-01-01"])
    np.testing.assert_array_equal(times.values, microseconds(starts))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (["01/02/2026", "03/02/2026"], "day first or the month"),
        (["01012016", "01022016"], "day first or the month"),
        ([1012016, 1022016], "day first or the month"),
        (["28/01/2026", "01/29/2026"], "'28/01/2026' has the day first, and '01/29/2026'"),
    ],
)
def test_a_day_and_month_left_open(value, words):
    assert words in str(refusal(Times.of, value, "/time"))


@pytest.mark.parametrize("spelling", ["%d%m%y", "%m%d%y", "%m.%y", "%d%m%Y%H%M"])
def test_dates_in_digits_need_their_format(spelling):
    dates = pd.date_range("2015-11-01", periods=30, freq="MS")
    fields = {"y_true": np.zeros(30), "y_pred": np.arange(30), "time": dates.strftime(spelling)}
    assert "time_format" in str(refusal(sqerr.evaluate, **fields))
    timeline = sqerr.evaluate(**fields, time_format=spelling).timeline
    assert [span.start for span in timeline] == list(dates.strftime("%Y-%m-%d"))


def test_weeks_are_never_misread():
    fields = {"y_true": [1, 2, 3], "y_pred": [2, 2, 2]}
    weeks = ["51.2015", "52.2015", "01.2016"]
    assert "2025-W51" in str(refusal(sqerr.evaluate, **fields, time=weeks))
    assert "2025-W51" in str(refusal(sqerr.evaluate, **fields, time=weeks, time_format="%W.%Y"))


@pytest.mark.parametrize("width", [2, 4, 6, 8])
def test_a_counter_with_leading_zeros_stays_a_number(width):
    counts = range(1, min(10**width, 11_000))
    assert read([f"{count:0{width}}" for count in counts]).values.tolist() == list(counts)


def test_numbers_that_are_no_dates_stay_numbers():
    draw = np.random.default_rng(0)
    columns = [[1.2, 2.2, 3.2], [12_000, 22_000], [20160128, 20161201], [201601, 201612], [2016.01]]
    for start in (0, 11_990, 42_001, 1_012_000, 1_700_000_000):
        columns += [start + np.arange(rows) for rows in (30, 150, 5_000)]
    for digits in range(6):
        columns += [draw.uniform(0, 13, rows).round(digits) for rows in (3, 10, 1_000)]
    for column in columns:
        times = read(column)
        assert (times.kind, times.values.tolist()) == ("number", list(column))


@pytest.mark.parametrize(
    "pattern", ["%d.%m.%Y %H:%M", "%d/%b/%Y:%H:%M:%S %z", "%b %d, %y %I:%M %p", "%Y-%j-%H:%M:%S.%f"]
)
def test_a_pattern_reads_what_strptime_reads(random, pattern):
    start = dt.datetime(2020, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=-5)))
    times = (start + dt.timedelta(seconds=each) for each in random.uniform(0, 1e8, 200))
    texts = [each.strftime(pattern) for each in (start, *times)]
    expected = [dt.datetime.strptime(each, pattern).isoformat() for each in texts]
    misfits = ["31.02.2020 10:00", "01.02.2020 24:00", "Feb 01, 20 13:00", None]
    found = by_pattern(pa.array([*texts, *misfits]), pattern).to_pylist()
    assert found == [*(each.removesuffix("T00:00:00") for each in expected), *misfits]
