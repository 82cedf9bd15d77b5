"""What counts as a number, and what as a missing one."""

import datetime
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import xarray as xr

import sqerr
from tests.support import refusal

MASKED = np.ma.array([2, 7, 255], mask=[0, 1, 0], dtype=np.uint8)
FILL = 9.969209968386869e36


class Variable:
    """As netCDF4's, whose conversion gives a masked array."""

    def __array__(self, dtype=None, copy=None):
        return MASKED


@pytest.mark.parametrize(
    "y_pred",
    [
        [2, None, 255],
        (np.float32(2), np.nan, np.uint8(255)),
        [Decimal(2), Decimal("sNaN"), 255],
        [np.array([2]), np.array([np.nan]), np.array([255])],
        pd.Series([2, pd.NA, 255], dtype="UInt8", index=[9, 8, 7]),
        pd.DataFrame({"a": [2, None, 255]}, dtype=object),
        pl.Series([2, None, 255]),
        pl.LazyFrame({"a": [2, None, 255]}),
        pa.chunked_array([pa.array([2, None, 255]).dictionary_encode()]),
        MASKED,
        list(MASKED),
        list(MASKED[:, np.newaxis]),
        Variable(),
        da.from_array(MASKED, 2),
        xr.DataArray(da.from_array(MASKED, 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_array_likes_keep_their_gaps(y_pred):
    found = sqerr.score(y_true=np.zeros(3, np.uint8), y_pred=y_pred, missing="drop")
    assert (found.sse, found.dropped) == (4 + 255**2, 1)


@pytest.mark.parametrize(
    "y_true",
    [
        [True, False],
        np.array([True, False]),
        pd.Series([True, False], dtype="boolean"),
        pl.Series([True, False]),
        pa.array([True, False]),
        scipy.sparse.csr_array([[1], [0]]),
    ],
)
def test_zeros_and_ones(any_client, y_true):
    assert any_client.score(y_true=y_true, y_pred=[0.75, 0.25]).mse == 1 / 16


def test_tensors_of_torch():
    torch = pytest.importorskip("torch", reason="too large to be among the tools for development")
    tensor = torch.tensor([1.0, 0, 3], requires_grad=True)
    for y_pred in (tensor, tensor.bfloat16(), tensor.to_sparse(), list(tensor), tensor.long()):
        assert sqerr.score(y_true=torch.zeros(3), y_pred=y_pred).sse == 10


@pytest.mark.parametrize("fields", [{"y_true": [True]}, {"sigma": True}])
def test_true_is_no_number_in_json(http, fields):
    body = {"y_true": [1], "y_pred": [1]} | fields
    assert http.post("/v1/gaussian-nll", json=body).status_code == 422


@pytest.mark.parametrize(
    "y_pred",
    [
        np.array(["1"]),
        [1j],
        1,
        {1},
        iter([1]),
        [10**400],
        [np.timedelta64(1, "D")],
        np.array([1], "timedelta64[ns]"),
        pd.to_datetime(["2026"]),
        pl.DataFrame({"a": [1], "b": [datetime.date(2026, 1, 1)]}),
        xr.Dataset({"a": ("x", [1])}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_number_is_refused(y_pred):
    error = refusal(sqerr.score, y_true=[1], y_pred=y_pred)
    assert (error.code, error.errors[0].pointer[:7]) == ("invalid-value", "/y_pred")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("stored", "listed"), [(-999, -999), (-999.9, -999.9), (FILL, 9.97e36), (9.96921e36, FILL)]
)
@pytest.mark.parametrize("rows", [1, 2000])
def test_a_code_is_refused_until_it_is_listed(any_client, dtype, stored, listed, rows):
    y = np.array([1, 2, stored, 4] + [3] * rows, dtype)
    before = y.copy()
    fields = {"y_true": y, "y_pred": np.full(len(y), 3), "sample_weight": np.ones(len(y))}
    error = refusal(any_client.score, **fields)
    assert (error.errors[0].pointer, "na_values" in str(error)) == ("/y_true/2", True)
    assert refusal(any_client.score, **fields, na_values=[listed]).code == "missing-value"
    cured = any_client.score(**fields, na_values=[listed], missing="drop")
    assert (cured.sse, cured.dropped) == (6, 1)
    assert any_client.score(**fields, na_values=[]).sse > 1e6
    np.testing.assert_array_equal(y, before)


@pytest.mark.parametrize(
    ("function", "fields", "pointer"),
    [
        (sqerr.evaluate, {"y_pred": [1, 2, 3, 4], "baseline": [1, None, -9999, 2]}, "/baseline/2"),
        (sqerr.decompose, {"y_pred": [-999] * 4}, "/y_pred/0"),
        (sqerr.summarize, {"y_pred": [1, -999, -9999, 2]}, "/y_pred/2"),
        (sqerr.compare, {"models": {"a": [1, 2, 3, 4], "b": [1, 2, 3, -999]}}, "/models/b/3"),
    ],
)
def test_codes_are_found_in_every_prediction(function, fields, pointer):
    error = refusal(function, y_true=[1, 2, 3, 5], **fields, missing="drop")
    assert error.errors[0].pointer == pointer


@pytest.mark.parametrize(
    "fields",
    [
        {"y_true": [-999]},
        {"y_true": [-999, -998, -997, -996]},
        {"y_true": [-999, -2000, 5, 6]},
        {"y_true": [-999, 100, 2500, 7000]},
        {"y_true": [9999, 1, 2, 3]},
        {"y_true": [-999, 1, 2, 3], "sample_weight": [0, 1, 1, 1]},
    ],
)
def test_no_false_alarm(fields):
    assert sqerr.score(**fields, y_pred=np.zeros(len(fields["y_true"]))).dropped == 0


def test_each_output_is_judged_on_its_own_scale():
    y = [[20, 1e5], [-999, 5e5], [22, 3e5], [25, 9e5]]
    assert (
        refusal(sqerr.score, y_true=y, y_pred=np.zeros((4, 2))).errors[0].pointer == "/y_true/1/0"
    )


def test_a_rounded_code_takes_no_real_value():
    y = [0.1, 1e8, 99_999_999]
    assert sqerr.score(y_true=y, y_pred=y, na_values=99_999_999, missing="drop").dropped == 1


def test_a_code_among_rows_to_predict_is_refused():
    error = refusal(sqerr.ols, x=[1, 2, 3], y=[1, 2, 4], x_new=[2, -1], na_values=[-1])
    assert error.errors[0].pointer == "/x_new/1"
