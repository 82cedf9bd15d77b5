"""The columns that Hive's folder names give their rows, as in day=2026-01-01/."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import unquote

from sqerr.errors import SqerrError
from sqerr.schema.labels import Labels
from sqerr.schema.limits import Budget
from sqerr.tables.columns import Column
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.table import Table

_NULL = "__HIVE_DEFAULT_PARTITION__"
_PADDING = re.compile(r"^0+(?=\d+$)")


def partitions_of(path: PurePath) -> dict[str, str | None]:
    """Return the value that the file's folders give each of their columns."""
    parted = (unquote(folder).partition("=") for folder in path.parent.parts)
    return {key: None if value == _NULL else value for key, sign, value in parted if key and sign}


def is_stored_unpadded(key: str, tables: Sequence[Table], query: TableQuery) -> bool:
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


def unpadded(table: Table, keys: Sequence[str]) -> Table:
    """Return the table with no leading zeros in the whole numbers that these folders name."""
    if not isinstance(table, FileTable):
        return table
    own = table.partitions.items()
    return replace(
        table, partitions={k: _PADDING.sub("", v) if v and k in keys else v for k, v in own}
    )


def _stored_labels(
    key: str, tables: Sequence[Table], query: TableQuery
) -> Iterator[set[str | None]]:
    only_key = replace(query, columns=[Column("on", key, is_label=True)])
    for table in tables:
        stored = replace(table, partitions={}) if isinstance(table, FileTable) else table
        # Most tables lack the column. Any other fault shows when the table is read.
        with suppress(SqerrError):
            for block in stored.blocks(only_key, Budget()):
                yield set(Labels.of(block.columns[0], "").names.to_pylist())
