"""What a caller names as data, as a dataset. All three surfaces come through here."""

import codecs
import os
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import msgspec

from sqerr.errors import Fault, enumerated, listed, naming_source, problem, problems, quoted
from sqerr.schema.json_body import read_fields
from sqerr.schema.limits import Budget
from sqerr.schema.requests import Request
from sqerr.schema.results import Note, note
from sqerr.tables.batches import Batch, with_given_names
from sqerr.tables.batching.datasets import Dataset, Tables
from sqerr.tables.columns import Column, has_column
from sqerr.tables.constants import constants_of, numbers_in_text
from sqerr.tables.in_memory import frames
from sqerr.tables.in_memory.frames import FrameTable
from sqerr.tables.partitions import (
    Sides,
    partitions_of,
    pooled_notes,
    spelled_as_stored,
    with_folders,
)
from sqerr.tables.quantiles import refuse_quantiles
from sqerr.tables.query import TableOptions, TableQuery, names_columns
from sqerr.tables.readers.file_table import FileTable, as_parts
from sqerr.tables.storage.listing import STANDARD_INPUT, find_files
from sqerr.tables.storage.locations import Location, PipeCopy, location_of
from sqerr.tables.storage.sources import EXTENSIONS, Format, Source, extension_of, format_of_name
from sqerr.tables.table import Concatenation, Table

if TYPE_CHECKING:
    from sqerr.schema.labels.conditions import Condition

_FILES_IN_A_TITLE = 3
_CHOOSING_ROWS = ("on", "by_position", "names_from", "values_from", "where")


@dataclass(frozen=True)
class Input:
    """An input is the main table or one to join to it, in one or several parts."""

    name: str  # in front of its columns, as in new.price
    tables: Sequence[Table]
    titles: Sequence[str] = ()  # its paths and patterns, as the caller gave them
    ignored: Sequence[str] = ()

    @property
    def locations(self) -> list[Location]:
        """Return where its files are."""
        contents = [table.source.content for table in self.tables if isinstance(table, FileTable)]
        return [content for content in contents if isinstance(content, Location)]

    @property
    def is_a_request(self) -> bool:
        """Return whether a file of it holds a JSON request, and no rows."""
        return any(map(_holds_a_request, self.tables))


def find_input(
    data: Any, name: str | None = None, *, kind: Format | None = None, encoding: str = "utf-8"
) -> Input:
    """Return the input for a frame, or for one or several paths, folders, globs and URLs."""
    if frames.is_frame(data):
        return Input(name or "data", [FrameTable(frames.open_frame(data), name)])
    paths = [data] if isinstance(data, str | os.PathLike) else data
    is_list = isinstance(paths, list | tuple)
    if not (is_list and all(isinstance(path, str | os.PathLike) for path in paths)):
        detail = (
            f"the data is a table, a path or a list of paths, not {type(data).__name__}. "
            "Pass arrays by the names of their fields."
        )
        raise problem("invalid-value", detail)
    patterns = [os.fspath(path) for path in paths]
    found = find_files(patterns)
    titles = [location_of(pattern).name for pattern in patterns if pattern != STANDARD_INPUT]
    tables = [_table_of(*file, kind, encoding) for file in found.files]
    is_file = tables[0].name == location_of(patterns[0]).name
    return Input(name or table_name(patterns[0], is_file=is_file), tables, titles, found.ignored)


def table_name(path: str, *, is_file: bool = True) -> str:
    """Return the name of the table in a file, which is the file's stem, or in a folder."""
    name = PurePath(location_of(path).written_path.name.removesuffix(".gz"))
    extension = extension_of(name.name)
    return (
        name.stem if extension in EXTENSIONS or (is_file and extension[1:].isalpha()) else name.name
    )


def dataset_of(
    model: type[Request],
    given: Mapping[str, Any],
    inputs: Sequence[Input],
    budget: Budget | None = None,
) -> Dataset:
    """Return the rows of the first input, with any others joined to it.

    `given` has the options, and for each data field the names of its columns.
    """
    budget = budget or Budget()
    inputs = [replace(each, tables=as_parts(each.tables)) for each in inputs]
    tables = [table for each in inputs for table in each.tables]
    for table in tables:
        # An operation that takes no table finds out in reading that an array is no request.
        if isinstance(table, FileTable) and (_holds_a_request(table) or not model.data_fields()):
            if len(tables) == 1:
                return _request_in(table, model, given, budget)
            _refuse_what_is_no_object(table)
            detail = "a JSON request cannot be one of several tables. Use records, or CSV."
            raise problems("unsupported-media-type", [Fault("", detail, source=table.name)])

    query = replace(TableQuery.of(model, given), budget=budget)
    _check_join(inputs, query)
    if query.by_position:
        inputs = [replace(each, tables=_with_lone_column(each)) for each in inputs]
    stored = spelled_as_stored({each.name: each.tables for each in inputs}, query)
    sides = _long_table_first(with_folders(stored, query), query)
    if constants := constants_of(model, given, sides, query):
        return dataset_of(model, {**given, **constants}, inputs, budget)
    main = _named_apart(next(iter(sides.values())))
    rows: Sequence[Table] = main
    if is_joined := len(inputs) > 1 or bool(query.long_form):
        joined, query = _joined(model, given, sides, query)
        rows = [joined]
    if others := model.field_for_other_columns(given):
        from sqerr.tables.batching.unnamed import with_other_columns

        query = with_other_columns(query, rows[0], others)
    where = None
    within = _within_the_join(query) if is_joined else []
    if conditions := [each for each in query.where if each not in within]:
        from sqerr.tables.selection import Where

        where = Where.of(conditions, rows, query)
    if query.by_position or not is_joined:
        refuse_quantiles(list(map(where.select, rows)) if where else rows, query)
    return Tables(
        model,
        rows,
        query,
        where=where,
        title=enumerated([title for each in inputs for title in each.titles], _FILES_IN_A_TITLE),
        has_several_files=len(main) > 1,
        notes=[*ignored_notes(inputs), *pooled_notes(stored, query)],
    )


def columns_of(inputs: Sequence[Input], query: TableQuery) -> list[str]:
    """Return the names that fields can give, once the inputs are joined and reshaped."""
    from sqerr.tables.joining.joined_table import JoinedTable
    from sqerr.tables.joining.long_form import LongForm

    if query.by_position:
        inputs = [replace(each, tables=_with_lone_column(each)) for each in inputs]
    sides = {each.name: as_parts(each.tables) for each in inputs}
    tables = {name: Concatenation(own) for name, own in _long_table_first(sides, query).items()}
    form = query.long_form and LongForm.of(next(iter(tables.values())), query, *query.long_form)
    return JoinedTable(tables, long_form=form).schema(query).names


def _long_table_first(sides: Sides, query: TableQuery) -> Sides:
    """A long table is the main one, wherever it stands."""
    for name in query.long_form or ():
        hint = query.asking_for([Column("names_from", name, is_label=True)])
        for side, own in sides.items():
            if has_column(name, own[0].schema(hint).names):
                return {side: own, **sides}
    return sides


def _joined(
    model: type[Request], given: Mapping[str, Any], sides: Sides, query: TableQuery
) -> tuple[Table, TableQuery]:
    """Return the joined table, and the query with any models that only a long table can name."""
    from sqerr.tables.joining.joined_table import JoinedTable
    from sqerr.tables.joining.long_form import LongForm

    tables = {name: Concatenation(own) for name, own in sides.items()}
    form = query.long_form and LongForm.of(next(iter(tables.values())), query, *query.long_form)
    for name, data in model.data_fields().items():
        if form and data.named and data.role == "prediction" and given.get(name) is None:
            taken = [column.name for column in query.columns]
            taken += [each.removeprefix(f"{next(iter(sides))}.") for each in taken]
            models = [label for label in form.labels if not has_column(label, taken)]
            query = replace(TableQuery.of(model, {**given, name: models}), budget=query.budget)
    return JoinedTable(tables, _within_the_join(query), form), query


def _within_the_join(query: TableQuery) -> Sequence["Condition"]:
    """Return the conditions that cut tables down before they are paired.

    Positions must be counted first, so there only a long table's models can be chosen.
    """
    if not query.by_position:
        return query.where
    names_from = (query.long_form or ())[:1]
    return [each for each in query.where if has_column(each.column, names_from)]


def _with_lone_column(files: Input) -> list[Table]:
    return [
        replace(table, source=replace(table.source, lone_column=files.name))
        if isinstance(table, FileTable)
        else table
        for table in files.tables
    ]


def ignored_notes(inputs: Sequence[Input]) -> list[Note]:
    """Return a note on the hidden files that were passed over, if there were any."""
    ignored = list(dict.fromkeys(name for each in inputs for name in each.ignored))
    message = f"Hidden names and empty files of errors were not read: {listed(ignored, 5)}."
    return [note("ignored-files", None, message)] if ignored else []


def _table_of(location: Location, size: int, kind: Format | None, encoding: str) -> FileTable:
    path = location.written_path
    with naming_source(location.name):
        if isinstance(location, PipeCopy):
            source = Source.by_content(location, kind, encoding)
        else:
            is_gzipped = path.name.lower().endswith(".gz")
            source = Source(location, format_of_name(path.name, kind), encoding, is_gzipped)
            source = source if kind == "json" else source.telling_lines_from_json()
    return FileTable(source, location.name, size, partitions_of(path))


def _named_apart(tables: Sequence[Table]) -> list[Table]:
    """Number the tables that share a name, as uploads can, or URLs with unlike queries."""
    seen: Counter[str | None] = Counter()
    named: list[Table] = []
    for table in tables:
        seen[table.name] += 1
        count = seen[table.name]
        if count > 1 and isinstance(table, FileTable):
            table = replace(table, name=f"{table.name} ({count})")
        named.append(table)
    return named


def _holds_a_request(table: Table) -> bool:
    if not isinstance(table, FileTable):
        return False
    with naming_source(table.name):
        return table.source.holds_a_request()


def _refuse_what_is_no_object(file: FileTable) -> None:
    """Any JSON file that starts no array is taken for a request, also an empty or broken one."""
    with naming_source(file.name):
        text = file.source.read_text().removeprefix(codecs.BOM_UTF8)
        if not text.strip():
            raise problem("no-rows", "the file is empty. Write one JSON object for each row.")
        try:
            msgspec.json.decode(text, type=msgspec.Struct)  # keeps none of its members
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            detail = "this is no JSON array or object. Correct it, or name its `format`."
            raise problem("unreadable-body", detail) from None


def _request_in(
    file: FileTable, model: type[Request], given: Mapping[str, Any], budget: Budget
) -> Batch:
    """Return the JSON request in a file, with the given options in place of its own."""
    data = model.data_fields()
    options = {name: value for name, value in given.items() if value is not None}
    options |= numbers_in_text(model, given)
    for name, value in options.items():
        if name in _CHOOSING_ROWS or (name in data and names_columns(data[name], value)):
            _refuse_what_is_no_object(file)
            detail = (
                "this names a column, but one JSON object is a request, and has none. "
                "Leave it out. For JSON Lines, set `format` to jsonl."
            )
            raise problem("conflicting-fields", detail, f"/{name}")
    with naming_source(file.name):
        fields = read_fields(file.source.read_text(), model, budget, options.get("na_values"))
    reading = TableOptions.model_fields.keys() - model.model_fields.keys()
    fields |= {n: value for n, value in options.items() if n not in reading}
    if file.name not in (None, STANDARD_INPUT):
        fields["names"] = with_given_names({"data": file.name}, fields)
    return Batch(
        fields,
        reword=lambda fault: fault if fault.field in options else replace(fault, source=file.name),
    )


def _check_join(inputs: Sequence[Input], query: TableQuery) -> None:
    if len(inputs) > 1 and bool(query.keys) == query.by_position:
        detail = "several tables are paired either by a key, named here, or with `by_position`."
        raise problem("conflicting-fields", detail, "/on")
    if (query.keys or query.by_position) and len(inputs) == 1 and not query.long_form:
        detail = "there is no table to join. Give the main one as the data, and the rest to `join`."
        raise problem("conflicting-fields", detail, "/on" if query.keys else "/by_position")
    names = [each.name for each in inputs]
    if repeated := [name for name in names if names.count(name) > 1]:
        detail = f"two tables are named {quoted(repeated[0])}. Give each a name of its own."
        raise problem("conflicting-fields", detail, "/join")
    if len(inputs) > 1:
        _refuse_a_file_on_two_sides(inputs)


def _refuse_a_file_on_two_sides(inputs: Sequence[Input]) -> None:
    """Refuse a file that is in two tables, as a column could be both target and prediction."""
    sides: dict[Hashable, str] = {}
    for each in inputs:
        for location in each.locations:
            if (side := sides.setdefault(location.identity(), each.name)) != each.name:
                detail = f"it is in the table {quoted(side)} too. Do not join a file to itself."
                raise problems("conflicting-fields", [Fault("", detail, source=location.name)])
