"""One label has one spelling, whichever library holds it and whichever format it went through."""

import datetime as dt
import io
import json
import random
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
import xarray as xr

from sqerr.operations.evaluate import EvaluateRequest
from sqerr.schema.labels import Labels, canonical_labels, case_twins, zero_twins
from tests.support import refusal

ID = uuid.UUID(int=2**100 + 171)
AFTERNOON = dt.datetime(2026, 1, 31, 14, 30)
BERLIN = pd.Timestamp("2026-01-31 15:30", tz="Europe/Berlin")


def texts(value):
    """By every way that there is to get them, which must agree."""
    found = Labels.of(value, "/x").all_texts()
    labels = Labels.of(value, "/x")
    groups = labels.groups(None)
    assert [groups.names[code] for code in groups.codes] == found
    assert len(set(groups.names)) == len(groups.names)
    assert labels.texts(np.arange(len(labels))) == found
    assert Labels.of(json.loads(json.dumps(labels.to_list())), "").all_texts() == found
    assert canonical_labels(found) == found
    assert np.array_equal(labels.hashes(), Labels.of(found, "").hashes())
    return found


def request(**fields):
    return EvaluateRequest.parse({"y_true": [1, 2], "y_pred": [1, 3]} | fields)


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        ("1", [1, 1.0, "1.0", "1,0", " 1.000 ", np.float32(1), Decimal("1.00"), "1.000000000e+00"]),
        ("0", [0, -0.0, "-0", "-0.0", "0.0", "0E-10"]),
        ("-100", [-100, "-100.0", "-1e+02"]),
        ("12000000", [12e6, "1.2E7", "1.2e+07"]),
        ("12345678901234567890123", [12345678901234567890123, "12345678901234567890123.0"]),
        ("true", [True, np.True_, "True", "TRUE"]),
        ("Z\u00fcrich", ["Zu\u0308rich", "Z\u00fcrich".encode()]),
        ("\uac00", ["\u1100\u1161"]),
        ("2024-02-29", [dt.date(2024, 2, 29), np.datetime64("2024-02-29"), "2024-02-29 00:00:00"]),
        (
            "2026-01-31 14:30:00",
            [
                AFTERNOON,
                BERLIN,
                "2026-01-31T14:30",
                "2026-01-31 14:30",
                "2026-01-31 14:30:00.000000000Z",
                "2026-01-31 14:30:00 UTC",
                "2026-01-31T15:30:00.000+0100",
                "2026-01-31 15:30:00 +01",
                "2026-02-01T00:00+09:30[Australia/Darwin]",
            ],
        ),
        ("1969-12-31 23:59:59.000000001", ["1970-01-01T00:59:59.000000001+01:00"]),
        ("14:30:00.25", [dt.time(14, 30, 0, 250000), "14:30:00.250000000"]),
        ("1 days", [dt.timedelta(1), pd.Timedelta("1D"), np.timedelta64(24, "h")]),
        ("0 days 02:00:00", [dt.timedelta(hours=2), pd.Timedelta("2h")]),
        ("-1 days 23:00:00", [dt.timedelta(hours=-1), pd.Timedelta("-1h")]),
        (str(ID), [ID]),
        (None, ["", " ", np.nan, pd.NA, pd.NaT, np.ma.masked, np.datetime64("NaT")]),
    ],
    ids=ascii,
)
def test_spellings_of_one_label(canonical, spellings):
    assert texts([canonical, *spellings]) == [canonical] * (len(spellings) + 1)
    for spelling in spellings:
        assert texts([spelling]) == [canonical]


def test_labels_that_only_look_alike_stay_as_they_are():
    labels = ["7", "007", "007.0", "+7", "1.1", "1.10", "1e5", "2310009E13", "1,000", "1.0.0"]
    labels += ["Bern", "bern", "x²", "x2", "2026-02-30 00:00:00", "2100-02-29T00:00", "10:00"]
    labels += ["9007199254740993", "9007199254740992", "2E-1", "1e-999", "9007199254740993.5"]
    assert texts(labels) == labels
    assert case_twins([*labels, None, "BERN"]) == [("Bern", "bern"), ("Bern", "BERN")]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 2**40]),
        pd.Series([True, False, None], dtype="boolean"),
        pd.Series(pd.date_range("2026-03-28", periods=3)),
        pd.Series(pd.date_range("2026-03-28", periods=3, tz="Europe/Berlin")),
        pd.Series(pd.date_range("1960-03-28", periods=3, freq="1001ns", unit="ns")),
        pd.Series([dt.date(2026, 1, 1), None, dt.date(1, 1, 2)]),
        pd.Series([dt.time(1, 2), dt.time(0), dt.time(1, 2, 3, 400)]),
        pd.Series(pd.to_timedelta([1, None, -2], unit="D")),
        pd.Series(pd.to_timedelta([1.5, 0, -2], unit="s")),
    ],
    ids=lambda column: str(column.dtype),
)
def test_a_typed_column_agrees_with_each_librarys_csv_of_it(column):
    frame = pd.DataFrame({"row": range(3), "x": column})
    table = pa.Table.from_pandas(frame)
    files = [frame.to_csv(index=False)]
    if column.dtype.kind != "m":  # the others write no durations
        pyarrow.csv.write_csv(table, sink := io.BytesIO())
        files += [sink.getvalue().decode(), pl.from_arrow(table).write_csv()]
    expected = texts(column)
    assert len(set(expected)) == 3
    assert texts(table["x"]) == texts(pl.from_arrow(table)["x"]) == expected
    for file in files:
        assert texts(pd.read_csv(io.StringIO(file), dtype=str)["x"]) == expected


def test_instants_agree_with_the_standard_library():
    draw = random.Random(0)
    written, expected = [], []
    for _ in range(300):
        utc = dt.datetime(1900, 1, 1, 0, 0, 1) + dt.timedelta(minutes=draw.randrange(10**8))
        zone = dt.timezone(dt.timedelta(minutes=15 * draw.randrange(-48, 56)))
        local = utc.replace(tzinfo=dt.UTC).astimezone(zone)
        written.append(local.isoformat(draw.choice("T "), draw.choice(["auto", "milliseconds"])))
        expected.append(str(utc))
    assert texts(written) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (pa.array([None, ID.bytes, None], pa.uuid())[1:], [str(ID), None]),
        (pl.Series([ID, None], dtype=pl.Object), [str(ID), None]),
        (pd.Series([ID, None]), [str(ID), None]),
        (pl.Series([2**100], dtype=pl.Int128), [str(2**100)]),
        (pl.Series(["a", None], dtype=pl.Categorical), ["a", None]),
        (pl.Series(["b"], dtype=pl.Enum(["a", "b"])), ["b"]),
        (xr.DataArray(["a", "b"]), ["a", "b"]),
        (xr.DataArray(np.array([b"a", b"bc"])), ["a", "bc"]),
        (np.ma.array([1, 2], mask=[0, 1]), ["1", None]),
        (np.ma.array([1.0, 2.5, np.nan], mask=[0, 1, 0]), ["1", None, None]),
        (np.ma.array(["a", "b"], mask=[1, 0]), [None, "b"]),
        (np.array([[1], [2]], ">i4"), ["1", "2"]),
        (np.array([2**64 - 1], np.uint64), [str(2**64 - 1)]),
        (np.array(["2026-01", "NaT"], "M8[M]"), ["2026-01-01", None]),
        (np.array([1, 2], np.float16), ["1", "2"]),
        (np.array([dt.date(2026, 1, 1), AFTERNOON]), ["2026-01-01", "2026-01-31 14:30:00"]),
        ([2**60 + 1, 1.0, np.nan], [str(2**60 + 1), "1", None]),
        ([True, 1, "a"], ["true", "1", "a"]),
        (pd.Series([1, "a", None], dtype="category"), ["1", "a", None]),
        (pd.Series([1.0, None], dtype="category"), ["1", None]),
        (pd.cut(pd.Series([1, 9]), [0, 5]), ["(0, 5]", None]),
        (pd.Series([pd.Period("2026-01"), None]), ["2026-01", None]),
        (pd.Index(["a", None]), ["a", None]),
        (pd.DataFrame({"x": ["a", "b"]}), ["a", "b"]),
        (pa.array([Decimal(0), Decimal("1.5")], pa.decimal128(20, 10)), ["0", "1.5000000000"]),
        (pa.array([None, None]), [None, None]),
        (range(2), ["0", "1"]),
        ([], []),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_users_hold(value, expected):
    assert texts(value) == expected


def test_categories_that_differ_by_chunk_and_hold_nulls():
    chunks, expected = [], []
    for chunk in range(3):
        names = [None, " 1.0", *(f"{chunk}/{at}" for at in range(100))]
        indices = pa.array([None, *range(102)], pa.int8())
        chunks.append(pa.DictionaryArray.from_arrays(indices, pa.array(names)))
        expected += [None, None, "1", *names[2:]]
    assert texts(pa.chunked_array(chunks)) == expected


def test_a_dictionary_that_pieces_share_is_held_once():
    names = pa.array(map(str, range(10_000)), pa.large_string())
    pieces = [pa.DictionaryArray.from_arrays([row], names) for row in range(100)]
    labels = Labels.concatenate(pieces, "")
    assert labels.column.get_total_buffer_size() < 2 * names.nbytes
    assert labels.all_texts() == names[:100].to_pylist()


def test_pieces_of_unlike_types():
    pieces = [
        pa.array([1, 2**60 + 1]),
        pa.array([1.0, None]),
        pa.array([None]),
        pa.array(["1.0", "2026-01-31T14:30:00"], pa.large_string()),
        pa.array([BERLIN]),
        pa.array(["a"]).dictionary_encode(),
    ]
    expected = ["1", str(2**60 + 1), "1", None, None, "1", *[str(AFTERNOON)] * 2, "a"]
    for count, rows in enumerate([0, 2, 4, 5, 7, 8, 9]):
        assert texts(Labels.concatenate(pieces[:count], "/x")) == expected[:rows]


def plain_hash(text):
    def mixed(*words):
        state = 0x9E3779B97F4A7C15
        for word in words:
            state ^= word
            state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
            state ^= state >> 31
        return state

    data = (text or "").encode()
    words = [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data) or 1, 8)]
    return mixed(len(data), sum(mixed(*pair) for pair in enumerate(words)) % 2**64)


def test_hashes_never_change():
    labels = [
        None,
        "1e-05",
        "é",
        "a\0",
        *("abcdefghijklmnopqrstuvwxyz"[:size] for size in range(1, 27)),
    ]
    assert Labels.of(labels, "")[1:].hashes().tolist() == [plain_hash(x) for x in labels[1:]]
    assert Labels.of([None], "").hashes().tolist() == [plain_hash(None)]
    assert len(np.unique(Labels.of(np.arange(100_000), "").hashes())) == 100_000


@pytest.mark.parametrize(
    ("value", "pointer"),
    [
        ([1, 2.5], "/1"),
        (["a", 2.5], "/1"),
        (np.array([1, 2.0**53]), "/1"),
        (np.array([1, 2**24], np.float32), "/1"),
        ([1, np.inf], "/1"),
        (Labels.concatenate([pa.array(["a"]), pa.array([0.5])], ""), "/1"),
        ([1, object()], "/1"),
        ([1, [2]], "/1"),
        ([b"a", b"\xff"], "/1"),
        (np.array([1j, 2j]), "/0"),
        (np.zeros((2, 2)), ""),
        (np.array(1), ""),
        (pa.array([[1], [2]]), ""),
        (pa.array([b"a", b"\xff"]), ""),
        (pa.array([0, 1], pa.timestamp("s", "Nowhere")), ""),
        (pl.Series([{"a": 1}, {"a": 2}]), ""),
        (iter("ab"), ""),
        ("ab", ""),
        ({"a", "b"}, ""),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_id_is_refused_at_its_place(value, pointer):
    assert refusal(request, cluster=value).errors[0].pointer == f"/cluster{pointer}"


@pytest.mark.parametrize(
    "segments",
    [
        pd.Series([0.5, 1], name="x"),
        pl.Series("x", [0.5, 1.0]),
        xr.DataArray([0.5, 1], name="x"),
        pd.DataFrame({"x": [0.5, 1]}),
        pl.DataFrame({"x": [0.5, 1.0]}),
        pa.table({"x": [0.5, 1]}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_segments_come_with_their_names_and_may_be_fractions(segments):
    assert texts(request(segments=segments).segments["x"]) == ["0.5", "1"]


def test_segments_without_names_are_refused():
    for segments in (pd.Series(["a", "b"]), np.array(["a", "b"]), ["a", "b"]):
        assert "expected names" in str(refusal(request, segments=segments))


def test_labels_that_differ_in_trailing_zeros_are_found():
    labels = ["1.5", "15", "150", None, "1.50", "1.05", "v1.5", "v1.50", "-2,250", "-2,25"]
    assert zero_twins(labels) == [("1.5", "1.50"), ("-2,250", "-2,25")]


def test_a_float_has_one_label_whoever_wrote_it():
    draw = np.random.default_rng(0)
    scales = draw.integers(-30, 14, 300)
    digits = draw.integers(-9999, 9999, 300)
    floats = [float(f"{d}e{scale - 3}") for d, scale in zip(digits, scales, strict=True)]
    floats += [1e-5, 123456789012.5, 1e-300, *(draw.normal(size=20) * 1e-7).tolist()]
    expected = Labels.of(floats, "").all_texts()
    assert list(map(float, expected)) == floats
    for written in (
        pd.Series(floats).to_csv(index=False, header=False).split(),
        pl.DataFrame({"x": floats}).write_csv(include_header=False).split(),
        [f"{each:.18e}" for each in floats],
        [f"{Decimal(repr(each)):E}" if abs(each) < 1e-4 else repr(each) for each in floats],
    ):
        for column in (written, pd.Series(written, dtype="category")):
            assert Labels.of(column, "").all_texts() == expected
