import gzip
import io
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqerr import Client
from sqerr.operations import OPERATIONS
from sqerr.schema.json_body import write_result
from tests.support import command

PARQUET, STREAM, FILE = (
    f"application/vnd.apache.{n}" for n in ("parquet", "arrow.stream", "arrow.file")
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


def encodings(frame):
    table = pa.Table.from_pandas(frame)
    records = "".join(json.dumps(row) + "\n" for row in frame.to_dict("records"))
    return {
        ("csv", "text/csv"): frame.to_csv().encode(),
        ("tsv", "text/tab-separated-values"): frame.to_csv(sep="\t", decimal=",").encode(),
        ("jsonl", "application/x-ndjson"): records.encode(),
        ("parquet", PARQUET): parquet(table, row_group_size=1000),
        ("arrows", STREAM): arrow(table, rows=777),
        ("feather", FILE): arrow(table, pa.ipc.new_file, compression="zstd"),
    }


REQUESTS = {
    "score": (
        {"y_true": ["y", "a"], "y_pred": ["a", "b"], "sample_weight": "w"},
        {"data_range": 9.5},
    ),
    "evaluate": (
        {
            "y_true": "y",
            "y_pred": "a",
            "baseline": "b",
            "cluster": "site",
            "segments": ["city", "site"],
            "row_id": "w",
        },
        {"require_better": True, "confidence": 0.9},
    ),
    "summarize": ({"y_true": "y", "y_pred": "a", "segments": ["city"]}, {"source": "1"}),
    "gradient": ({"y_true": "y", "y_pred": "a"}, {"loss": "huber", "hessian": True}),
    "best-constant": ({"y_true": "y", "group": "city"}, {"candidates": [1.5, -2]}),
    "ols": ({"x": ["a", "b"], "y": "y", "sample_weight": "w"}, {"fit_intercept": False}),
    "decompose": ({"y_true": "y", "y_pred": "a"}, {}),
    "bias-variance": ({"y_true": "y", "y_pred": ["a", "b"]}, {}),
    "gaussian-nll": ({"y_true": "y", "y_pred": "a"}, {"sigma": 2.5}),
    "gradient-descent": ({"x": ["a", "b"], "y": "y"}, {"optimizer": "sgd", "steps": 20}),
    "robust-fit": ({"x": ["a", "b"], "y": "y"}, {}),
    "validation-curve": ({"x": "a", "y": "y"}, {"max_degree": 2}),
}


@pytest.mark.parametrize("name", [op.name for op in OPERATIONS if op.takes_tables])
def test_equal_bits_across_formats_client_and_command(name, random, server, tmp_path):
    n = 2600
    frame = pd.DataFrame(random.normal(size=(n, 3)), columns=["y", "a", "b"])
    frame["w"], frame["site"] = random.integers(0, 5, n), random.integers(0, 30, n)
    frame["city"] = random.choice(["007", "7", "東京", ""], n)
    columns, options = REQUESTS[name]
    fields = {field: frame[names] for field, names in columns.items()} | options
    method = name.replace("-", "_")
    expected = write_result(getattr(Client(), method)(**fields))
    assert write_result(getattr(Client(server.url), method)(**fields)) == expected

    body = {
        f: frame[n].to_dict("list") if f == "segments" else frame[n].to_numpy().tolist()
        for f, n in columns.items()
    }
    assert server.post(name, body | options).content == expected
    (tmp_path / "request.json").write_text(json.dumps(body | options))
    assert command(name, tmp_path / "request.json", "--json").stdout_bytes == expected + b"\n"

    flags = ["--json"]
    for field, given_values in (columns | options).items():
        for value in given_values if isinstance(given_values, list) else [given_values]:
            flag = field.replace("_", "-")
            flags.append(
                {True: f"--{flag}", False: f"--no-{flag}"}[value]
                if isinstance(value, bool)
                else f"--{flag}={value}"
            )
    for (extension, media_type), content in encodings(frame).items():
        for suffix, data in (("", content), (".gz", gzip.compress(content, 1))):
            headers = {"Content-Encoding": "gzip"} if suffix else {}
            assert (
                server.post(
                    name, data, media_type, params=columns | options, headers=headers
                ).content
                == expected
            )
            (path := tmp_path / f"rows.{extension}{suffix}").write_bytes(data)
            assert command(name, path, *flags).stdout_bytes == expected + b"\n"
        assert command(name, "-", *flags, input=data).stdout_bytes == expected + b"\n"
    assert command(name, path, *flags, "--url", server.url).stdout_bytes == expected + b"\n"


@pytest.mark.parametrize(
    ("column", "widened"),
    [
        (pa.array(np.array([300, 0.1], np.float16)), [300, 0.0999755859375]),
        (pa.array([3e19, 0.1], pa.float32()), [float(np.float32(3e19)), float(np.float32(0.1))]),
        (pa.array([0, 255], pa.uint8()), [0, 255]),
        (pa.array([2**64 - 1, 1], pa.uint64()), [2.0**64, 1]),
        (
            pa.array([Decimal("0.1"), Decimal("123456.789012345678901")]),
            [0.1, 123456.789012345678901],
        ),
        (pa.array([1.5, 1.5]).dictionary_encode(), [1.5, 1.5]),
    ],
)
@pytest.mark.parametrize(("write", "media_type"), [(parquet, PARQUET), (arrow, STREAM)])
def test_narrow_types_widen_before_any_arithmetic(http, column, widened, write, media_type):
    table = pa.table({"y_true": [0, 0], "y_pred": column, "unread": [[1], [2]]})
    answer = http.post("/v1/gradient", data=write(table), content_type=media_type)
    assert answer.json["gradient"] == widened


@pytest.mark.parametrize(("write", "media_type"), [(parquet, PARQUET), (arrow, STREAM)])
def test_nulls_and_wrong_types(http, write, media_type):
    def post(query="", **columns):
        table = pa.table({"y_true": [1, 2, 3], "y_pred": [1, None, np.nan]} | columns)
        return http.post(f"/v1/evaluate?{query}", data=write(table), content_type=media_type).json

    assert [(e["pointer"], e["row"]) for e in post()["errors"]] == [
        ("/y_pred/1", 1),
        ("/y_pred/2", 2),
    ]
    assert post("missing=drop")["dropped"] == 2
    for column in ([True] * 3, ["1"] * 3, [[1]] * 3):
        assert "Store it as numbers" in post(y_pred=column)["detail"]
    days = pd.to_datetime(["2026-01-01", "2026-01-01 10:30", None], format="mixed")
    for column, texts in [
        (days, ["2026-01-01", "2026-01-01 10:30:00", None]),
        ([2020.0, np.nan, 2020.0], ["2020", None]),
        (pa.array(pd.Categorical(["b", None, "a"], ["a", "unused", "b"])), ["b", None, "a"]),
        (pa.array(["a", "", "a"], pa.string_view()), ["a", None]),
    ]:
        assert [s["value"] for s in post("segments=s&y_pred=y_true", s=column)["segments"]] == texts


@pytest.mark.parametrize(
    ("second", "status", "words"),
    [
        ('{"y_true": 1, "y_pred": NaN}', 422, "line 3, column 'y_pred': the value is missing"),
        ('{"y_true": 1}', 422, "line 3, column 'y_pred': the value is missing"),
        ('{"y_true": 1, "y_pred": "2"}', 422, "line 3, column 'y_pred': expected a number"),
        ('{"y_true": 1, "y_pred": true}', 422, "line 3, column 'y_pred': expected a number"),
        ('{"y_true": 1, "y_pred": 1, "y_pred": 2}', 400, "line 3: a key"),
        ('{"y_true": 1, "y_p', 400, "line 3"),
        ("null", 400, "line 3: not an object"),
        ('{"y_true": 1, "y_pred": "", "z":' + "[" * 10**6, 400, "line 3"),
        ('{"z":' + "[" * 10**6, 400, "line 3"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("between", ["", '{"y_true": 1, "y_pred": 2}'])
def test_json_lines_name_the_line(http, between, second, status, words):
    body = f'{{"y_true": 1, "y_pred": 2}}\n{between}\n{second}\n'
    answer = http.post("/v1/score", data=body, content_type="application/x-ndjson")
    assert answer.status_code == status
    assert words in answer.json["detail"]


SMALL = pa.table({"y_true": np.arange(40.0), "y_pred": np.ones(40), "s": ["a", "b"] * 20})
BINARY = [
    (PARQUET, parquet(SMALL)),
    (STREAM, arrow(SMALL, rows=10)),
    (FILE, arrow(SMALL, pa.ipc.new_file, compression="lz4")),
]


@pytest.mark.parametrize(("media_type", "content"), BINARY, ids=["parquet", "stream", "file"])
def test_a_file_cut_anywhere_is_never_scored(http, media_type, content):
    for length in range(0, len(content), 8):
        assert (
            http.post("/v1/score", data=content[:length], content_type=media_type).status_code
            == 400
        )


def test_label_types_of_polars_and_pandas(http):
    viewed = pa.DictionaryArray.from_arrays([1, 0], pa.array(["a", "b"], pa.string_view()))
    body = arrow(pa.table({"y_true": [1, 2], "g": viewed}))
    answer = http.post("/v1/best-constant?group=g", data=body, content_type=STREAM).json
    assert [group["value"] for group in answer["groups"]] == ["b", "a"]
    frame = pd.DataFrame({"y_true": [1, 2], "g": pd.period_range("2024-01", periods=2, freq="M")})
    answer = http.post(
        "/v1/best-constant?group=g", data=frame.to_parquet(), content_type=PARQUET
    ).json
    assert "Store it as text" in answer["detail"]
    for labels, first in ((frame.g, "2024-01"), (pd.cut(frame.y_true, [0, 1, 2]), "(0, 1]")):
        assert Client().best_constant(y_true=frame.y_true, group=labels).groups[0].value == first


def test_a_second_stream_is_not_ignored(http):
    assert http.post("/v1/score", data=arrow(SMALL) * 2, content_type=STREAM).status_code == 400


@settings(max_examples=600)
@given(st.sampled_from(BINARY), st.integers(0, 10**6), st.integers(0, 255))
def test_a_damaged_file_is_no_internal_error(http, file, at, byte):
    content = bytearray(file[1])
    content[at * 7919 % len(content)] = byte
    assert (
        http.post("/v1/evaluate?segments=s", data=bytes(content), content_type=file[0]).status_code
        < 500
    )


def test_small_files_that_expand_are_refused(http):
    zeros = np.zeros(13_000_000, np.int8)
    many, long = pa.table({"y_true": zeros, "y_pred": zeros}), pa.array(["x" * 2**20])
    wide = pa.table({"y_true": [1], "y_pred": [1], "s": pa.array([bytes(200 * 2**20)])})
    repeated = pa.table(
        {"y_true": zeros[:300], "y_pred": zeros[:300], "s": pa.chunked_array([long] * 300)}
    )
    delta = {
        "use_dictionary": False,
        "column_encoding": {"s": "DELTA_BYTE_ARRAY"},
        "compression": "zstd",
    }
    for media_type, content, query in [
        (PARQUET, parquet(many), ""),
        (PARQUET, parquet(repeated, **delta), "row_id=s"),
        (STREAM, arrow(many, compression="zstd"), ""),
        (STREAM, arrow(wide, compression="zstd"), "row_id=s"),
        (FILE, arrow(wide, pa.ipc.new_file, compression="zstd"), "row_id=s"),
    ]:
        assert len(content) < 100_000
        answer = http.post(f"/v1/evaluate?{query}", data=content, content_type=media_type)
        assert answer.status_code == 413
