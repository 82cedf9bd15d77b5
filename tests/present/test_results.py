"""What every result does in Python."""

import subprocess
import sys

import numpy as np
import pytest

import sqerr
from sqerr.operations import OPERATIONS
from sqerr.present.labels import shortened_apart

ROWS = {"y_true": [3, 5, 8, 4], "y_pred": [2, 5, 10, 4], "baseline": [1, 2, 3, 4]}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_every_result_shows_itself_and_equals_its_twin(operation):
    result, twin = (
        operation.run(operation.request.parse(operation.example_request)) for _ in range(2)
    )
    assert result == twin
    assert result != twin.model_copy(update={"n": 99})
    assert repr(result).startswith(f"<{type(result).__name__}: n={result.n}")
    assert len(repr(result)) < 160
    assert ["n", str(result.n)] in [line.split() for line in str(result).splitlines()]
    assert result._repr_html_().lstrip().startswith('<div class="sqerr')
    assert np.isfinite(list(result.metrics().values())).all()


def test_arrays_are_compared_by_value():
    first = sqerr.gradient(y_true=[1, 2], y_pred=[2, 3])
    assert first != sqerr.gradient(y_true=[1, 2], y_pred=[0, 3])
    assert first != "text"


def test_metrics_are_flat():
    metrics = sqerr.evaluate(**ROWS, max_mse=1).metrics()
    assert (metrics["mse"], metrics["comparison.baseline_mse"]) == (5 / 4, 38 / 4)
    assert metrics["gate.passed"] == 0
    assert metrics["mse_interval.low"] < 5 / 4 < metrics["mse_interval.high"]
    assert "psnr" not in metrics


def test_tables_are_flat_and_keep_their_columns_when_empty():
    result = sqerr.evaluate(**ROWS, segments={"shop": ["a", "a", "b", None]}, max_mse=1)
    table = result.to_table("segments")
    assert table["value"].to_pylist() == ["a", "b", None]
    assert table["comparison.baseline_mse"].to_pylist() == [6.5, 25, 0]
    assert sqerr.evaluate(**ROWS).to_table("segments").schema == table.schema
    assert result.to_table("worst_rows")["segments.shop"][0].as_py() == "b"
    assert result.to_table("gate.checks")["passed"].to_pylist() == [False]
    with pytest.raises(sqerr.InvalidInputError, match=r"no table 'segment'\. It has .*segments"):
        result.to_table("segment")


def test_the_terms_of_a_fit_come_first_by_name():
    result = sqerr.ols(x=[0, 1, 2, 3], y=[1, 3, 5, 8], x_names=["dose"])
    _finding, fields = str(result).split("\n\n", 1)
    header, intercept, slope, *rest = (line.split() for line in fields.splitlines())
    assert header == ["name", "coefficient", "standard_error", "interval", "p_value"]
    assert (intercept[:2], slope[:2]) == (["intercept", "0.8"], ["dose", "2.3"])
    assert not any("coefficients" in line for line in rest)


def test_no_two_labels_read_alike(random):
    for _ in range(50):
        labels = {"".join(random.choice(["a" * 30, "b", " ", "\n", "\\n"], 6)) for _ in range(20)}
        shown = shortened_apart([*labels, None, "(blank)"], 30).values()
        assert len({" ".join(text.split()) for text in shown}) == len(labels) + 2
        assert max(map(len, shown)) <= 35


def test_text_loads_no_template_engine():
    program = (
        "import sys; from sqerr.operations.evaluate import EVALUATE as E;"
        "result = E.run(E.request.parse(E.example)); before = set(sys.modules); str(result);"
        "assert not {'jinja2', 'pyarrow', 'rich'} & (set(sys.modules) - before)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_any_models_name_makes_a_metric_that_mlflow_takes(random):
    names = ["{'alpha': 1000.0}", "a+b", "a*b", "a_b", "a/../b", "runs/été 2", "?", "x" * 300]
    models = {name: np.full(9, at + 1.0) for at, name in enumerate(names)}
    metrics = sqerr.compare(y_true=np.zeros(9), models=models).metrics()
    fit = ["alpha_1000.0", "a_b_3", "a_b_2", "a_b", "a_b_4", "runs/été 2", "_", "x" * 200]
    assert [metrics[f"models.{name}.rmse"] for name in fit] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert max(map(len, metrics)) <= 250
