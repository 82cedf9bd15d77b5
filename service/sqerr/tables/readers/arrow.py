"""Arrow IPC, as a stream or as a file."""

import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from sqerr.errors import problem
from sqerr.schema.limits import Budget
from sqerr.tables.columns import Piece, column_at, find_fields
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.arrow_sizes import inflated_sizes
from sqerr.tables.schemas import Schema, schema_of_fields
from sqerr.tables.storage.sources import Source

_FILE_MAGIC = b"ARROW1"
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read_schema(source: Source, query: TableQuery) -> Schema:
    """Return the schema that the stream or file states."""
    with source.open_seekable() as stream:
        is_file = stream.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        return schema_of_fields(_open(stream, is_file, []).schema)


def read_pieces(source: Source, query: TableQuery) -> Iterator[Piece]:
    """Yield the query's columns, a record batch at a time."""
    with source.open_seekable() as stream:
        is_file = stream.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        schema = _open(stream, is_file, []).schema
        paths = find_fields(query.columns, schema)
        positions = sorted({schema.get_field_index(steps[0]) for steps in paths})
        if not is_file:
            # Cut between two batches, a stream would read as a shorter table.
            stream.seek(-len(_END_OF_STREAM), 2)
            if stream.read() != _END_OF_STREAM:
                detail = "the Arrow stream has no end marker. Close its writer, and send it whole."
                raise problem("unreadable-body", detail)
        if query.budget.is_limited:
            _check_compression(stream, is_file, query.budget)

        reader = _open(stream, is_file, positions)
        batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
        for batch in batches:
            query.budget.spend_on_handling(batch.num_rows)
            query.expect_rows(batch.num_rows)
            batch.validate(full=True)
            yield Piece([column_at(batch, steps) for steps in paths])
        if not is_file and stream.read(1):
            detail = "more follows the end of the Arrow stream. Write all batches to one stream."
            raise problem("unreadable-body", detail)


def _open(stream: Any, is_file: bool, fields: list[int]) -> Any:
    stream.seek(0)
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream, options=options)


def _check_compression(stream: Any, is_file: bool, budget: Budget) -> None:
    stream.seek(0)
    content = stream.read_buffer() if isinstance(stream, pa.NativeFile) else stream.read()
    try:
        for size in inflated_sizes(pa.py_buffer(content), is_file):
            budget.expect_inflated(size)
    except (struct.error, EOFError):
        raise pa.ArrowInvalid("damaged metadata") from None
