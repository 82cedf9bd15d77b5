import io
import struct
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqerr.schema.limits import Budget
from sqerr.tables.columns import Column
from sqerr.tables.query import Dialect, TableQuery
from sqerr.tables.readers import read_pieces, read_schema
from sqerr.tables.storage.sources import Source
from tests.support import read_batch, refusal

PARQUET, STREAM, FILE = (
    f"application/vnd.apache.{name}" for name in ("parquet", "arrow.stream", "arrow.file")
)


def parquet(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def arrow(table, new=pa.ipc.new_stream, rows=None, **options):
    sink = io.BytesIO()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows)
    return sink.getvalue()


def limited():
    return Budget(10**6, inflated_bytes=2**20)


both_formats = pytest.mark.parametrize(("write", "kind"), [(parquet, "parquet"), (arrow, "arrow")])


@both_formats
@pytest.mark.parametrize(
    ("column", "widened"),
    [
        (pa.array(np.array([300, 0.1], np.float16)), [300, 0.0999755859375]),
        (pa.array([3e19, 0.1], pa.float32()), [float(np.float32(3e19)), float(np.float32(0.1))]),
        (pa.array([0, 255], pa.uint8()), [0, 255]),
        (pa.array([2**64 - 1, 1], pa.uint64()), [2.0**64, 1]),
        (pa.array(map(Decimal, ["0.1", "123456.789012345678901"])), [0.1, 123456.789012345678901]),
        (pa.array([1.5, 1.5]).dictionary_encode(), [1.5, 1.5]),
        (pa.array([True, None]), [1, np.nan]),
        (pa.array([None, [2]]), [np.nan, 2]),
        (pa.array([[[None]], [[2.5]]]), [np.nan, 2.5]),
        (pa.array([[1], [2]], pa.list_(pa.float32(), 1)), [1, 2]),
        (pa.FixedShapeTensorArray.from_numpy_ndarray(np.array([[1.0], [2.0]])), [1, 2]),
    ],
)
def test_what_counts_as_a_number(column, widened, write, kind):
    content = write(pa.table({"y_true": [0, 0], "y_pred": column, "unread": [[1, 2], [2]]}))
    for budget in (Budget(), limited()):
        found = read_batch(content, kind, budget=budget).fields["y_pred"]
        np.testing.assert_array_equal(found, widened)


@both_formats
@pytest.mark.parametrize(
    ("column", "words"),
    [
        (["1", "2"], "Store it as numbers"),
        ([["1"], ["2"]], "Store it as numbers"),
        ([[1], [2, 3]], "a list of 2 values"),
        ([[], [2, 3]], "a list of 0 values"),
        ([{"mean": 1}, {"mean": 2}], "'y_pred.mean'"),
    ],
)
def test_what_is_no_number(column, words, write, kind):
    content = write(pa.table({"y_true": [0, 0], "y_pred": column}))
    assert words in str(refusal(read_batch, content, kind))


@both_formats
def test_fields_of_structs(write, kind):
    inner = pa.array([{"y": 1, "deep": {"p": [4.0]}}, {"y": 2, "deep": {"p": [5.0]}}])
    seen = pa.StructArray.from_arrays(inner.flatten(), ["y", "deep"], mask=pa.array([False, True]))
    content = write(pa.table({"a": seen, "b": inner, "b.y": [7, 8]}))
    names = read_schema(Source(content, kind), TableQuery([], {}, Dialect())).names
    assert names == ["a.y", "a.deep.p", "b.deep.p", "b.y"]
    fields = read_batch(content, kind, budget=limited(), y_true="b.y", y_pred="A.deep.P").fields
    np.testing.assert_array_equal([fields["y_true"], fields["y_pred"]], [[7, 8], [4, np.nan]])


def test_only_the_categories_of_pandas_are_dictionaries():
    frame = pd.DataFrame({"rooms": [3, 3, 4] * 50, "zone": pd.Categorical([7, None, 9] * 50)})
    query = TableQuery([Column("x", name, is_label=False) for name in frame], {}, Dialect())
    (piece,) = read_pieces(Source(frame.to_parquet(), "parquet"), query)
    assert [pa.types.is_dictionary(values.type) for values in piece.columns] == [False, True]
    assert piece.columns[1].to_pylist()[:3] == [7, None, 9]


@pytest.mark.parametrize(("write", "media_type"), [(parquet, PARQUET), (arrow, STREAM)])
def test_nulls_and_label_types(http, write, media_type):
    def post(query="", **columns):
        table = pa.table({"y_true": [1, 2, 3], "y_pred": [1, None, np.nan]} | columns)
        return http.post(f"/v1/evaluate?{query}", data=write(table), content_type=media_type).json

    places = [(fault["pointer"], fault["row"]) for fault in post()["errors"]]
    assert places == [("/y_pred/1", 1), ("/y_pred/2", 2)]
    assert post("missing=drop")["dropped"] == 2
    days = pd.to_datetime(["2026-01-01", "2026-01-01 10:30", None], format="mixed")
    for column, texts in [
        (days, ["2026-01-01", "2026-01-01 10:30:00", None]),
        ([2020.0, np.nan, 2020.0], ["2020", None]),
        (pa.array(pd.Categorical(["b", None, "a"], ["a", "unused", "b"])), ["b", None, "a"]),
        (pa.array(["a", "", "a"], pa.string_view()), ["a", None]),
    ]:
        segments = post("segments=s", s=column, y_pred=[1, 2, 3])["segments"]
        assert [segment["value"] for segment in segments] == texts
    assert post("segments=s", s=[["a"]] * 3)["status"] == 422


def test_label_types_of_polars_and_pandas(http, client):
    viewed = pa.DictionaryArray.from_arrays([1, 0], pa.array(["a", "b"], pa.string_view()))
    body = arrow(pa.table({"y_true": [1, 2], "g": viewed}))
    answer = http.post("/v1/best-constant?group=g", data=body, content_type=STREAM).json
    assert [group["value"] for group in answer["groups"]] == ["b", "a"]
    frame = pd.DataFrame({"y_true": [1, 2], "g": pd.period_range("2024-01", periods=2, freq="M")})
    answer = http.post("/v1/best-constant?group=g", data=frame.to_parquet(), content_type=PARQUET)
    assert "Store it as text" in answer.json["detail"]
    for labels, first in ((frame.g, "2024-01"), (pd.cut(frame.y_true, [0, 1, 2]), "(0, 1]")):
        assert client.best_constant(y_true=frame.y_true, group=labels).groups[0].value == first


SMALL = pa.table({"y_true": np.arange(40.0), "y_pred": np.ones(40), "s": ["a", "b"] * 20})
BINARY = [
    (PARQUET, parquet(SMALL)),
    (STREAM, arrow(SMALL, rows=10)),
    (FILE, arrow(SMALL, pa.ipc.new_file, compression="lz4")),
]


@pytest.mark.parametrize(("media_type", "content"), BINARY, ids=["parquet", "stream", "file"])
def test_a_file_cut_anywhere_is_never_scored(http, media_type, content):
    for length in range(0, len(content), 8):
        answer = http.post("/v1/score", data=content[:length], content_type=media_type)
        assert answer.status_code == 400


def test_a_second_stream_is_not_ignored(http):
    assert http.post("/v1/score", data=arrow(SMALL) * 2, content_type=STREAM).status_code == 400


def test_a_page_that_fails_its_checksum_is_refused(http):
    content = parquet(SMALL, write_page_checksum=True, compression="none")
    damaged = content.replace(struct.pack("<d", 17), struct.pack("<d", 71))
    assert http.post("/v1/score", data=content, content_type=PARQUET).status_code == 200
    assert http.post("/v1/score", data=damaged, content_type=PARQUET).status_code == 400


@settings(max_examples=600)
@given(st.sampled_from(BINARY), st.integers(0, 10**6), st.integers(0, 255))
def test_a_damaged_file_is_no_internal_error(http, file, at, byte):
    media_type, content = file[0], bytearray(file[1])
    content[at * 7919 % len(content)] = byte
    answer = http.post("/v1/evaluate?segments=s", data=bytes(content), content_type=media_type)
    assert answer.status_code < 500


def test_small_files_that_expand_are_refused(http):
    zeros = np.zeros(13_000_000, np.int8)
    many = pa.table({"y_true": zeros, "y_pred": zeros})
    wide = pa.table({"y_true": [1], "y_pred": [1], "s": pa.array([bytes(200 * 2**20)])})
    long = pa.chunked_array([pa.array(["x" * 2**20])] * 300)
    repeated = pa.table({"y_true": zeros[:300], "y_pred": zeros[:300], "s": long})
    delta = {"use_dictionary": False, "column_encoding": {"s": "DELTA_BYTE_ARRAY"}}
    for media_type, content, query in [
        (PARQUET, parquet(many), ""),
        (PARQUET, parquet(repeated, compression="zstd", **delta), "row_id=s"),
        (STREAM, arrow(many, compression="zstd"), ""),
        (STREAM, arrow(wide, compression="zstd"), "row_id=s"),
        (FILE, arrow(wide, pa.ipc.new_file, compression="zstd"), "row_id=s"),
    ]:
        assert len(content) < 100_000
        answer = http.post(f"/v1/evaluate?{query}", data=content, content_type=media_type)
        assert answer.status_code == 413


def varint(number, length):
    """A positive integer in Thrift's compact protocol, padded to a length."""
    sevens = [(2 * number >> 7 * place) & 0x7F for place in range(length)]
    return bytes([*(seven | 0x80 for seven in sevens[:-1]), sevens[-1]])


WITH_A_LONG_TEXT = pa.table({"y_true": [1.0], "y_pred": [3.0], "s": ["x" * 2**22]})


def test_a_column_that_is_not_read_may_have_any_size():
    content = parquet(WITH_A_LONG_TEXT)
    batch = read_batch(content, "parquet", budget=limited(), independent="true")
    assert batch.fields["y_pred"].tolist() == [3]
    assert "`independent`" in str(refusal(read_batch, content, "parquet", budget=limited()))


def test_a_footer_that_understates_its_pages_is_not_believed():
    content = parquet(WITH_A_LONG_TEXT, compression="zstd")
    group = pq.read_metadata(io.BytesIO(content)).row_group(0)
    for size in (group.total_byte_size, group.column(2).total_uncompressed_size):
        content = content.replace(varint(size, 4), varint(50, 4))
    forged = pq.read_metadata(io.BytesIO(content)).row_group(0)
    assert (forged.total_byte_size, forged.column(2).total_uncompressed_size) == (50, 50)
    error = refusal(read_batch, content, "parquet", budget=limited(), row_id="s")
    assert "after decompression" in str(error)


def test_a_footer_that_itself_expands_is_refused():
    footer = b"\x26\x00\x00" * 300_000
    content = b"PAR1" + footer + struct.pack("<I", len(footer)) + b"PAR1"
    assert refusal(read_batch, content, "parquet", budget=limited()).code == "too-large"


def test_a_list_of_countless_nulls_is_refused():
    lists = pa.ListArray.from_arrays([0, 10**6], pa.nulls(10**6, pa.float64()))
    content = parquet(pa.table({"y_true": [1.0], "y_pred": lists}))
    assert refusal(read_batch, content, "parquet", budget=limited()).code == "too-large"


@pytest.mark.parametrize(
    ("encoding", "earlier_lists"),
    [("DELTA_LENGTH_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 1)],
)
def test_a_page_that_overstates_its_lengths_is_refused(encoding, earlier_lists):
    table = pa.table({"y_true": [1.0], "y_pred": [1.0], "s": ["x" * 50]})
    content = parquet(
        table, compression="none", use_dictionary=False, column_encoding={"s": encoding}
    )
    at = content.index(b"\x80\x01\x04\x01") + 5 * earlier_lists
    forged = varint(2**22, 4) + b"\x01" + varint(2**22, 4) + bytes(3)
    content = content[:at] + forged + content[at + len(forged) :]
    error = refusal(read_batch, content, "parquet", budget=limited(), row_id="s")
    assert "a page is damaged" in str(error)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("compression", ["none", "snappy", "lz4", "zstd"])
@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"])
def test_pages_of_every_kind_pass_under_a_limit(random, version, compression, encoding):
    y = random.normal(size=3000)
    labels = pa.array(y.astype(str), mask=(y > 1) | (np.arange(3000) >= 2500))
    content = parquet(
        pa.table({"y_true": y, "y_pred": -y, "s": labels}),
        compression=compression,
        data_page_version=version,
        use_dictionary=not encoding,
        column_encoding=encoding and {"s": encoding},
        dictionary_pagesize_limit=2000,
        data_page_size=1000,
        row_group_size=2500,
        write_page_checksum=True,
    )
    fields = read_batch(content, "parquet", budget=limited(), row_id="s").fields
    assert fields["y_pred"].tolist() == (-y).tolist()


def test_int96_holds_the_first_and_the_last_year():
    days = [datetime(1, 1, 1), datetime(2026, 1, 1, 2, 3, 4), datetime(9999, 12, 31)]
    until = pa.array(days, pa.timestamp("us"))
    table = pa.table({"until": until, "y_true": [1, 2, 3], "y_pred": [1, 2, 4]})
    content = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    found = read_batch(content, "parquet", segments="until").fields["segments"]["until"]
    assert found.all_texts() == ["0001-01-01", "2026-01-01 02:03:04", "9999-12-31"]
