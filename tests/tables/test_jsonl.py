import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqerr
from sqerr.tables.columns import Column
from sqerr.tables.query import Dialect, TableQuery
from sqerr.tables.readers import chunks, read_pieces, read_schema
from sqerr.tables.storage.sources import Source
from tests.support import read_batch, refusal

GOOD = '{"y_true": 1, "y_pred": 2}'


def written(records, kind, **options):
    if kind == "json":
        return json.dumps(records, **options).encode()
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def column(content, kind, name, *, is_label=False):
    query = TableQuery([Column("field", name, is_label)], {}, Dialect())
    pieces = read_pieces(Source(content, kind), query)
    return [value for piece in pieces for value in piece.columns[0].to_pylist()]


@pytest.mark.parametrize("kind", ["json", "jsonl"])
@pytest.mark.parametrize(
    ("given", "numbers"),
    [
        (["2.5", "-1e3", None], [2.5, -1000, np.nan]),
        (["2.5", "", " 3 ", "NA"], [2.5, np.nan, 3, np.nan]),
        ([[2.5], None, [None]], [2.5, np.nan, np.nan]),
        ([[[2.5]], [[3]]], [2.5, 3]),
        ([True, False], [1, 0]),
        ([None, 1, "2", [3], ["4"], True, np.nan], [np.nan, 1, 2, 3, 4, 1, np.nan]),
    ],
)
def test_numbers_as_servers_write_them(kind, given, numbers):
    content = written([{"out": {"p": value}} for value in given] + [{"out": None}, {}], kind)
    found = np.array(column(content, kind, "out.p"), float)
    np.testing.assert_array_equal(found, [*numbers, np.nan, np.nan])


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ([1.5, 12345678901.0, None], ["1.5", "12345678901", None]),
        ([1.0, 2**53 + 1], ["1", "9007199254740993"]),
        ([7, "007", True], ["7", "007", "true"]),
        (["2026-01-01T00:00:00"], ["2026-01-01T00:00:00"]),
    ],
)
def test_labels_are_text(given, labels):
    content = written([{"id": value} for value in given], "jsonl")
    assert column(content, "jsonl", "id", is_label=True) == labels


def test_a_key_with_a_dot_comes_before_a_nested_field():
    content = written([{"a": None}, {"a": {"b": 1, "c": 2}, "a.b": 3}], "json")
    assert read_schema(Source(content, "json"), TableQuery([], {}, Dialect())).names == [
        "a.c",
        "a.b",
    ]
    assert column(content, "json", "a.b")[1] == 3


@pytest.mark.parametrize(
    ("second", "status", "words"),
    [
        ('{"y_true": 1, "y_pred": NaN}', 422, "line 3, column 'y_pred': the value is missing"),
        ('{"y_true": 1}', 422, "line 3, column 'y_pred': the value is missing"),
        ('{"y_true": 1, "y_pred": "1,250"}', 422, "line 3, column 'y_pred': expected a number"),
        ('{"y_true": 1, "y_pred": [1, 2]}', 422, "line 3, column 'y_pred': expected a number"),
        ('{"y_true": 1, "y_pred": 1, "y_pred": 2}', 400, "line 3: a key"),
        ('{"y_true": 1, "y_p', 400, "line 3"),
        ("null", 400, "line 3: not an object"),
        ('{"y_true": 1, "y_pred": "", "z":' + "[" * 10**6, 400, "line 3"),
        ('{"z":' + "[" * 10**6, 400, "line 3"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("between", ["", GOOD])
def test_json_lines_name_the_line(http, between, second, status, words):
    body = f"{GOOD}\n{between}\n{second}\n"
    answer = http.post("/v1/score", data=body, content_type="application/x-ndjson")
    assert answer.status_code == status
    assert words in answer.json["detail"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[]", "empty"),
        (f"[{GOOD}, {GOOD}", "cut short"),
        (f"[{GOOD}][{GOOD}]", "more follows"),
        (f"[{GOOD}}}", "more follows"),
        (f"[{GOOD},]", "row 1"),
        (f"[{GOOD} {GOOD}]", "row 0"),
        (f"[{GOOD}, null]", "row 1: not an object"),
        (f'[{GOOD}, {{"y_true": 1, "y_pred": "x"}}]', "row 1, column 'y_pred'"),
    ],
)
def test_faults_in_an_array(text, words):
    assert words in str(refusal(read_batch, text.encode(), "json"))


texts = st.text('a"\\,[]{}\n é', max_size=6)
extras = st.recursive(
    texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=4
)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(texts, extras), min_size=1), st.sampled_from([None, 2]), st.integers(1, 99)
)
def test_an_array_is_read_back_wherever_the_chunks_end(rows, indent, chunk_bytes):
    records = [{"id": label, "extra": extra} for label, extra in [("a" * 1000, 0), *rows]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", chunk_bytes)
        found = column(written(records, "json", indent=indent), "json", "id", is_label=True)
    assert found == [record["id"] for record in records]


def parts(folder, *texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"part-{number:05}.json").write_text(text)
    return folder


def test_parts_as_spark_writes_them(tmp_path):
    run = parts(
        tmp_path / "run",
        "",
        '{"id":1,"y_true":3,"out":{"p":2.5},"x":[1,2]}\n',
        '{"id":2,"y_true":5,"out":{"p":5},"city":"a"}\n{"id":3,"y_true":8,"out":{"p":10}}\n',
        '{"id":4,"y_true":4,"CITY":"b"}\n',
        '{"id":5,"y_true":4,"out":{"p":4},"CITY":"b"}\n',
    )
    assert "part-00003.json, line 1" in str(refusal(sqerr.score, run, y_pred="out.p"))
    assert "Did you mean 'out.p'" in str(refusal(sqerr.score, run, y_pred="out.q"))
    result = sqerr.evaluate(run, y_pred="out.p", segments=["city"], missing="drop")
    assert (result.n, result.dropped, result.scores.mse) == (4, 1, 4.25 / 4)
    assert {each.value: each.n for each in result.segments} == {None: 2, "a": 1, "b": 1}
    (labels := tmp_path / "labels.csv").write_text("id,y\n1,3\n2,5\n3,8\n4,4\n5,4\n")
    options = {"on": "id", "y_true": "y", "y_pred": "run.out.p", "missing": "drop"}
    assert sqerr.score(labels, join={"run": run}, **options).mse == 4.25 / 4


def test_parts_that_are_all_empty(tmp_path):
    assert refusal(sqerr.score, parts(tmp_path / "run", "", "\n")).code == "no-rows"
