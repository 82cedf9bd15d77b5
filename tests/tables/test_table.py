"""What every table offers: its schema, and rows that a step can wrap."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqerr
from sqerr.operations import OPERATIONS
from sqerr.operations.score import SCORE
from sqerr.tables.opening import dataset_of, find_input
from tests.support import refusal
from tests.tables.test_copies import WRITERS, write

FRAME = pd.DataFrame(
    {
        "y_true": [1, 2.5, None],
        "y_pred": [2.0, 0.5, 1.5],
        "shop": [7, 8, 9],
        "zip": ["01234", "10115", None],
        "is_open": [True, False, True],
        "day": pd.to_datetime(["2026-01-02", "2026-01-28", None]),
    }
)
KINDS = dict(
    zip(FRAME, ["numbers", "numbers", "whole numbers", "labels", "labels", "dates"], strict=True)
)


def kinds(*inputs, **given):
    dataset = dataset_of(SCORE.request, given, inputs)
    schema = dataset.tables[0].schema(dataset.query)
    # Only a format with types has floats, and their values here are numbers like any others.
    return {name: schema.kind_of(name).replace("floats", "numbers") for name in schema.names}


@pytest.mark.parametrize("extension", WRITERS)
def test_the_schema_of_a_file_and_its_folder(tmp_path, extension):
    write(FRAME, tmp_path / f"week=3/part.{extension}")
    assert kinds(find_input(tmp_path)) == KINDS | {"week": "whole numbers"}


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        pa.table,
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        lambda frame: pytest.importorskip("dask.dataframe").from_pandas(frame),
    ],
)
def test_the_schema_of_a_frame(convert):
    assert kinds(find_input(convert(FRAME))) == KINDS


def test_the_schema_of_a_join_has_the_names_that_a_request_can_use():
    other = pd.DataFrame({"shop": [7], "y_pred": [1], "tags": [[1, 2]]})
    expected = {name: kind for name, kind in KINDS.items() if name != "y_pred"}
    expected |= {"old.y_pred": "numbers", "new.y_pred": "whole numbers", "tags": "other"}
    assert kinds(find_input(FRAME, "old"), find_input(other, "new"), on="shop") == expected


def test_a_field_has_one_role_in_every_operation():
    roles = {}
    for operation in OPERATIONS:
        for name, data in operation.request.data_fields().items():
            assert roles.setdefault(name, data.role) == data.role, (operation.name, name)
    without = {name for name, role in roles.items() if role == "other"}
    assert not without & {"y_true", "y_pred", "baseline", "models", "cluster", "segments", "row_id"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "the file is empty"),
        ("a,b\n1,2\n", "no JSON array or object"),
        ('{"a": [1', "no JSON array or object"),
        ('{"a": [1]}', "one JSON object is a request"),
    ],
)
def test_only_a_json_object_is_called_a_request(tmp_path, text, said):
    (path := tmp_path / "rows.json").write_text(text)
    assert said in str(refusal(sqerr.score, path, y_true="a", y_pred="b"))
