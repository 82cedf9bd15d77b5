"""A dataset is one batch that is in memory already, or tables that yield batches."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from sqerr.core.checkpoints import checkpoint
from sqerr.core.fingerprints import Fingerprint
from sqerr.data.batches import Batch, concatenate
from sqerr.data.columns import Column
from sqerr.data.gathering import Gatherer
from sqerr.data.query import TableQuery
from sqerr.data.tables import FileTable, FrameTable, Stretch, Table
from sqerr.errors import Fault, SqerrError, naming_source, problems
from sqerr.schema.limits import Budget
from sqerr.schema.origins import name_columns
from sqerr.schema.requests import Request
from sqerr.schema.results import Note

_TO_JOIN = (
    "Several files are read one after the other. To pair their columns by a key, "
    "give the others to `join`, and the key to `on`."
)


@dataclass(frozen=True)
class Tables:
    """Tables with the same columns, one after the other."""

    model: type[Request]
    tables: Sequence[Table]
    query: TableQuery
    title: str | None = None  # the files, as an answer names them
    has_several_files: bool = False
    notes: Sequence[Note] = ()
    budget: Budget = field(default_factory=Budget)

    @property
    def is_in_memory(self) -> bool:
        return all(isinstance(table, FrameTable) for table in self.tables)

    @property
    def is_shared(self) -> bool:
        """Whether another process can read the tables."""
        return all(isinstance(table, FileTable) and table.copy is None for table in self.tables)

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables if isinstance(table, FileTable))

    def whole(self) -> Batch:
        return concatenate(list(self.batches(sys.maxsize)))

    def batches(self, rows: int) -> Iterator[Batch]:
        """Each has about that many rows at most, and is of one table. Every table gives one."""
        copies = Copies()
        columns: list[Column] = []
        for table in self.tables:
            for batch in self._batches_of(table, rows, columns):
                if len(self.tables) > 1:
                    copies.add(table.name, batch.fingerprint())
                yield batch
        copies.refuse()

    def split(self) -> list["Tables"]:
        """Parts that can be read side by side, in order."""
        files = [table for table in self.tables if isinstance(table, FileTable)]
        return [replace(self, tables=[part]) for file in files for part in file.split()]

    def _batches_of(self, table: Table, rows: int, columns: list[Column]) -> Iterator[Batch]:
        """The first stretch of the first table fills `columns`."""
        gatherer = None
        is_empty = True
        for stretch in self._stretches_of(table, rows):
            checkpoint()
            if not columns:
                columns += self._with_categories_apart(stretch)
            gatherer = gatherer or Gatherer(self.model, columns, self.budget)
            with naming_source(table.name):
                gatherer.add(stretch)
            if gatherer.rows >= rows:
                yield self._completed(gatherer.finish(), table)
                gatherer = None
                is_empty = False
        if gatherer or is_empty:
            gatherer = gatherer or Gatherer(self.model, columns or self.query.columns, self.budget)
            yield self._completed(gatherer.finish(), table)

    def _stretches_of(self, table: Table, rows: int) -> Iterator[Stretch]:
        try:
            for stretch in table.stretches(self.query, self.budget):
                yield from stretch.split(rows)
        except SqerrError as error:
            if error.code != "unknown-column" or len(self.tables) == 1:
                raise
            fault = error.errors[0]
            with_cure = replace(fault, detail=f"{fault.detail} {_TO_JOIN}")
            raise problems(error.code, [with_cure]) from None

    def _with_categories_apart(self, stretch: Stretch) -> Iterator[Column]:
        """Where a matrix has a field for them, text and categorical columns go there."""
        for column, values in zip(self.query.columns, stretch.columns, strict=True):
            other_field = self.model.data_fields()[column.field].categories_to
            if other_field and _is_categorical(values.type):
                yield Column(other_field, column.name, is_label=True, is_named=True)
            else:
                yield column

    def _completed(self, batch: Batch, table: Table) -> Batch:
        options = self.query.options
        names = {"data": self.title} if self.title else {}
        for name in dict.fromkeys(c.field for c in batch.columns if not c.is_named):
            names |= name_columns(name, [c.name for c in batch.columns if c.field == name])
        fields = {**options, **batch.fields, "names": with_given_names(names, options)}
        source = table.name if len(self.tables) == 1 else None

        def in_its_file(fault: Fault) -> Fault:
            is_of_the_table = fault.column is not None or not fault.pointer
            return replace(fault, source=fault.source or source) if is_of_the_table else fault

        return replace(
            batch,
            fields=fields,
            reword=in_its_file,
            notes=self.notes,
            has_several_files=self.has_several_files,
        )


Dataset = Batch | Tables


class Copies:
    """Finds two files that hold the same rows."""

    def __init__(self) -> None:
        self._files: dict[str | None, Fingerprint] = {}

    def add(self, name: str | None, part: Fingerprint) -> None:
        self._files[name] = self._files[name].plus(part) if name in self._files else part

    def plus(self, other: "Copies") -> "Copies":
        both = Copies()
        for name, part in [*self._files.items(), *other._files.items()]:
            both.add(name, part)
        return both

    def refuse(self) -> None:
        first_with: dict[tuple[int, int], str | None] = {}
        for name, fingerprint in self._files.items():
            first = first_with.setdefault((fingerprint.digest, fingerprint.rows), name)
            if first != name and fingerprint.is_telling:
                detail = (
                    f"it holds the same {fingerprint.rows:,} rows as {first}, which would count "
                    "twice. Leave one of them out."
                )
                raise problems("repeated-rows", [Fault("", detail, source=name)])


def with_given_names(names: Mapping[str, str], fields: Mapping[str, Any]) -> Any:
    """A caller's name for a field replaces those of its columns. An empty one removes them."""
    given = fields.get("names") or {}
    if not isinstance(given, Mapping):
        return given  # the request model explains it
    kept = {key: name for key, name in names.items() if key.partition(".")[0] not in given}
    return {key: name for key, name in {**kept, **given}.items() if name != ""}


def _is_categorical(kind: Any) -> bool:
    tests = pa.types.is_dictionary, pa.types.is_string, pa.types.is_large_string
    return pa.types.is_string_view(kind) or any(test(kind) for test in tests)
