"""Parquet: the named columns only, in batches, with labels kept as dictionaries."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sqerr.errors import problem, quoted
from sqerr.schema.limits import Budget
from sqerr.tables.arrow_types import to_floats
from sqerr.tables.columns import (
    INDEX,
    Column,
    FieldPath,
    Piece,
    column_at,
    find_fields,
    has_column,
)
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.parquet_sizes import Page, check_footer, pages
from sqerr.tables.schemas import Schema, schema_of_fields
from sqerr.tables.storage.sources import Source

_BATCH_VALUES = 2**19
_BATCH_BYTES = 32 * 2**20
_BYTES_PER_ENTRY = 16  # of a dictionary or a list, once it is decoded
_MOST_FOOTER_ENTRIES = 100_000  # in one list, for which pyarrow makes room before it reads any
_ODD_METADATA = (ValueError, LookupError, TypeError, RecursionError)


class _Cost(NamedTuple):
    """What it takes to read one column of one row group."""

    inflated_bytes: int
    longest_value: int  # that a few stored bytes can put in every row
    as_dictionary: bool


def read_pieces(source: Source, query: TableQuery) -> Iterator[Piece]:
    """Yield the query's columns in batches, row group by row group."""
    budget = query.budget
    with source.open_seekable() as stream:
        outline = _outline(stream, budget)
        metadata = outline.metadata
        _refuse_an_unwritten_index(query.columns, outline.schema_arrow)
        paths = find_fields(query.columns, outline.schema_arrow)
        _refuse_nested(query.columns, paths, outline.schema_arrow)
        leaves = _leaves(outline.schema, paths)
        categories = _categorical_columns(outline.schema_arrow)

        sizes = _sizes(metadata)
        if sum(sizes) != metadata.num_rows or min(sizes, default=0) < 0:
            raise pa.ArrowInvalid("the row groups do not add up")
        groups = [group for group in source.row_groups or range(len(sizes)) if sizes[group]]
        query.expect_rows(sum(sizes[group] for group in groups))
        for group in groups:
            unread = sizes[group]
            for batch in _batches(stream, metadata, group, leaves, budget):
                budget.spend_on_handling(batch.num_rows)
                batch.validate(full=True)
                unread -= batch.num_rows
                yield Piece([_column(batch, steps, categories) for steps in paths])
            if unread:
                raise pa.ArrowInvalid("rows are missing from a row group")


def read_schema(source: Source, query: TableQuery) -> Schema:
    """Return the schema that the footer states."""
    with source.open_seekable() as stream:
        return schema_of_fields(_outline(stream, query.budget).schema_arrow)


def row_group_sizes(source: Source) -> list[int]:
    """Return the number of rows in each row group."""
    with source.open_seekable() as stream:
        return _sizes(_open(stream).metadata)


def _sizes(metadata: Any) -> list[int]:
    return [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]


def _open(stream: Any, **options: Any) -> Any:
    # Without a buffer size, a huge row group is read whole.
    return pq.ParquetFile(
        stream,
        buffer_size=2**20,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit="us",  # in nanoseconds, the year 9999 wraps around to 1816
        **options,
    )


def _outline(stream: Any, budget: Budget) -> Any:
    if not budget.is_limited:
        return _open(stream)
    check_footer(stream)
    return _open(stream, thrift_container_size_limit=_MOST_FOOTER_ENTRIES)


def _refuse_nested(wanted: list[Column], paths: list[FieldPath], schema: Any) -> None:
    """Of lists and maps, only numbers are read. Text in them could expand without bound."""
    for column, steps in zip(wanted, paths, strict=True):
        kind = schema.field(steps[0]).type
        for step in steps[1:]:
            kind = kind.field(step).type
        if getattr(kind, "storage_type", kind).num_fields:
            if column.is_label:
                detail = f"column {quoted(column.name)} holds {quoted(str(kind))}."
                raise problem("invalid-value", f"{detail} Store it as labels.", f"/{column.field}")
            to_floats(pa.nulls(0, kind), column)


def _leaves(stored: Any, paths: list[FieldPath]) -> dict[int, Any]:
    """Return the stored columns for these paths, by position. A list is stored one level down."""
    names = {".".join(steps) for steps in paths}
    lists = tuple(f"{name}." for name in names)
    return {
        position: leaf
        for position, leaf in enumerate(map(stored.column, range(len(stored))))
        if leaf.path in names or (leaf.max_repetition_level and leaf.path.startswith(lists))
    }


def _refuse_an_unwritten_index(wanted: list[Column], schema: Any) -> None:
    """pandas only describes an index that counts up. Other tools reorder rows and keep that."""
    ranges = []
    with suppress(*_ODD_METADATA):
        indexes = json.loads(schema.metadata[b"pandas"])["index_columns"]
        ranges = [each["name"] or INDEX for each in indexes if isinstance(each, dict)]
    for column in wanted:
        if column.name in ranges and not has_column(column.name, schema.names):
            detail = (
                f"pandas did not store the index {quoted(column.name)} as a column. "
                "Write the file with index=True."
            )
            raise problem("unknown-column", detail, f"/{column.field}")


def _categorical_columns(schema: Any) -> list[str]:
    """pyarrow restores pandas' categories only where they are text."""
    with suppress(*_ODD_METADATA):
        columns = json.loads(schema.metadata[b"pandas"])["columns"]
        return [each["field_name"] for each in columns if each["pandas_type"] == "categorical"]
    return []


def _column(batch: Any, steps: FieldPath, categories: list[str]) -> Any:
    values = column_at(batch, steps)
    is_lost = steps[0] in categories and not pa.types.is_dictionary(values.type)
    return values.dictionary_encode() if is_lost else values


def _batches(
    stream: Any, metadata: Any, group: int, leaves: dict[int, Any], budget: Budget
) -> Iterator[Any]:
    """One stored string can stand for any number of rows.

    A dictionary keeps it single. Where the encoding allows none, batches shrink until the longest
    possible string fits in each row.
    """
    names = [leaf.path for leaf in leaves.values()]
    _check_metadata(stream, metadata, group, names)
    costs = []
    for position, leaf in leaves.items():
        stored = metadata.row_group(group).column(position)
        if budget.is_limited:
            costs.append(_measured_cost(pages(stream, stored, leaf, budget), leaf, budget))
        else:
            # Over two bytes a row means mostly distinct values, which are cheaper as they are.
            is_repetitive = stored.total_uncompressed_size < 2 * stored.num_values
            as_dictionary = is_repetitive and stored.has_dictionary_page and _is_text(leaf)
            costs.append(_Cost(0, max(leaf.length, 0), as_dictionary))
    budget.expect_inflated(sum(cost.inflated_bytes for cost in costs))

    row_bytes = sum(cost.longest_value for cost in costs)
    rows = min(_BATCH_VALUES // max(len(names), 1), _BATCH_BYTES // max(row_bytes, 1)) + 1
    dictionaries = [name for name, cost in zip(names, costs, strict=True) if cost.as_dictionary]
    file = _open(stream, metadata=metadata, read_dictionary=dictionaries)
    yield from file.iter_batches(rows, [group], names, use_threads=False)


def _measured_cost(stored: Iterator[Page], leaf: Any, budget: Budget) -> _Cost:
    inflated_bytes = 0
    longest_value = max(leaf.length, 0)
    as_dictionary = False
    for page in stored:
        budget.spend_on_handling(page.values)
        has_entries = page.is_dictionary or leaf.max_repetition_level
        entry_bytes = max(_BYTES_PER_ENTRY, leaf.length) if has_entries else 0
        inflated_bytes += max(page.inflated_bytes, page.values * entry_bytes)
        if page.is_dictionary and _is_text(leaf):
            as_dictionary = True
        elif leaf.physical_type == "BYTE_ARRAY" and (page.is_dictionary or page.shares_prefixes):
            longest_value = max(longest_value, page.inflated_bytes)
    return _Cost(inflated_bytes, longest_value, as_dictionary)


def _is_text(leaf: Any) -> bool:
    """Return whether pyarrow can read the column as a dictionary."""
    return leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type in ("STRING", "NONE")


def _check_metadata(stream: Any, metadata: Any, group: int, names: list[str]) -> None:
    """pyarrow aborts the process when asked for a column's damaged metadata.

    Starting to read meets the same damage with an exception, before any page is asked for.
    """
    with suppress(_PageWanted):
        file = _open(_NoPages(stream.seek(0, 2)), metadata=metadata)
        next(file.iter_batches(1, [group], names, use_threads=False), None)


class _PageWanted(Exception):
    pass


class _NoPages(io.RawIOBase):
    """A file that has a size and nothing else."""

    def __init__(self, size: int) -> None:
        self._size = size

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._size

    def tell(self) -> int:
        return self._size

    def read(self, size: int = -1) -> bytes:
        raise _PageWanted
