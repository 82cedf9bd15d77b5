"""Parquet: the named columns only, in batches, with labels kept as dictionaries."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sqerr.data.columns import column_at, field_names, find_fields
from sqerr.data.query import TableQuery
from sqerr.data.source import Piece, Source
from sqerr.schema.limits import Budget

_BATCH_VALUES = 2**19
_BATCH_BYTES = 32 * 2**20
# Without these, a huge row group is read whole.
_BUFFERED = {"buffer_size": 2**20, "pre_buffer": False, "page_checksum_verification": True}


def column_names(source: Source, query: TableQuery, budget: Budget) -> list[str]:
    with source.open_seekable() as stream:
        return field_names(pq.ParquetFile(stream).schema_arrow)


def read_pieces(source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]:
    with source.open_seekable() as stream:
        outline = pq.ParquetFile(stream, **_BUFFERED)
        metadata, schema = outline.metadata, outline.schema_arrow
        paths = find_fields(query.columns, schema)
        names = [steps[0] for steps in paths]
        groups = source.row_groups or range(metadata.num_row_groups)
        if not source.row_groups and sum(_sizes(metadata)) != metadata.num_rows:
            raise pa.ArrowInvalid("the row groups do not add up")
        budget.expect(sum(metadata.row_group(g).num_rows for g in groups) * len(names))

        leaves = [
            at for at in range(metadata.num_columns) if outline.schema.column(at).path in names
        ]
        for group in groups:
            if not metadata.row_group(group).num_rows:
                continue
            budget.expect_inflated(metadata.row_group(group).total_byte_size)
            # pyarrow aborts the process when asked for damaged column metadata. Reading a row
            # meets the same damage with an exception.
            next(outline.iter_batches(1, [group], list(set(names)), use_threads=False), None)
            stored = [metadata.row_group(group).column(at) for at in leaves]
            rows, as_dictionary = _plan(stored, schema, budget)
            file = pq.ParquetFile(
                stream, metadata=metadata, read_dictionary=as_dictionary, **_BUFFERED
            )
            unread = metadata.row_group(group).num_rows
            for batch in file.iter_batches(rows, [group], list(set(names)), use_threads=False):
                batch.validate(full=True)
                unread -= batch.num_rows
                yield Piece([column_at(batch, steps) for steps in paths])
            if unread:
                raise pa.ArrowInvalid("rows are missing from a row group")


def row_group_sizes(source: Source) -> list[int]:
    with source.open_seekable() as stream:
        return _sizes(pq.ParquetFile(stream).metadata)


def _sizes(metadata: Any) -> list[int]:
    return [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]


def _plan(stored: list[Any], schema: Any, budget: Budget) -> tuple[int, list[str]]:
    """The rows in a batch, and the columns to read as dictionaries.

    One stored string can stand for any number of rows. A dictionary keeps it single. Where the
    encoding allows none, batches shrink until the longest possible string fits in each row.
    """
    rows, as_dictionary = _BATCH_VALUES // max(len(stored), 1) + 1, []
    for column in stored:
        longest = 0
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            longest = getattr(schema.field(column.path_in_schema).type, "bit_width", 0) // 8
        elif "DELTA_BYTE_ARRAY" in column.encodings and budget.is_limited:
            longest = column.total_uncompressed_size
        elif column.physical_type == "BYTE_ARRAY" and column.has_dictionary_page:
            # Over two bytes a row means mostly distinct values, which are cheaper as they are.
            is_repetitive = column.total_uncompressed_size < 2 * column.num_values
            if is_repetitive or budget.is_limited:
                as_dictionary.append(column.path_in_schema)
        rows = min(rows, _BATCH_BYTES // max(longest, 1) + 1)
    return rows, as_dictionary
