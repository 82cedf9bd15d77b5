"""The arrays that a Python caller holds as the fields of a request, paired and named."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sqerr.errors import problem
from sqerr.numerics.arrays import Floats
from sqerr.schema.fields import Data
from sqerr.schema.labels import MISSING_WORDS, Labels
from sqerr.schema.missing_words import blank_words, words_in
from sqerr.schema.numbers import to_floats
from sqerr.schema.origins import name_columns
from sqerr.schema.requests import Request, unlike_shapes
from sqerr.tables.batches import with_given_names
from sqerr.tables.columns import Column, find_columns
from sqerr.tables.in_memory import pairing
from sqerr.tables.in_memory.frames import is_frame, open_frame
from sqerr.tables.in_memory.operands import Operand, as_frame_if_labelled, index_of, operands_of
from sqerr.tables.query import TableQuery


class Arrays:
    """This pairs and converts the arrays in `given`, and has them ready to parse in `fields`."""

    # How the predictions were rearranged.
    _axis_order: list[int] | None = None
    _column_order: list[int] | None = None
    _tensor_shape: tuple[int, ...] | None = None

    def __init__(self, model: type[Request], given: Mapping[str, Any]) -> None:
        marks = model.data_fields()
        if _are_ready(given, marks):
            self.fields = dict(given)
            return
        self.fields = {name: value for name, value in given.items() if name not in marks}
        words = words_in(given.get("na_values"))
        among_numbers = words and words | {"", *MISSING_WORDS}
        self.operands: list[Operand] = []
        for name in filter(given.__contains__, marks):
            factors = () if marks[name].by_row else {each.key for each in self.operands}
            self.operands += operands_of(name, given[name], marks, factors, among_numbers)
        self._matrices = [each for each in self.operands if each.data.kind == "matrix"]

        self._pair_grids()
        self._pair_rows()
        pairs = [(self._matrices[0], other) for other in self._matrices[1:]]
        for pair in pairs:
            if not any(each.columns for each in pair):
                pairing.check_items({each.pointer: each.values for each in pair})
        for each in self.operands:
            if each.data.is_numeric:
                each.values = to_floats(
                    each.values, each.pointer, booleans=True, words=among_numbers
                )
            elif words:
                each.values = Labels.of(each.values, each.pointer)
                each.values.column = blank_words(each.values.column, words)
        for pair in pairs:
            self._pair_columns(*pair)
        if pairs:
            self._flatten_tensors(*self._matrices)
        self._refuse_the_target_as_a_model()
        self._fill_fields()

    def like_the_predictions(self, values: Floats) -> Floats:
        """Return values that are laid out as the request's predictions, as the caller's were."""
        if self._tensor_shape is not None:
            values = values.reshape(self._tensor_shape)
        if self._column_order is not None:
            values = values[:, np.argsort(self._column_order)]
        if self._axis_order is not None:
            values = values.transpose(np.argsort(self._axis_order))
        return values

    def _pair_grids(self) -> None:
        grids = [each for each in self.operands if each.is_grid]
        if not grids:
            return
        turned = pairing.in_one_order(
            {each.pointer: each.values for each in grids},
            may_turn=all(matrix.is_grid for matrix in self._matrices),
        )
        for each in grids:
            grid = turned[each.pointer]
            if each.data.role == "prediction":
                self._axis_order = [each.values.dims.index(name) for name in grid.dims]
            each.values = grid
            each.index = grid.indexes.get(grid.dims[0])
            if grid.ndim == 2 and grid.dims[1] in grid.indexes:
                each.columns = [str(label) for label in grid.indexes[grid.dims[1]]]
        pairing.check_inner_coordinates(turned)
        pairing.check_other_coordinates({g.pointer: g.values for g in grids if g.data.by_row})

    def _pair_rows(self) -> None:
        """The observations pair among themselves, and so do the rows to predict."""
        labelled = [each for each in self.operands if each.index is not None]
        pairing.check_indexes({o.pointer: o.index for o in labelled if o.data.by_row})
        pairing.check_indexes({o.pointer: o.index for o in labelled if not o.data.by_row})

    def _pair_columns(self, first: Operand, second: Operand) -> None:
        if first.columns is None or second.columns is None:
            return
        self._column_order = pairing.column_order(
            second.columns,
            first.columns,
            pointer=second.pointer,
            beside=first.pointer,
            may_differ=second.data.by_row,
        )
        if self._column_order is not None:
            second.values = second.values[:, self._column_order]
            second.titles = first.titles

    def _flatten_tensors(self, first: Operand, second: Operand, *others: Operand) -> None:
        """A target and predictions of shape (n, ...) become matrices of n rows."""
        is_tensor = first.values.ndim > 2 or second.values.ndim > 2
        if not (is_tensor and second.data.by_row and first.values.size):
            return
        if first.values.shape != second.values.shape:
            raise unlike_shapes(first.values, second.values)
        self._tensor_shape = second.values.shape
        for each in (first, second, *(o for o in others if o.values.shape == first.values.shape)):
            each.values = each.values.reshape(len(each.values), -1)

    def _refuse_the_target_as_a_model(self) -> None:
        """Refuse a model that is the target, as when `models` is a frame that holds `y_true`."""
        target = next((each for each in self.operands if each.data.role == "target"), None)
        for each in self.operands:
            if target is None or each.data.role != "prediction" or each.key not in target.titles:
                continue
            if np.array_equal(each.values, target.values.ravel(), equal_nan=True):
                detail = (
                    f"this column is `{target.field}`, so it would predict itself. Leave it out."
                )
                raise problem("conflicting-fields", detail, each.pointer)

    def _fill_fields(self) -> None:
        names: dict[str, str] = {}
        for each in self.operands:
            if each.titles and each.data.by_row:
                names |= name_columns(each.field, each.titles)
            if each.key is None:
                self.fields[each.field] = each.values
                continue
            columns = self.fields.setdefault(each.field, {})
            if each.key in columns:
                raise problem(
                    "invalid-value", "two columns have this name. Rename one.", each.pointer
                )
            columns[each.key] = each.values
        if names or "names" in self.fields:
            self.fields["names"] = with_given_names(names, self.fields)


def _are_ready(given: Mapping[str, Any], marks: Mapping[str, Data]) -> bool:
    """NumPy's vectors and matrices need nothing done, which matters in a training loop."""
    for name, value in given.items():
        is_odd = name in marks and (type(value) is not np.ndarray or value.ndim > 2)
        if is_odd or name in ("names", "na_values"):
            return False
    return True


def beside_a_table(model: type[Request], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return `given`, with those data fields converted that hold arrays even beside a table."""
    marks = model.data_fields()
    arrays = {name: given[name] for name in marks if name in given and not marks[name].by_row}
    others = {name: value for name, value in given.items() if name not in arrays}
    for matrix in [name for name in arrays if marks[name].categories_to]:
        arrays[matrix] = as_frame_if_labelled(arrays[matrix])
        if is_frame(arrays[matrix]):
            arrays = _as_in_the_fit(model, arrays, matrix, TableQuery.of(model, others).columns)
    return others | Arrays(model, arrays).fields


def _as_in_the_fit(
    model: type[Request], arrays: dict[str, Any], matrix: str, fitted: Sequence[Column]
) -> dict[str, Any]:
    """Take the features that the fit names from `matrix`, a frame of rows to predict."""
    marks = model.data_fields()
    factors = marks[matrix].categories_to or ""
    indexes = {f"/{matrix}": index_of(arrays[matrix])}
    indexes |= {o.pointer: o.index for o in operands_of(factors, arrays.get(factors, {}), marks)}
    pairing.check_indexes({p: index for p, index in indexes.items() if index is not None})

    frame = open_frame(arrays[matrix])
    if pairing.are_numbered(frame.own_names):
        return arrays
    found = {name: value for name, value in arrays.items() if name != matrix}
    features = [column for column in fitted if column.role == "feature"]
    for field in (matrix, factors):
        wanted = [c._replace(field=field) for c in features if c.is_named == marks[field].named]
        if wanted and field not in found:
            names = [frame.names[at] for at in find_columns(wanted, frame.names)]
            table = frame.select(names).select(names)  # the second repeats what is named twice
            found[field] = table.rename_columns([column.name for column in wanted])
    return found
