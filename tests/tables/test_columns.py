import pyarrow as pa
import pytest

from sqerr.evaluation.requests import EvaluationData, RankingData
from sqerr.operations.ols.request import OlsRequest
from sqerr.tables.columns import Column, find_columns, has_column, pick_columns
from sqerr.tables.schemas import schema_of_fields
from tests.support import refusal


def wanted(**fields):
    marks = {
        **OlsRequest.data_fields(),
        **RankingData.data_fields(),
        **EvaluationData.data_fields(),
    }
    return [
        Column(field, name, False, role=marks[field].role)
        for field, names in fields.items()
        for name in names.split()
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"y_true": "price", "y_pred": "price"},
        {"y_true": "price", "y_pred": "PRICE"},
        {"y_true": "price", "y_pred": "a", "baseline": "Price"},
        {"y_true": "price", "models": "a price"},
        {"y_true": "price a", "y_pred": "b a"},
        {"x": "a price", "y": "price"},
    ],
)
def test_no_column_predicts_itself(fields):
    error = refusal(find_columns, wanted(**fields), ["price", "a", "b"])
    assert error.code == "conflicting-fields"
    assert "`join` and `on`" in str(error)


def test_columns_that_may_be_shared():
    assert find_columns(wanted(y_true="y a", y_pred="a b"), ["y", "a", "b"]) == [0, 1, 1, 2]
    assert find_columns(wanted(y_true="y", y_pred="Y", baseline="Y"), ["y", "Y"]) == [0, 1, 1]
    assert find_columns(wanted(y_true="y", sample_weight="y"), ["y"]) == [0, 0]


@pytest.mark.parametrize(
    "fields", [{"y_true": "price", "y_pred": "prices"}, {"y_true": "prices", "y_pred": "price"}]
)
def test_no_hint_leads_to_the_other_roles_column(fields):
    error = refusal(find_columns, wanted(**fields), ["id", "price", "priced"])
    hint = "there is no column 'prices'. Did you mean 'priced'?"
    assert error.errors[0].detail == hint
    assert "`join`" in str(refusal(find_columns, wanted(**fields), ["price"]))


def test_columns_of_a_table_in_memory():
    table = pa.table({"out": [{"p": 1}, None], "y": [3, 4]})
    assert has_column(" OUT.p", schema_of_fields(table.schema).names)
    assert not has_column("p", schema_of_fields(table.schema).names)
    for rows in (table, table.to_batches()[0]):
        piece = pick_columns(wanted(y_true="y", y_pred="out.p"), rows)
        assert [values.to_pylist() for values in piece.columns] == [[3, 4], [1, None]]
