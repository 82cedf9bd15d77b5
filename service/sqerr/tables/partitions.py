"""The columns that folder names give their rows: Hive's, as in day=2026-01-01/, and `folder`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import PurePath
from urllib.parse import unquote

from sqerr.errors import SqerrError, quoted
from sqerr.schema.labels import Labels
from sqerr.schema.limits import Budget
from sqerr.schema.results import Note, note
from sqerr.tables.columns import Column, has_column
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.locations import Location
from sqerr.tables.table import Table

_NULL = "__HIVE_DEFAULT_PARTITION__"
_FOLDER = "folder"
_PADDING = re.compile(r"^0+(?=\d+$)")
Sides = Mapping[str, Sequence[Table]]  # the files of the main table and of any joined ones


def partitions_of(path: PurePath) -> dict[str, str | None]:
    """Return the value that the file's folders give each of their columns."""
    parted = (unquote(folder).partition("=") for folder in path.parent.parts)
    return {key: None if value == _NULL else value for key, sign, value in parted if key and sign}


def with_folders(sides: Sides, query: TableQuery) -> Sides:
    """Return the tables, with the column `folder` in those whose files lie in several.

    In a join, it may be what tells rows apart. A lone table has it only on request, since a copy
    of a file in another folder is still a copy.
    """
    if len(sides) == 1 and not has_column(_FOLDER, _named_columns(query)):
        return sides
    return {side: _with_folder(own) for side, own in sides.items()}


def _with_folder(tables: Sequence[Table]) -> Sequence[Table]:
    """A file's folder is the first in its path that not all the files share, and not Hive's."""
    files = [table for table in tables if isinstance(table, FileTable)]
    paths = [
        [name for name in content.written_path.parent.parts if "=" not in name]
        for content in (file.source.content for file in files)
        if isinstance(content, Location)
    ]
    if len(paths) < len(tables) or all(path == paths[0] for path in paths):
        return tables
    shared = next(at for at, names in enumerate(zip_longest(*paths)) if len(set(names)) > 1)
    return [
        replace(file, partitions={_FOLDER: next(iter(path[shared:]), None), **file.partitions})
        for file, path in zip(files, paths, strict=True)
    ]


def spelled_as_stored(sides: Sides, query: TableQuery) -> Sides:
    """Return the tables without the leading zeros in folders' names that stored columns lack."""
    tables = [table for own in sides.values() for table in own]
    used = {key for key, _, is_used in _partition_columns(sides, query) if is_used}
    keys = [key for key in used if _is_stored_unpadded(key, tables, query)]
    return {side: [_unpadded(table, keys) for table in own] for side, own in sides.items()}


def pooled_notes(sides: Sides, query: TableQuery) -> list[Note]:
    """Return a note on folders such as model=a/ and model=b/, which may not belong together."""
    pooled = [
        f"{quoted(key)} ({count:,} values)"
        for key, count, is_used in _partition_columns(sides, query)
        if count > 1 and not is_used
    ]
    message = (
        f"The rows of all folders were pooled over the partition columns {', '.join(pooled)}. "
        "To keep them apart, name one folder, or use the column as a segment."
    )
    return [note("pooled-partitions", None, message)] if pooled else []


def _named_columns(query: TableQuery) -> list[str]:
    used = [*query.keys, *(c.name for c in query.columns), *(c.column for c in query.where)]
    return [*used, *query.other_key_names.values(), *(query.long_form or ())]


def _partition_columns(sides: Sides, query: TableQuery) -> Iterator[tuple[str, int, bool]]:
    """Yield each column's name, its count of values, and whether the query uses it."""
    used = _named_columns(query)
    for side, tables in sides.items():
        partitions = [table.partitions for table in tables if isinstance(table, FileTable)]
        for key in dict.fromkeys(key for own in partitions for key in own):
            is_used = has_column(key, used) or has_column(f"{side}.{key}", used)
            yield key, len({own.get(key) for own in partitions}), is_used


def _is_stored_unpadded(key: str, tables: Sequence[Table], query: TableQuery) -> bool:
    """Return whether a table holds as 1 what a folder names as 01.

    A folder's name has no type. month=01 may be a number that was padded to sort well, and
    zip=01234 a code. Only a table that stores the same column can tell.
    """
    values = {table.partitions.get(key) for table in tables if isinstance(table, FileTable)}
    padded = {value for value in values if value and _PADDING.match(value)}
    numbers = {_PADDING.sub("", value) for value in padded}
    for labels in _stored_labels(key, tables, query) if padded else ():
        if labels & (padded | numbers):
            return not labels & padded
    return False


def _unpadded(table: Table, keys: Sequence[str]) -> Table:
    if not isinstance(table, FileTable):
        return table
    own = table.partitions.items()
    return replace(
        table, partitions={k: _PADDING.sub("", v) if v and k in keys else v for k, v in own}
    )


def _stored_labels(
    key: str, tables: Sequence[Table], query: TableQuery
) -> Iterator[set[str | None]]:
    only_key = replace(query, columns=[Column("on", key, is_label=True)], budget=Budget())
    for table in tables:
        stored = replace(table, partitions={}) if isinstance(table, FileTable) else table
        # Most tables lack the column. Any other fault shows when the table is read.
        with suppress(SqerrError):
            for block in stored.blocks(only_key):
                yield set(Labels.of(block.columns[0], "").names.to_pylist())
