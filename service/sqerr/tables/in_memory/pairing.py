"""Arrays pair by position. Where they carry labels, the labels must agree with that.

Columns and dimensions are put in one order by their names. Rows never are: a plain array beside
them could belong to either order.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sqerr.errors import SqerrError, field_of, listed, problem, quoted
from sqerr.tables.in_memory.frames import is_instance

Index = Any  # of pandas, which xarray uses too
Grid = Any  # an xarray DataArray

_BY_POSITION = "or pass plain arrays (.to_numpy()) to pair them by position."


def check_indexes(indexes: Mapping[str, Index], what: str = "index") -> None:
    """Refuse labels that contradict pairing by position. `indexes` are known by their pointers."""
    first = next((pointer for pointer, index in indexes.items() if not _is_default(index)), None)
    if first is None:
        return
    reference = indexes[first]
    for pointer, index in indexes.items():
        # Unlike lengths, and no rows, have errors of their own.
        if pointer == first or len(index) != len(reference) or not len(index):
            continue
        if _is_default(index) and not _numbers_all_rows(reference):
            continue
        pair = _at_one_precision(index, reference)
        if _are_equal(*pair):
            continue
        earlier, later = sorted((first, pointer), key=list(indexes).index)
        if _have_same_labels(*pair):
            found = f"its {what} has the labels of {_spelled(earlier)} in another order"
        else:
            found = f"its {what} has other labels than that of {_spelled(earlier)}"
        detail = f"{found}. Either reindex one to match the other, {_BY_POSITION}"
        raise problem("unmatched-rows", detail, later)


def column_order(
    names: Sequence[str], wanted: Sequence[str], *, pointer: str, beside: str, may_differ: bool
) -> list[int] | None:
    """Return the positions in `names` of the `wanted` columns, or None to leave them.

    With `may_differ`, other names pair by position, as `price` does with `predicted_price`.
    """
    if list(names) == list(wanted) or len(names) != len(wanted):
        return None
    position_of = {name: position for position, name in enumerate(names)}
    if len(position_of) == len(names) and position_of.keys() == set(wanted):
        return [position_of[name] for name in wanted]
    is_misplaced = any(position_of.get(name, at) != at for at, name in enumerate(wanted))
    is_unnamed = any(are_numbered(labels) for labels in (names, wanted))
    if not is_misplaced and (may_differ or is_unnamed):
        return None
    detail = (
        f"has the columns {listed(names, 8)}, but {_spelled(beside)} has {listed(wanted, 8)}. "
        f"Give both the same distinct names, {_BY_POSITION}"
    )
    raise problem("unmatched-rows", detail, pointer)


def in_one_order(grids: Mapping[str, Grid], *, may_turn: bool) -> dict[str, Grid]:
    """Return the grids with their dimensions in the order of the first that has several.

    With `may_turn`, the dimension that a vector runs along becomes the rows of all.
    """
    first = next((pointer for pointer, grid in grids.items() if grid.ndim > 1), None)
    if first is None:
        return dict(grids)
    order = list(grids[first].dims)
    along = [grid.dims[0] for grid in grids.values() if grid.ndim == 1 and grid.dims[0] in order]
    if may_turn and along:
        order.sort(key=lambda dimension: dimension != along[0])

    turned = {}
    for pointer, grid in grids.items():
        if set(grid.dims) == set(order):
            grid = grid.transpose(*order)
        elif any(name in order and order.index(name) != at for at, name in enumerate(grid.dims)):
            raise _unlike_dimensions(pointer, grid.dims, first, order)
        turned[pointer] = grid
    return turned


def check_inner_coordinates(grids: Mapping[str, Grid]) -> None:
    """Refuse what `check_indexes` does, along every dimension but that of the rows."""
    for axis in range(1, max((grid.ndim for grid in grids.values()), default=0)):
        dimensions = {p: grid.dims[axis] for p, grid in grids.items() if grid.ndim > axis}
        indexes = {
            pointer: grids[pointer].indexes[name]
            for pointer, name in dimensions.items()
            if name in grids[pointer].indexes
        }
        name = next(iter(dimensions.values()))
        check_indexes(indexes, f"index of {quoted(str(name))}")


def check_other_coordinates(grids: Mapping[str, Grid]) -> None:
    """Refuse a coordinate with no index, such as a curved grid's latitude, that is reordered."""
    seen: dict[object, tuple[str, Grid]] = {}
    for pointer, grid in grids.items():
        for name, coordinate in grid.coords.items():
            if name in grid.xindexes or not coordinate.ndim:
                continue
            first, reference = seen.setdefault((name, coordinate.shape), (pointer, coordinate))
            if first != pointer and _is_reordered(coordinate, reference):
                detail = (
                    f"its coordinate {quoted(str(name))} has the values of {_spelled(first)} in "
                    f"another order. Either reindex one to match the other, {_BY_POSITION}"
                )
                raise problem("unmatched-rows", detail, pointer)


def check_items(matrices: Mapping[str, Any]) -> None:
    """Refuse two lists of frames or grids in which a pair has its labels in two orders."""
    (first, items), (second, others) = matrices.items()
    if not (isinstance(items, list | tuple) and isinstance(others, list | tuple)):
        return
    if not (items and _axes(items[0])):
        return
    for at, (item, other) in enumerate(zip(items, others, strict=False)):
        for labels, other_labels in zip(_axes(item), _axes(other), strict=False):
            pair = _at_one_precision(labels, other_labels)
            if not _are_equal(*pair) and _have_same_labels(*pair):
                detail = (
                    f"has the labels of its match in {_spelled(first)} in another order. "
                    f"Either reindex one to match the other, {_BY_POSITION}"
                )
                raise problem("unmatched-rows", detail, f"{second}/{at}")


def _axes(item: Any) -> list[Index]:
    """The labels along each axis. A grid's dimensions have names, which come first."""
    if is_instance(item, "xarray", "DataArray"):
        return [sys.modules["pandas"].Index(item.dims), *map(item.get_index, item.dims)]
    return list(item.axes) if is_instance(item, "pandas", "Series", "DataFrame") else []


def _is_default(index: Index) -> bool:
    """Return whether it is the 0, 1, 2, … that pandas gives to rows that nobody labelled."""
    if index.name is not None or index.dtype.kind not in "iu":
        return False
    if hasattr(index, "step"):  # a RangeIndex
        return range(index.start, index.stop, index.step) == range(len(index))
    return not index.hasnans and np.array_equal(index, np.arange(len(index)))


def _numbers_all_rows(index: Index) -> bool:
    """Return whether it is 0, 1, 2, … in some order."""
    if index.nlevels > 1 or index.hasnans:
        return False
    if index.dtype.kind in "iuf" and index.max() != len(index) - 1:
        return False
    return bool(index.isin(np.arange(len(index))).all() and index.is_unique)


def _at_one_precision(index: Index, other: Index) -> tuple[Index, Index]:
    """One file stores a grid's coordinates as float32, and another the same ones as float64."""
    if {str(index.dtype), str(other.dtype)} != {"float32", "float64"}:
        return index, other
    with np.errstate(over="ignore"):
        rounded = index.astype("float32"), other.astype("float32")
    stay_apart = rounded[0].nunique() == index.nunique() and rounded[1].nunique() == other.nunique()
    return rounded if stay_apart else (index, other)


def _are_equal(index: Index, other: Index) -> bool:
    if index.nlevels != other.nlevels:
        return False
    if index.nlevels > 1:
        return bool(_levels_as_in(index, other).equals(other))
    if index.equals(other):
        return True
    try:  # `equals` tells apart the same instants in two time zones
        return bool(np.asarray(index == other, dtype=bool).all())
    except (TypeError, ValueError):
        return False


def _have_same_labels(index: Index, other: Index) -> bool:
    if index.nlevels != other.nlevels:
        return False
    if index.nlevels > 1:
        index = _levels_as_in(index, other)
    return bool(index.isin(other).all() and other.isin(index).all())


def _levels_as_in(index: Index, other: Index) -> Index:
    names = set(index.names)
    is_named_alike = names == set(other.names) and len(names) == index.nlevels
    return index.reorder_levels(other.names) if is_named_alike else index


def _is_reordered(coordinate: Grid, other: Grid) -> bool:
    values, others = _at_one_precision(_flat_index(coordinate), _flat_index(other))
    return not values.equals(others) and _have_same_labels(values, others)


def _flat_index(coordinate: Grid) -> Index:
    return type(coordinate)(coordinate.to_numpy().ravel()).to_index()


def are_numbered(names: Sequence[str]) -> bool:
    """Return whether these are the names that pandas or polars gives to unnamed columns."""
    return all(name.removeprefix("column_") == str(at) for at, name in enumerate(names))


def _unlike_dimensions(
    pointer: str, dimensions: Sequence[object], first: str, order: Sequence[object]
) -> SqerrError:
    own, wanted = (listed([str(name) for name in names]) for names in (dimensions, order))
    detail = (
        f"has the dimensions {own}, but {_spelled(first)} has {wanted}, with its rows along the "
        f"first. Transpose or rename them to match, {_BY_POSITION}"
    )
    return problem("unmatched-rows", detail, pointer)


def _spelled(pointer: str) -> str:
    field = field_of(pointer)
    name = pointer.removeprefix(f"/{field}").removeprefix("/")
    return f"{quoted(name)} in `{field}`" if name else f"`{field}`"
