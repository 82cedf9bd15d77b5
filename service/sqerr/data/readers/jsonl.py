"""JSON Lines. pyarrow reads each chunk first; what it refuses is read again line by line."""

import io
import json
import math
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from sqerr.data.columns import Column, find_columns
from sqerr.data.query import TableQuery
from sqerr.data.readers import chunks
from sqerr.data.source import Piece, Source
from sqerr.errors import Fault, SqerrError, clipped, problem, problems
from sqerr.schema.labels import label_text
from sqerr.schema.limits import Budget

_NAMES_WITHIN_LINES = 1000
_LABEL_TYPES = {int: pa.int64(), bool: pa.bool_()}


def read_jsonl(source: Source, query: TableQuery, budget: Budget) -> Iterator[Piece]:
    with source.open_text() as stream:
        pieces = chunks.line_chunks(stream, chunks.CHUNK_BYTES)
        head = b"".join(islice(pieces, 2))
        examples: dict[str, Any] = {}
        for _, record in islice(_records(head, 1), _NAMES_WITHIN_LINES):
            examples |= {
                name: value for name, value in record.items() if examples.get(name) is None
            }
        if not examples:
            raise problem("no-rows", "the table is empty. Send one JSON object on each line.")
        names = list(examples)
        keys = [names[position] for position in find_columns(query.columns, names)]
        types = [
            _LABEL_TYPES.get(type(examples[key]), pa.string()) if column.is_label else pa.float64()
            for key, column in zip(keys, query.columns, strict=True)
        ]
        line = 1
        for chunk in chain([head], pieces):
            lines = range(line, line + chunks.count_lines(chunk))
            budget.expect(len(lines) * len(keys))
            batch = _read_quickly(chunk, lines, keys, types)
            yield batch or _read_carefully(chunk, line, keys, query.columns)
            budget.spend(0 if batch else len(lines))
            line = lines.stop


def _read_quickly(chunk: bytes, lines: range, keys: list[str], types: list[Any]) -> Piece | None:
    schema = dict(zip(keys, types, strict=True))
    # pyarrow takes a line that holds only null for a row.
    if [schema[key] for key in keys] != types or not _has_only_objects(chunk, len(lines)):
        return None
    options = pyarrow.json.ParseOptions(pa.schema(schema), unexpected_field_behavior="ignore")
    try:
        table = pyarrow.json.read_json(pa.py_buffer(chunk), parse_options=options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    if table.num_rows != len(lines):
        return None
    columns = [table[key] for key in keys]
    return Piece([c if c.type == pa.float64() else c.cast(pa.string()) for c in columns], lines)


def _has_only_objects(chunk: bytes, lines: int) -> bool:
    return chunk.count(b"\n{") + chunk.startswith(b"{") == lines


def _read_carefully(chunk: bytes, first: int, keys: list[str], wanted: list[Column]) -> Piece:
    lines, cells = array("q"), [list[Any]() for _ in keys]
    for line, record in _records(chunk, first):
        lines.append(line)
        for key, column, values in zip(keys, wanted, cells, strict=True):
            try:
                convert = label_text if column.is_label else _number
                values.append(convert(record.get(key), f"/{column.field}"))
            except SqerrError as error:
                fault = Fault(f"/{column.field}", error.errors[0].detail, line=line, column=key)
                raise problems(error.code, [fault]) from None
    types = [pa.string() if column.is_label else pa.float64() for column in wanted]
    return Piece([pa.array(*pair) for pair in zip(cells, types, strict=True)], lines)


def _number(value: Any, pointer: str) -> float | None:
    if value is None or type(value) is float:
        return value
    if type(value) is not int:
        raise problem("invalid-value", f"expected a number, not {clipped(json.dumps(value))}.")
    return float(value) if value.bit_length() < 1024 else math.inf


def _records(chunk: bytes, first: int) -> Iterator[tuple[int, dict[str, Any]]]:
    # The standard library reads the NaN that it writes, which is a missing value in a table.
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
    for line, text in enumerate(io.TextIOWrapper(io.BytesIO(chunk), "utf-8"), first):
        if text.isspace():
            continue
        try:
            record = decode(text)
            cause = "" if isinstance(record, dict) else "not an object"
        except (ValueError, RecursionError) as error:
            cause = clipped(getattr(error, "msg", str(error)))
        if cause:
            detail = f"{cause}. Write one whole JSON object on each line."
            raise problems("unreadable-body", [Fault("", detail, line=line)])
        yield line, record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is in the object twice")
    return record
