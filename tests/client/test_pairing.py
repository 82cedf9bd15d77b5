"""Arrays that carry labels: pandas indexes and columns, and xarray's dimensions."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import sqerr
from sqerr.operations import OPERATIONS
from tests.support import refusal

Y = np.array([10.0, 20, 40])
DAYS = pd.date_range("2026-01-01", periods=3, tz="UTC")
ROUTES = pd.MultiIndex.from_tuples([("a", "b"), ("b", "a"), ("a", "c")], names=["start", "end"])
FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table]


def scored(index, other):
    return sqerr.score(y_true=pd.Series(Y, index), y_pred=pd.Series(Y + 1, other))


@pytest.mark.parametrize(
    ("index", "other"),
    [
        ([7, 3, 5], [7.0, 3.0, 5.0]),
        ([7, 7, 5], [7, 7, 5]),
        ([7, 3, 5], None),
        ([7, 3, 5], [0, 1, 2]),
        ([0, 1, 0], None),
        (["a", None, "c"], ["a", None, "c"]),
        (pd.CategoricalIndex(list("cab")), list("cab")),
        (DAYS, DAYS.tz_convert("Asia/Tokyo")),
        (DAYS, None),
        (ROUTES, ROUTES.swaplevel()),
        (ROUTES, None),
    ],
)
def test_rows_that_pair_by_position(index, other):
    assert scored(index, other).mse == scored(other, index).mse == 1


@pytest.mark.parametrize(
    ("index", "other", "found"),
    [
        ([2, 0, 1], None, "another order"),
        (pd.RangeIndex(2, -1, -1), None, "another order"),
        ([7, 7, 5], [7, 5, 7], "another order"),
        (DAYS, DAYS[::-1], "another order"),
        (ROUTES, ROUTES[::-1], "another order"),
        (ROUTES, ROUTES.set_names(["end", "start"]), "other labels"),
        (ROUTES, list("abc"), "other labels"),
        ([7, 3, 5], [7, 3, 6], "other labels"),
        ([7, 3, 5], ["7", "3", "5"], "other labels"),
        (DAYS, DAYS.shift(1), "other labels"),
        (DAYS, DAYS.tz_localize(None), "other labels"),
        (pd.Index([0, 1, 2], name="id"), pd.Index([1, 2, 3], name="id"), "other labels"),
    ],
)
def test_rows_that_do_not_pair(index, other, found):
    for error in (refusal(scored, index, other), refusal(scored, other, index)):
        assert error.code == "unmatched-rows"
        assert all(words in str(error) for words in (found, "reindex", "plain arrays"))


@pytest.mark.parametrize("first", [Y, pd.Series(Y)])
def test_later_fields_are_held_to_each_other(first):
    new = pd.Series(Y, [7, 8, 9])
    error = refusal(sqerr.evaluate, y_true=first, y_pred=new, baseline=new[::-1])
    assert (error.code, error.errors[0].pointer) == ("unmatched-rows", "/baseline")


ROW_FIELDS = [
    pytest.param(operation, name, id=f"{operation.name} {name}")
    for operation in OPERATIONS
    for name, data in operation.request.data_fields().items()
    if data.by_row and name not in ("y_true", "y")
]


@pytest.mark.parametrize(("operation", "name"), ROW_FIELDS)
def test_every_field_is_paired(operation, name):
    marks = operation.request.data_fields()
    backwards = pd.Series(Y)[::-1]
    fields = {
        "y_true" if "y_true" in marks else "y": pd.Series(Y),
        name: backwards.to_frame("a") if marks[name].named else backwards,
    }
    function = getattr(sqerr, operation.name.replace("-", "_"))
    assert refusal(function, **fields).code == "unmatched-rows"


@pytest.mark.parametrize("frame", FRAMES)
def test_columns_pair_by_name(frame):
    true = frame({"a": [1, 2], "b": [10, 20], "c": [5, 7]})
    predicted = frame({"b": [12, 20], "c": [5, 10], "a": [2, 2]})
    result = sqerr.score(y_true=true, y_pred=predicted)
    assert [output.sse for output in result.outputs] == [1, 4, 9]
    assert [result.names[f"y_pred.{at}"] for at in range(3)] == ["a", "b", "c"]
    slopes = sqerr.gradient(y_true=true, y_pred=predicted, reduction="sum").gradient
    assert slopes.tolist() == [[4, 0, 2], [0, 6, 0]]


def test_columns_with_other_names():
    true = pd.DataFrame({"a": [1, 2], "b": [10, 20]})
    assert sqerr.score(y_true=true, y_pred=true.add_suffix("_hat")).mse == 0
    shifted = true.set_axis(["b", "c"], axis=1)
    assert refusal(sqerr.score, y_true=true, y_pred=shifted).code == "unmatched-rows"


HOMES = {"rooms": [1, 2, 3, 5, 4, 2], "city": list("abbaba"), "age": [30, 5, 12, 8, 1, 7]}
PRICES = [-20, 115, 118, 42, 139, 13]  # 10 rooms − age, and 100 more in b


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frames_text_is_a_factor_and_new_rows_pair_by_name(any_client, frame):
    new = frame({"age": [1, 2], "rooms": [3, 3], "city": ["b", "a"]})
    fit = any_client.ols(x=frame(HOMES), y=PRICES, x_new=new)
    assert [term.name for term in fit.terms] == ["intercept", "rooms", "age", "city=b"]
    assert fit.predictions == pytest.approx([129, 28])


def test_a_categorical_of_numbers_is_a_factor():
    x = pd.DataFrame({"floor": pd.Categorical([1, 2, 3, 1])})
    fit = sqerr.ols(x=x, y=[4, 50, 7, 6], x_new=pd.DataFrame({"floor": [2, 1]}))
    assert fit.predictions == pytest.approx([50, 5])


def test_a_word_among_numbers_makes_no_factor():
    error = refusal(sqerr.ols, x=pd.DataFrame({"age": [1.5, "n/a", 3.5]}), y=Y)
    assert (error.errors[0].column, error.errors[0].pointer) == ("age", "/x/1")


def test_new_rows_that_do_not_pair():
    x = pd.DataFrame(HOMES)[["rooms", "age"]]
    fields = {"x": x, "y": PRICES, "factors": {"city": HOMES["city"]}}
    cities = pd.Series(HOMES["city"], name="city")
    renamed = x.rename(columns={"age": "size"})
    assert refusal(sqerr.ols, **fields, x_new=renamed, factors_new=cities).code == "unmatched-rows"
    assert refusal(sqerr.ols, **fields, x_new=x, factors_new=cities[::-1]).code == "unmatched-rows"
    unnamed = pd.DataFrame(x.to_numpy())
    assert sqerr.ols(**fields, x_new=unnamed, factors_new=cities).predictions == pytest.approx(
        PRICES
    )


@pytest.fixture
def grid(random):
    coordinates = {"time": [1, 2, 3], "lat": [10.0, 20, 30], "lon": [5.0, 6, 7]}
    return xr.DataArray(random.normal(size=(3, 3, 3)), coordinates)


def test_dimensions_pair_by_name(grid):
    turned = (2 * grid).transpose("lat", "lon", "time")
    assert sqerr.score(y_true=grid, y_pred=turned).mse == pytest.approx(np.mean(grid.values**2))
    assert sqerr.score(y_true=grid.variable, y_pred=grid.variable.T).mse == 0
    slopes = sqerr.gradient(y_true=grid, y_pred=turned, reduction="sum").gradient
    np.testing.assert_array_equal(slopes, turned.values)


@pytest.mark.parametrize("dimension", ["time", "lat", "lon"])
def test_a_flipped_or_shifted_grid_is_refused(grid, dimension):
    flipped = grid.isel({dimension: slice(None, None, -1)})
    shifted = grid.assign_coords({dimension: grid[dimension] + 1})
    for other in (flipped, flipped.T, shifted):
        assert refusal(sqerr.score, y_true=grid, y_pred=other).code == "unmatched-rows"


def test_a_flipped_coordinate_with_no_index_is_refused():
    stations = xr.DataArray(Y, dims="station", coords={"code": ("station", list("abc"))})
    assert sqerr.score(y_true=stations, y_pred=stations + 1).mse == 1
    assert refusal(sqerr.score, y_true=stations, y_pred=stations[::-1]).code == "unmatched-rows"


def test_weights_follow_their_dimension(grid):
    weights = np.cos(np.deg2rad(grid.lat))
    result = sqerr.score(y_true=grid, y_pred=0 * grid, sample_weight=weights)
    assert result.mse == pytest.approx(float((grid**2).weighted(weights).mean()))
    error = refusal(sqerr.score, y_true=grid.values, y_pred=grid, sample_weight=weights)
    assert error.code == "unmatched-rows"


def test_an_ensemble_may_have_its_members_first():
    members = xr.DataArray([[1.0, 10], [3, 10]], dims=["member", "day"])
    parts = sqerr.bias_variance(y_true=xr.DataArray([2.0, 10], dims="day"), y_pred=members)
    assert (parts.bias_squared, parts.variance) == (0, 0.5)


def test_series_give_their_names():
    rows = pd.DataFrame({"price": Y, "new": Y + 1, "city": list("aab")})
    result = sqerr.evaluate(
        y_true=rows.price,
        y_pred=rows[["new"]],
        baseline=pl.Series("old", Y + 2),
        segments=[rows.city],
        names={"y_true": "Price"},
    )
    assert result.names == {"y_true": "Price", "y_pred": "new", "baseline": "old"}
    assert [each.name for each in result.segments] == ["city = a", "city = b"]
    assert sqerr.score(y_true=rows.price, y_pred=rows.price).mse == 0


def test_coordinates_pair_whether_stored_as_float32_or_float64():
    latitude = np.array([0.1, 0.2, 0.3])
    grid = xr.DataArray(np.outer(Y, Y), {"lat": latitude, "lon": latitude})
    stored = (grid + 1).assign_coords(lat=np.float32(latitude), lon=np.float32(latitude))
    assert sqerr.score(y_true=grid, y_pred=stored).mse == 1
    assert "another order" in str(refusal(sqerr.score, y_true=grid, y_pred=stored[:, ::-1]))
    assert "other labels" in str(refusal(scored, latitude, np.float32(latitude + 1e-6)))
    seconds = 1.7e9 + np.arange(3)  # which float32 cannot tell apart
    assert "other labels" in str(refusal(scored, seconds, np.float32(seconds)))


def test_a_list_of_rows_pairs_by_their_labels():
    frame = pd.DataFrame({"a": [1.0, 2, 4, 7], "b": [5.0, 1, 0, 2]})
    rows = [frame.loc[0, ["b", "a"]], frame.loc[1], frame.loc[2], frame.loc[3, ["b", "a"]]]
    assert sqerr.score(y_true=frame, y_pred=rows).mse == 0
    y = frame.a + 10 * frame.b
    for fit in (
        sqerr.ols(x=frame, y=y, x_new=rows),
        sqerr.ols(frame.assign(y=y), x=["a", "b"], x_new=rows),
        sqerr.ols(frame.assign(y=y), x=["a", "b"], x_new=xr.DataArray(frame[["b", "a"]])),
        sqerr.ols(frame.assign(y=y), x=["a", "b"], x_new=xr.DataArray(frame.to_numpy())),
    ):
        assert fit.predictions == pytest.approx(y.to_numpy())
    windows = [y[:2], y[2:]]  # of other labels each, so by position
    assert sqerr.score(y_true=windows, y_pred=y.to_numpy().reshape(2, 2)).mse == 0


def test_a_dask_frame_is_a_table():
    frames = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"b": [5.0, 1, 0, 2], "a": [1.0, 2, 4, 7], "y": [51.0, 12, 4, 27]})
    lazy = frames.from_pandas(frame, npartitions=2)
    assert sqerr.score(lazy, y_true="a", y_pred="b").mse == (16 + 1 + 16 + 25) / 4
    fit = sqerr.ols(lazy, x=["a", "b"], x_new=lazy)
    assert fit.predictions == pytest.approx(frame.y.to_numpy())


def test_lists_of_frames_or_grids_are_refused_in_another_order():
    frame = pd.DataFrame({"a": [1.0, 2], "b": [5.0, 1]})
    grid = xr.DataArray(frame, dims=["row", "column"])
    for item, others in ((frame, [frame[::-1], frame[["b", "a"]]]), (grid, [grid.T, grid[::-1]])):
        assert sqerr.score(y_true=[item, item], y_pred=[item + 1, item + 1]).mse == 1
        for other in others:
            error = refusal(sqerr.score, y_true=[item, item], y_pred=[item, other])
            assert (error.code, error.errors[0].pointer) == ("unmatched-rows", "/y_pred/1")


def test_the_target_is_none_of_the_models():
    frame = pd.DataFrame({"price": Y, "ridge": Y + 1, "forest": Y + 2})
    error = refusal(sqerr.compare, y_true=frame.price, models=frame)
    assert error.errors[0].pointer == "/models/price"
    assert sqerr.compare(y_true=frame.price, models=frame + 1).best == "price"


@pytest.mark.parametrize("frame", FRAMES)
def test_numbers_that_were_read_as_text_make_no_factor(frame):
    error = refusal(sqerr.ols, x=frame({"age": ["1.5", "?", "3.5"] * 2}), y=np.arange(6))
    assert error.errors[0].column == "age"
    assert "most of its values are numbers" in str(error)
