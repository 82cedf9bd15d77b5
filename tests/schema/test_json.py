"""The sliced JSON reader against the standard library's."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqerr import SqerrError
from sqerr.operations.evaluate import EvaluateRequest
from sqerr.operations.score import ScoreRequest
from sqerr.schema import json_arrays
from sqerr.schema.json_body import read_fields
from sqerr.schema.limits import Budget
from tests.support import refusal

numbers = (
    st.none() | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**30), 10**30)
)
matrices = st.integers(1, 4).flatmap(
    lambda k: st.lists(st.lists(numbers, min_size=k, max_size=k), min_size=1)
)


@pytest.fixture(autouse=True, params=[5, 2**17], scope="module")
def slice_size(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_arrays, "_SLICE", request.param)
        yield


def read(text, model=ScoreRequest, budget=None):
    return read_fields(
        text if isinstance(text, bytes) else text.encode(), model, budget or Budget()
    )


@given(st.lists(numbers) | matrices, st.sampled_from([None, 2]))
def test_numbers_keep_their_bits(value, indent):
    fields = read(
        "\ufeff" + json.dumps({"y_true": value, "y_pred": value, "missing": "drop"}, indent=indent)
    )
    np.testing.assert_array_equal(fields["y_pred"], np.array(value, dtype=float), strict=True)
    assert fields["missing"] == "drop"


@given(st.lists(st.none() | st.booleans() | st.integers() | st.text('a,"\\[]{}é語 ')))
def test_labels_become_text(labels):
    found = read(json.dumps({"segments": {"a]": labels}}), EvaluateRequest)["segments"]["a]"]
    texts = [v if v is None or isinstance(v, str) else json.dumps(v) for v in labels]
    assert found.all_texts() == [(text or "").strip() or None for text in texts]


@pytest.mark.parametrize("label", ["[1, 2]", '{"a": "b,c"}', "1e999"])
def test_a_fault_among_labels_is_placed(label):
    body = f'{{"segments": {{"a/b": ["x,y", 1.5, null, {label}, "z"]}}}}'
    assert refusal(read, body, EvaluateRequest).errors[0].pointer == "/segments/a~1b/3"


def test_null_is_told_from_every_number():
    values = read('{"y_true": [9e99, null, 9E+99], "missing": "drop"}')["y_true"]
    np.testing.assert_array_equal(values, [9e99, np.nan, 9e99])
    for item in ("-null", "1null", "null0", "nul", "n", "nan", "nullnull", "null.5", "1.null"):
        for body in (f'{{"y_true": [{item}, 9e99]}}', f'{{"y_true": [{item}]}}'):
            assert refusal(read, body).code == "unreadable-body"


@settings(max_examples=1500)
@given(
    st.sampled_from(
        [
            '{"y_true": [1, 2.5, null], "y_pred": [[1, 2], [3, -4e1]], "data_range": 1}',
            '{"y_pred":[[1],[2],[3]],"y_true":[7]}',
            '{"missing": "drop", "data_range": 1e2, "y_pred": [null, 1], "y_true": [null]}',
        ]
    ),
    st.lists(
        st.tuples(
            st.integers(0, 80),
            st.integers(0, 3),
            st.sampled_from([*'[]{},:" 1-.e\\', "", "true", "null", "[]", "\0"]),
        ),
        max_size=3,
    ),
)
def test_a_damaged_body_is_read_as_json_reads_it_or_refused(text, edits):
    for at, length, insert in edits:
        text = text[:at] + insert + text[at + length :]
    try:
        fields = read(text)
    except SqerrError:
        return
    expected = json.loads(text)
    assert fields.keys() == expected.keys()
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            assert "true" not in json.dumps(expected[name])
            np.testing.assert_array_equal(value, np.array(expected[name], dtype=float), strict=True)
        else:
            assert value == expected[name]


@pytest.mark.parametrize(
    ("array", "code", "pointer"),
    [
        ("[1, 2, 3, true]", "invalid-value", "/3"),
        ('[1, 2, 3, "4,5"]', "invalid-value", "/3"),
        ("[1, 2, 3, {}]", "invalid-value", "/3"),
        ("[1, 2, 3, 1e999]", "invalid-value", "/3"),
        ("[1, 2, 3, [4]]", "shape-mismatch", "/3"),
        ("[[1, 2], [3, false]]", "invalid-value", "/1/1"),
        ('[[1, 2], ["3", 4]]', "invalid-value", "/1/0"),
        ("[[1, 2], [3, 1e999]]", "invalid-value", "/1/1"),
        ("[[1, 2], [3], [4, 5, 6]]", "shape-mismatch", "/1"),
        ("[[1, 2], [3, 4], [5]]", "shape-mismatch", "/2"),
        ("[[1, 2], [3, 4, 5]]", "shape-mismatch", "/1"),
        ("[[1, 2], 3]", "shape-mismatch", "/1"),
        ("[[1], 2, [3]]", "shape-mismatch", "/1"),
        ("[[1], []]", "shape-mismatch", "/1"),
        ("[[[1]]]", "shape-mismatch", "/0"),
    ],
)
def test_a_fault_is_placed(array, code, pointer):
    error = refusal(read, f'{{"y_true": {array}}}')
    assert (error.code, error.errors[0].pointer) == (code, f"/y_true{pointer}")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"y_true": [1, NaN]}', "NaN at byte 15 is not JSON. Send null"),
        ('{"y_true": [1], "y_true": [2]}', "twice"),
        ('{"y_true": [1]} {}', "Send one whole JSON object"),
        ("", "Send one whole JSON object"),
        ('{"y_true": ' + "[" * 1_000_000, "nested too deeply"),
        ('{"y_true": [1]}'.encode("utf-16"), "--encoding"),
        (b'{"missing": "\xe9"}', "--encoding"),
    ],
    ids=range(7),
)
def test_unreadable_bodies(body, words):
    error = refusal(read, body)
    assert error.code == "unreadable-body"
    assert words in str(error)


@pytest.mark.parametrize(
    "fields",
    [
        {"y_true": [0] * 101},
        {"y_true": [[0]] * 101},
        {"row_id": ["x" * 900]},
        {"missing": [0] * 400},
    ],
)
def test_every_kind_of_value_counts_against_the_budget(fields):
    assert refusal(read, json.dumps(fields), EvaluateRequest, Budget(100)).code == "too-large"
