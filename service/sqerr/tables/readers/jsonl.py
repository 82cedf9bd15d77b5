"""JSON Lines, and arrays of records.

pyarrow reads each chunk with the types that the first records show. A chunk that it refuses is read
again record by record, which takes mixed types and names the place of a fault.
"""

import io
import json
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.json

from sqerr.errors import Fault, SqerrError, clipped, naming_source, problem, problems
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.missing_words import Words
from sqerr.tables.columns import (
    Column,
    FieldPath,
    Piece,
    can_nest,
    column_at,
    find_paths,
    has_column,
    normalized,
    with_dotted_names,
)
from sqerr.tables.query import TableQuery
from sqerr.tables.readers import chunks, json_values
from sqerr.tables.readers.json_array import record_lines
from sqerr.tables.schemas import ColumnKind, Schema, kind_of_texts
from sqerr.tables.storage.sources import Source
from sqerr.tables.threads import map_in_order

_NAMES_WITHIN_RECORDS = 1000
_MOST_NAMES = 100_000
_LINE_WITHOUT_OBJECT = re.compile(rb"\n[ \t]*+[^{]")


@dataclass(frozen=True)
class _Chunk:
    text: bytes
    lines: range
    is_from_array: bool  # its lines are not the file's, so a place is a row

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        # The standard library reads the NaN that it writes, which is a missing value in a table.
        decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
        texts = io.TextIOWrapper(io.BytesIO(self.text), "utf-8")
        for line, text in enumerate(texts, self.lines.start):
            if line % 10_000 == 0:
                checkpoint()
            if text.isspace() and not self.is_from_array:
                continue
            try:
                record = decode(text)
                cause = "" if isinstance(record, dict) else "not an object"
            except (ValueError, RecursionError) as error:
                cause = clipped(getattr(error, "msg", str(error)))
            if cause:
                place = "for each row" if self.is_from_array else "on each line"
                detail = f"{cause}. Write one whole JSON object {place}."
                raise self.refusal("unreadable-body", detail, line)
            yield line, record

    def piece(self, columns: list[Any], lines: Sequence[int]) -> Piece:
        return Piece(columns, None if self.is_from_array else lines)

    def refusal(self, code: str, detail: str, line: int, of: Column | None = None) -> SqerrError:
        fault = Fault(
            f"/{of.field}" if of else "",
            detail,
            line=None if self.is_from_array else line,
            row=line - 1 if self.is_from_array else None,
            column=of.name if of else None,
        )
        return problems(code, [fault])


class _JsonField(NamedTuple):
    """Where a wanted column is in a record, and the type that pyarrow is to expect there."""

    column: Column
    steps: FieldPath
    kind: Any


@dataclass
class JsonParts:
    """These are one table's JSON files. Their keys are read only if one lacks a wanted key."""

    sources: Mapping[str | None, Source]
    _examples: dict[FieldPath, Any] | None = None

    def keys(self) -> dict[FieldPath, Any]:
        """Return the first value of each key that any of the files has."""
        if self._examples is None:
            examples: dict[FieldPath, Any] = {}
            for name, source in self.sources.items():
                with naming_source(name), _opened(source) as (own, _):
                    examples = own | examples
            self._examples = examples
        return self._examples


def read_pieces(source: Source, query: TableQuery) -> Iterator[Piece]:
    """Yield the query's columns, a chunk of lines at a time."""
    budget = query.budget
    with _opened(source) as (examples, body):
        names = _names(examples)
        if not all(has_column(column.name, names) for column in query.columns):
            examples = _with_other_parts(examples, source)
        paths = find_paths(query.columns, examples)
        keys = [
            _JsonField(column, steps, json_values.expected_type(examples[steps], column))
            for column, steps in zip(query.columns, paths, strict=True)
        ]
        attempts = map_in_order(
            lambda chunk: (chunk, _read_quickly(chunk, keys)),
            body,
            ahead=1,
            frugal=budget.is_limited,
        )
        with closing(attempts):
            for chunk, piece in attempts:
                query.expect_rows(len(chunk.lines))
                yield piece or _read_carefully(chunk, keys, query.missing_words)
                budget.spend(0 if piece else len(chunk.lines))


def read_schema(source: Source, query: TableQuery) -> Schema:
    """Return the keys of the first records, and those of the table's other parts."""
    with _opened(source) as (examples, body):
        paths = dict(with_dotted_names(_with_other_parts(examples, source)))
        head = list(islice(body, 1))
    sample = cache(lambda: [each for chunk in head for _, each in islice(chunk.records(), 200)])

    def kind_of(name: str) -> ColumnKind:
        if paths[name] not in examples:  # the part that has it will tell
            return "other"
        try:
            texts = {json_values.label(_value_at(each, paths[name])) for each in sample()}
            return kind_of_texts(texts - query.missing_words)
        except ValueError:
            return "other"

    return Schema(list(paths), kind_of)


def _names(examples: dict[FieldPath, Any]) -> list[str]:
    return [name for name, _ in with_dotted_names(examples)]


def _with_other_parts(examples: dict[FieldPath, Any], source: Source) -> dict[FieldPath, Any]:
    if source.keys_of_all_parts:
        own = set(map(normalized, _names(examples)))
        others = source.keys_of_all_parts().items()
        absent = {steps: value for steps, value in others if normalized(".".join(steps)) not in own}
        examples = _without_null_objects(examples | absent)
    if not examples:
        raise problem("no-rows", "the table is empty. Send one JSON object for each row.")
    return examples


def _without_null_objects(examples: dict[FieldPath, Any]) -> dict[FieldPath, Any]:
    """Return the keys that are columns. A null in place of an object is none."""
    parents = {steps[:depth] for steps in examples for depth in range(1, len(steps))}
    return {
        steps: value
        for steps, value in examples.items()
        if value is not None or steps not in parents
    }


@contextmanager
def _opened(source: Source) -> Iterator[tuple[dict[FieldPath, Any], Iterator[_Chunk]]]:
    """Open the file, and yield an example value of each key, with all the chunks of records."""
    with source.open_text() as stream:
        is_array = source.format == "json"
        split = record_lines if is_array else chunks.line_chunks
        body = _numbered(split(stream, chunks.CHUNK_BYTES), is_array)
        head = list(islice(body, 2))
        examples: dict[FieldPath, Any] = {}
        records = chain.from_iterable(chunk.records() for chunk in head)
        for _, record in islice(records, _NAMES_WITHIN_RECORDS):
            _note_examples(record, (), examples)
        yield _without_null_objects(examples), chain(head, body)


def _numbered(texts: Iterator[bytes], is_from_array: bool) -> Iterator[_Chunk]:
    line = 1
    for text in texts:
        lines = range(line, line + len(chunks.line_offsets(text)) - 1)
        yield _Chunk(text, lines, is_from_array)
        line = lines.stop


def _note_examples(
    record: dict[str, Any], above: FieldPath, examples: dict[FieldPath, Any]
) -> None:
    for name, value in record.items():
        steps = (*above, name)
        if isinstance(value, dict) and can_nest(steps):
            _note_examples(value, steps, examples)
        elif examples.get(steps) is None and len(examples) < _MOST_NAMES:
            examples[steps] = value


def _read_quickly(chunk: _Chunk, keys: list[_JsonField]) -> Piece | None:
    # pyarrow takes a line that holds only null for a row.
    if not chunk.text[:100].lstrip().startswith(b"{") or _LINE_WITHOUT_OBJECT.search(chunk.text):
        return None
    schema = pa.schema(_fields([(key.steps, key.kind) for key in keys]))
    try:
        table = pyarrow.json.read_json(
            chunks.arrow_buffer(chunk.text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk.text) + 1),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
        found = [column_at(table, key.steps) for key in keys]
        columns = [
            json_values.from_arrow(values, key.column)
            for values, key in zip(found, keys, strict=True)
            if values.type == key.kind
        ]
    except (pa.ArrowException, ValueError, TypeError):
        return None
    if table.num_rows != len(chunk.lines) or len(columns) != len(keys):
        return None
    return chunk.piece(columns, chunk.lines)


def _fields(leaves: list[tuple[FieldPath, Any]]) -> list[Any]:
    """Arrow's fields for these paths and types. Where two disagree on a key, one of them wins."""
    kinds = {steps[0]: kind for steps, kind in leaves if len(steps) == 1}
    for name in {steps[0] for steps, _ in leaves if len(steps) > 1}:
        inner = [(steps[1:], kind) for steps, kind in leaves if steps[0] == name and steps[1:]]
        kinds[name] = pa.struct(_fields(inner))
    return list(kinds.items())


def _read_carefully(chunk: _Chunk, keys: list[_JsonField], words: Words) -> Piece:
    number = partial(json_values.number, words=words)
    lines = array("q")
    cells = [list[Any]() for _ in keys]
    for line, record in chunk.records():
        lines.append(line)
        for key, values in zip(keys, cells, strict=True):
            convert = json_values.label if key.column.is_label else number
            try:
                values.append(convert(_value_at(record, key.steps)))
            except ValueError as error:
                raise chunk.refusal("invalid-value", str(error), line, key.column) from None
    kinds = [pa.string() if key.column.is_label else pa.float64() for key in keys]
    return chunk.piece([pa.array(*pair) for pair in zip(cells, kinds, strict=True)], lines)


def _value_at(value: Any, steps: FieldPath) -> Any:
    for step in steps:
        if value is None:
            break
        if not isinstance(value, dict):
            raise json_values.unexpected("an object around it", value)
        value = value.get(step)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is in the object twice")
    return record
