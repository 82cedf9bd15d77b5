"""One checklist for all operations."""

import numpy as np
import pytest

from sqerr import Client
from sqerr.operations import OPERATIONS
from tests.support import as_json, close_to, leaves, refusal

each_with_rows = pytest.mark.parametrize(
    "operation", [op for op in OPERATIONS if op.takes_tables], ids=lambda op: op.name
)
each_weighted = pytest.mark.parametrize(
    "operation",
    [op for op in OPERATIONS if "sample_weight" in op.request.model_fields],
    ids=lambda op: op.name,
)


def data_for(operation, n=12):
    random = np.random.default_rng(1)
    required = [name for name, f in operation.request.model_fields.items() if f.is_required()]
    required = {"ols": ["x", "y"], "compare": ["y_true", "models/a", "models/b"]}.get(
        operation.name, required
    )
    return {name: random.normal(size=n) for name in required}


def run(operation, fields):
    models = {name.removeprefix("models/"): v for name, v in fields.items() if "/" in name}
    fields = {name: v for name, v in fields.items() if "/" not in name}
    fields |= {"models": models} if models else {}
    return as_json(operation.run(operation.request.parse(fields)))


@each_with_rows
def test_a_column_is_a_vector(operation):
    data = data_for(operation)
    columns = run(operation, {name: values[:, None] for name, values in data.items()})
    assert list(leaves(columns).values()) == list(leaves(run(operation, data)).values())


@each_with_rows
@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (None, "missing-value"),
        (True, "invalid-value"),
        ("1.5", "invalid-value"),
        (np.inf, "invalid-value"),
    ],
)
def test_a_bad_value_is_named(operation, bad, code):
    data = {name: values.tolist() for name, values in data_for(operation).items()}
    name = list(data)[-1]
    data[name][3] = bad
    error = refusal(run, operation, data)
    assert (error.code, error.errors[0].pointer) == (code, f"/{name}/3")


@each_with_rows
def test_dropping_a_row_is_leaving_it_out(operation):
    data = data_for(operation)
    gapped = {name: np.append(values, np.nan) for name, values in data.items()}
    if "missing" not in operation.request.model_fields:
        assert refusal(run, operation, gapped | {"missing": "drop"}).code == "unknown-field"
        return
    found, expected = (
        leaves(run(operation, gapped | {"missing": "drop"})),
        leaves(run(operation, data)),
    )
    assert found == {
        path: 1 if path.endswith(("dropped", "unpredicted")) else v for path, v in expected.items()
    }


@each_weighted
def test_a_row_of_weight_zero_counts_for_nothing(operation):
    data = data_for(operation) | {"sample_weight": np.arange(1.0, 13)}
    padded = {
        name: np.append(v, (1e200 * i, 0)[name == "sample_weight"])
        for i, (name, v) in enumerate(data.items())
    }
    found = leaves(run(operation, padded))
    assert found.pop("/gradient/12", 0) == 0
    assert found == leaves(run(operation, data))


@each_weighted
@pytest.mark.parametrize("factor", [1e-200, 0.1, 1e200])
def test_the_scale_of_the_weights_changes_only_sums(operation, factor):
    def figures(scale):
        found = leaves(
            run(operation, data_for(operation) | {"sample_weight": np.arange(1, 13) * scale})
        )
        sums = ("sse", "/nll", "residual_sd")
        found = {p: 1 - v if p.endswith("r2") else v for p, v in found.items()}
        return {p: v for p, v in found.items() if not p.endswith(sums) and "summary" not in p}

    assert figures(factor) == close_to(figures(1), 1e-12)


@each_weighted
@pytest.mark.parametrize(
    ("weights", "pointer"), [([1] * 11 + [-1], "/sample_weight/11"), ([1], "/sample_weight")]
)
def test_bad_weights_are_named(operation, weights, pointer):
    error = refusal(run, operation, data_for(operation) | {"sample_weight": weights})
    assert error.errors[0].pointer == pointer


@each_with_rows
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_a_result_out_of_range_is_refused(operation, scale):
    data = {name: values * scale for name, values in data_for(operation).items()}
    if operation.name == "robust-fit":  # none of its figures is a square
        unscaled = run(operation, data_for(operation))["coefficients"]
        assert run(operation, data)["coefficients"] == close_to(unscaled, 1e-9)
    elif operation.name == "summarize" and scale < 1:  # other shards may bring the MSE in range
        summary = run(operation, data)["summary"]
        assert refusal(Client().merge, summaries=[summary]).code == "overflow"
    else:
        assert refusal(run, operation, data).code == "overflow"


@each_with_rows
def test_the_callers_arrays_are_not_changed(operation):
    data = data_for(operation)
    for values in data.values():
        values.flags.writeable = False
    assert run(operation, data)["n"] == 12
