"""Rows in memory, as the fields of a request, with the way back to where they came from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sqerr.errors import Fault, InvalidInputError, rewording
from sqerr.numerics.arrays import Floats
from sqerr.numerics.fingerprints import Fingerprint, Hashes, hash_rows
from sqerr.schema.labels import Labels
from sqerr.schema.origins import Origin, Start
from sqerr.schema.requests import as_matrix
from sqerr.schema.results import Note
from sqerr.schema.times import Times
from sqerr.tables.columns import Column
from sqerr.tables.found import NOTHING, Found
from sqerr.tables.places import Places

Array = Floats | Labels


@dataclass(frozen=True)
class Batch:
    """A batch holds a request's fields. `columns` is empty unless they came from a table."""

    fields: Mapping[str, Any]  # data and options
    columns: Sequence[Column] = ()
    places: Places = field(default_factory=Places)
    # Says what `places` cannot, such as which file a JSON request was in.
    reword: Callable[[Fault], Fault] = lambda fault: fault
    notes: Sequence[Note] = ()
    conditions: Sequence[str] = ()  # of `where`, which its rows meet
    is_renumbered: bool = False  # its rows need not follow each other in their file
    has_several_files: bool = False  # its dataset has, so rows are named by file
    repeats_by: str | None = None  # as its dataset has it
    size: int = 0  # the bytes of files that it took
    found: Found = NOTHING  # in reading it, and no other batch

    @property
    def rows(self) -> int:
        """Return the number of rows that came from tables."""
        return self.places.rows

    def naming_faults(self) -> rewording:
        """Return a context in which every fault gets its file, line and column."""
        return rewording(lambda fault: self.reword(self.places.place(fault, self.columns)))

    def origin(self, row: int) -> Origin:
        """Return the row's number in its file, and that file if there are several."""
        if not self.rows:
            return Origin(None, 0)
        place = self.places.locate(row, None)
        return Origin(place.source if self.has_several_files else None, place.row)

    @property
    def start(self) -> Start:
        """Return where the first row came from, with a function for the others if they skip."""
        return Start(*self.origin(0), self.origin if self.is_renumbered else None)

    def with_options(self, options: Mapping[str, Any]) -> "Batch":
        """Return the batch with these fields added or replaced."""
        return replace(self, fields={**self.fields, **options})

    def without_option(self, name: str) -> "Batch":
        """Return the batch without this field."""
        return replace(self, fields={k: v for k, v in self.fields.items() if k != name})

    def up_to(self, rows: int) -> "Batch":
        """Return the batch's first rows, up to so many."""
        if self.rows <= rows:
            return self
        places = Places()
        places.add(rows, self.places.locate)
        arrays = {c: _get(self.fields, c)[:rows] for c in positions_by_array(self.columns)}
        return replace(self.with_options(as_fields(arrays)), places=places)

    def fingerprint(self) -> Fingerprint:
        """Return the fingerprint of the rows, which their order does not change."""
        named = [column for column in positions_by_array(self.columns) if column.role != "bucket"]
        arrays = {column: _get(self.fields, column) for column in named}
        numbers = [v for a in arrays.values() if isinstance(a, np.ndarray) for v in as_matrix(a).T]
        labels = [_hashable(a, column) for column, a in arrays.items() if isinstance(a, Labels)]
        return Fingerprint.of(hash_rows([*numbers, *labels]), numbers[0])


def concatenate(batches: Sequence[Batch]) -> Batch:
    """Return one batch with the rows of several that have the same columns."""
    found = sum((batch.found for batch in batches), NOTHING)
    batches = [batch for batch in batches if batch.rows] or batches[:1]
    first = replace(batches[0], found=found)
    if len(batches) == 1:
        return first
    places = Places()
    for batch in batches:
        places.add(batch.rows, batch.places.locate)
    whole = replace(first, places=places)
    arrays: dict[Column, Array] = {}
    with whole.naming_faults():
        for column in positions_by_array(first.columns):
            pieces = [_get(batch.fields, column) for batch in batches]
            if isinstance(pieces[0], np.ndarray):
                arrays[column] = np.concatenate(pieces)
            else:
                arrays[column] = Labels.concatenate(pieces, column.pointer)
    return whole.with_options(as_fields(arrays))


def first_rows_of(batches: Iterable[Batch], rows: int) -> Batch:
    """Return so many rows as one batch, or all if they are fewer. No further batch is drawn."""
    taken = []
    for batch in batches:
        taken.append(batch.up_to(rows))
        if (rows := rows - batch.rows) <= 0:
            break
    return concatenate(taken)


def positions_by_array(columns: Sequence[Column]) -> dict[Column, list[int]]:
    """Return the positions of the columns that make up each array, keyed by its first column."""
    arrays: dict[object, list[int]] = {}
    for position, column in enumerate(columns):
        arrays.setdefault(column if column.is_named else column.field, []).append(position)
    return {columns[positions[0]]: positions for positions in arrays.values()}


def as_fields(arrays: Mapping[Column, Array]) -> dict[str, Any]:
    """Return the arrays as the fields of a request."""
    fields: dict[str, Any] = {}
    for column, array in arrays.items():
        if column.is_named:
            fields.setdefault(column.field, {})[column.name] = array
        else:
            fields[column.field] = array
    return fields


def _hashable(labels: Labels, column: Column) -> Floats | Hashes:
    """Return the labels' hashes or, for times that can be read at once, their faster numbers."""
    if column.role == "time":
        with suppress(InvalidInputError):
            return Times.read(labels.column, None, "").values
    return labels.hashes()


def _get(fields: Mapping[str, Any], column: Column) -> Any:
    return fields[column.field][column.name] if column.is_named else fields[column.field]


def with_given_names(names: Mapping[str, str], fields: Mapping[str, Any]) -> Any:
    """Return `names` with the caller's own in their place. An empty one removes them."""
    given = fields.get("names") or {}
    if not isinstance(given, Mapping):
        return given  # the request model explains it
    kept = {key: name for key, name in names.items() if key.partition(".")[0] not in given}
    return {key: name for key, name in {**kept, **given}.items() if name != ""}
