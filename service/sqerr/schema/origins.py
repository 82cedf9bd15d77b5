"""Where rows came from, and what their columns are called."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, takewhile
from typing import NamedTuple


class Origin(NamedTuple):
    """An origin is the place of a row."""

    source: str | None  # the file, where there are several
    row: int  # within it, from 0


class Start(NamedTuple):
    """A start is the origin of a batch's first row. The others follow it, or `locate` has them."""

    source: str | None
    row: int
    locate: Callable[[int], Origin] | None = None

    def of_row(self, number: int) -> Origin:
        """Return the origin of the batch's row of this number."""
        source, row = self.locate(number) if self.locate else (None, self.row + number)
        return Origin(source or self.source, row)


def name_columns(field: str, columns: Sequence[str]) -> dict[str, str]:
    """Return the entries of `names` for a field that has these columns."""
    if len(columns) == 1:
        return {field: columns[0]}
    return {f"{field}.{position}": name for position, name in enumerate(columns)}


def column_names(names: Mapping[str, str], field: str) -> list[str]:
    """Return the names of a field's columns, or none if they have no names."""
    if field in names:
        return [names[field]]
    keys = (f"{field}.{position}" for position in count())
    return [names[key] for key in takewhile(names.__contains__, keys)]
