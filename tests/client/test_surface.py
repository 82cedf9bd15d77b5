"""The functions and types that `sqerr` exports, held to the requests and results behind them."""

import inspect
import pydoc
import re
import subprocess
import sys
from typing import get_args, get_type_hints

import numpy as np
import pytest

import sqerr
from sqerr.client.arguments import TableKeywords
from sqerr.operations import OPERATIONS
from sqerr.schema.results import Record
from sqerr.tables.query import TableOptions
from tests.support import refusal

each_operation = pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.name)


def function_of(operation):
    return getattr(sqerr, operation.name.replace("-", "_"))


def keywords_of(operation):
    parameters = inspect.signature(function_of(operation)).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


@each_operation
def test_parameters_and_defaults_are_those_of_the_request(operation):
    model = operation.request
    fields = {name: f for name, f in model.model_fields.items() if not model.is_internal(name)}
    expected = {name: None if f.is_required() else f.default for name, f in fields.items()}
    assert keywords_of(operation) == expected
    assert get_type_hints(function_of(operation))["return"] is operation.result


@each_operation
def test_checkers_know_every_keyword(operation):
    (typed_dict,) = get_args(get_type_hints(function_of(operation))["keywords"])
    reading = TableKeywords.__annotations__ if operation.takes_tables else ["encoding"]
    history = ["history"] if operation.request.field_with("scale") else []
    known = {name for name in get_type_hints(typed_dict) if not operation.request.is_internal(name)}
    assert known == {*keywords_of(operation), *reading, *history}


@each_operation
def test_each_argument_arrives(operation, monkeypatch):
    class ArrivedError(Exception):
        pass

    def record(fields):
        raise ArrivedError(fields)

    monkeypatch.setattr(operation.request, "parse", record)
    marks = operation.request.data_fields()
    given = {}
    for number, name in enumerate(keywords_of(operation), 2000):
        column = np.array([float(number)])
        if name in marks:
            given[name] = {"a": column} if marks[name].named else column
        else:
            given[name] = {"names": {"y": "z"}, "summaries": [{}]}.get(name, [number])
    given.pop("origin", None)  # it arrives as a segment of horizons: see test_origin.py
    with pytest.raises(ArrivedError) as caught:
        function_of(operation)(**given)
    assert caught.value.args[0] == given


@each_operation
def test_help_explains_every_parameter(operation):
    text = pydoc.render_doc(function_of(operation), renderer=pydoc.plaintext)
    heads = re.findall(r"^ {4}(\w[\w, ]*) : ", text, re.MULTILINE)
    described = [name for head in heads for name in head.split(", ")]
    assert sorted(described) == sorted(["data", *keywords_of(operation)])
    assert re.search(r"Parameters\n.*Returns\n.*Examples\n", text, re.DOTALL)
    assert "numpy._typing" not in text


def test_help_explains_the_reading_options():
    assert set(TableOptions.model_fields) <= set(TableKeywords.__annotations__)
    heads = re.findall(r"^ {4}(\w[\w, ]*) : ", sqerr.score.__doc__, re.MULTILINE)
    assert ", ".join(heads).split(", ") == list(TableKeywords.__annotations__)


def records_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, Record):
        yield annotation
        for name, field in annotation.model_fields.items():
            if name != "summary":
                yield from records_in(field.annotation)
    for part in get_args(annotation):
        yield from records_in(part)


@each_operation
def test_every_type_in_an_answer_is_exported(operation):
    for record in records_in(operation.result):
        assert getattr(sqerr, record.__name__) is record


def test_every_export_exists():
    exports = {name: getattr(sqerr, name) for name in sqerr.__all__}
    assert set(exports) <= set(dir(sqerr))
    assert all(issubclass(v, sqerr.SqerrError) for n, v in exports.items() if n.endswith("Error"))


def test_no_library_of_frames_is_needed():
    program = (
        "import sys, sqerr; assert 'numpy' not in sys.modules;"
        "print(sqerr.score(y_true=[3, 5], y_pred=[1, 5]).mse,"
        "sorted({'pandas', 'polars', 'xarray', 'torch', 'flask', 'requests'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2.0 []\n"


@pytest.mark.parametrize(
    ("arguments", "code", "pointer"),
    [
        ({"max_rsme": 1}, "unknown-field", "/max_rsme"),
        ({"delimiter": ";"}, "conflicting-fields", "/delimiter"),
        ({"y_true": "price"}, "invalid-value", "/y_true"),
        ({"y_pred": None}, "invalid-value", "/y_pred"),
        ({"segments": ["city"]}, "invalid-value", "/segments"),
        ({"require_better": 0}, "invalid-value", "/require_better"),
        ({"data": np.ones(2)}, "invalid-value", ""),
        ({"data": "a.csv", "format": "xlsx"}, "invalid-value", "/format"),
    ],
)
def test_slips_are_sqerr_errors(arguments, code, pointer):
    error = refusal(sqerr.evaluate, **{"y_true": [1, 2], "y_pred": [1, 3]} | arguments)
    assert (error.code, error.errors[0].pointer) == (code, pointer)


def test_options_may_be_numpys():
    price = np.arange(8.0)
    result = sqerr.evaluate(
        y_true=price,
        y_pred=price + 1,
        segments={"price": price},
        bins={"price": np.array([2, 6])},
        max_mse=np.float32(2),
        worst_rows=np.int64(1),
        independent=np.True_,
        na_values=(-1, -2),
    )
    assert ([each.n for each in result.segments], len(result.worst_rows)) == ([2, 4, 2], 1)
    assert result.gate


def test_arrays_by_position_are_shown_the_way():
    assert "score(y_true=..., y_pred=...)" in str(refusal(sqerr.score, [1, 2], [1, 3]))
    assert "ols(x=..., y=...)" in str(refusal(sqerr.Client().ols, [1, 2], [1, 3]))
