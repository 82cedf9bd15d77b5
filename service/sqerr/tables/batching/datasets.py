"""A dataset is one batch that is in memory already, or tables that yield batches."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from sqerr.errors import Fault, LimitError, SqerrError, naming_source, problems, rewording
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.origins import name_columns
from sqerr.schema.requests import Request, as_matrix
from sqerr.schema.results import Note
from sqerr.tables.arrow_types import is_factor
from sqerr.tables.batches import Batch, concatenate, with_given_names
from sqerr.tables.batching.copies import FilePrint, refuse_copies
from sqerr.tables.batching.gathering import Gatherer
from sqerr.tables.columns import Column
from sqerr.tables.found import NOTHING, Found
from sqerr.tables.in_memory.frames import FrameTable
from sqerr.tables.query import UNUSED_TARGETS, TableQuery
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.locations import PipeCopy
from sqerr.tables.table import Block, Table
from sqerr.tables.threads import map_in_order

if TYPE_CHECKING:
    from sqerr.tables.batching.unnamed import Screened
    from sqerr.tables.selection import Where

_TO_JOIN = (
    "Several files are read one after the other. To pair their columns, "
    "`join` them, with the key in `on`."
)
_HORIZON_IS_NO_COLUMN = (
    "`origin` makes a segment for each horizon, and no column. Read those segments, or add a "
    "column of horizons to the table."
)
_TO_READ_LESS = (
    "Columns that nobody named are read to see whether rows depend on each other. With `cluster` "
    "or `independent`, they are not."
)


@dataclass(frozen=True)
class Tables:
    """This dataset reads tables with the same columns, one after the other."""

    model: type[Request]
    tables: Sequence[Table]
    query: TableQuery
    title: str | None = None  # the files, as an answer names them
    has_several_files: bool = False
    notes: Sequence[Note] = ()
    where: "Where | None" = None  # applies to every table, or part of one, alone
    screened: Sequence["Screened"] = ()  # the last of the query's columns
    repeats_by: str | None = None  # a column that tells repeated targets apart
    is_part: bool = False  # of a larger dataset, so its rows alone settle nothing

    @property
    def is_in_memory(self) -> bool:
        """Return whether all the tables are frames."""
        return all(isinstance(table, FrameTable) for table in self.tables)

    @property
    def is_shared(self) -> bool:
        """Return whether another process can read the tables."""
        return all(
            isinstance(table, FileTable) and not isinstance(table.source.content, PipeCopy)
            for table in self.tables
        )

    @property
    def conditions(self) -> list[str]:
        """Return the conditions that the rows meet, as text."""
        return list(map(str, self.query.where))

    @property
    def size(self) -> int:
        """Return the bytes of all the files."""
        return sum(file.size for file in self._files)

    def without_option(self, name: str) -> "Tables":
        """Return the dataset whose batches lack this field."""
        options = {k: v for k, v in self.query.options.items() if k != name}
        return replace(self, query=replace(self.query, options=options))

    def screening(
        self, screened: Sequence["Screened"], label_counts: Mapping[str, int] | None = None
    ) -> "Tables":
        """Return the dataset that also reads these unnamed columns, as numbers."""
        columns = [*self.query.columns, *(each.column for each in screened)]
        options = self.query.options | ({"label_counts": label_counts} if label_counts else {})
        query = replace(self.query, columns=columns, options=options)
        return replace(self, query=query, screened=screened)

    def preview(self, further: Sequence[Column] = ()) -> "Tables":
        """Return the dataset with any further columns, to look at rows that will be read again."""
        query = self.query.for_a_preview().asking_for([*self.query.columns, *further])
        return replace(self, query=query, is_part=True)

    def ends_and_largest(self) -> list[Table]:
        """Return the first table, the last, and the largest file."""
        largest = sorted(self._files, key=lambda file: file.size)[-1:]
        return list({id(t): t for t in (self.tables[0], self.tables[-1], *largest)}.values())

    def whole(self) -> Batch:
        """Return all the rows as one batch."""
        return concatenate(list(self.batches(sys.maxsize)))

    def batches(self, rows: int) -> Iterator[Batch]:
        """Yield batches of about that many rows at most. Each table gives its own, one at least."""
        prints: list[FilePrint] = []
        columns: list[Column] = []
        count, found = 0, NOTHING
        for table in self.tables:
            for batch in self._batches_of(table, rows, columns):
                if len(self.tables) > 1 and not self.is_part:
                    prints.append((table.name, batch.fingerprint()))
                yield batch
                count += batch.rows
                found += batch.found
        if self.is_part:
            return
        self.finish_reading(prints, found)
        if self.where and not count:
            raise self.where.refusal(self.tables, self.query)

    def finish_reading(self, prints: Sequence[FilePrint], found: Found) -> None:
        """Refuse what only all the rows can show: mistaken conditions, and copies of files."""
        found.refuse_doubtful_conditions()
        refuse_copies(prints, list(map(self._selected, self._files)), self.query)

    def split(self) -> list["Tables"]:
        """Return parts that can be read side by side, in order."""
        parts = (part for file in self._files for part in file.split())
        return [replace(self, tables=[part], is_part=True) for part in parts]

    def _selected(self, table: Table) -> Table:
        return self.where.select(table) if self.where else table

    @property
    def _files(self) -> list[FileTable]:
        return [table for table in self.tables if isinstance(table, FileTable)]

    def _batches_of(self, table: Table, rows: int, columns: list[Column]) -> Iterator[Batch]:
        """Yield one table's batches. If `columns` is empty, the first block fills it in."""
        gatherer = None
        is_empty = True
        unique_key = None
        for block in self._blocks_of(table, rows):
            checkpoint()
            unique_key = unique_key or block.found.unique_key  # holds for its later batches too
            with naming_source(table.name):
                if not columns:
                    columns += self._with_categories_apart(block)
                gatherer = gatherer or Gatherer(columns, self.query.budget, self.query.keys)
                with self._further_cures(LimitError):
                    gatherer.add(block)
            if gatherer.rows >= rows:
                yield self._completed(gatherer.finish(), table, unique_key)
                gatherer = None
                is_empty = False
        if gatherer or is_empty:
            gatherer = gatherer or Gatherer(columns or self.query.columns, self.query.budget)
            yield self._completed(gatherer.finish(), table, unique_key)

    def _blocks_of(self, table: Table, rows: int) -> Iterator[Block]:
        with self._further_cures(SqerrError):
            for block in self._selected(table).blocks(self.query):
                yield from map(self._with_numbers, block.split(rows))

    @contextmanager
    def _further_cures(self, kind: type[SqerrError]) -> Iterator[None]:
        try:
            yield
        except kind as error:
            if not (cure := self._further_cure(error)):
                raise
            fault = error.errors[0]
            with_cure = replace(fault, detail=f"{fault.detail} {cure}")
            raise problems(error.code, [with_cure]) from None

    def _with_numbers(self, block: Block) -> Block:
        """Return the block with numbers in place of the screened columns' values."""
        if not self.screened:
            return block
        named = len(block.columns) - len(self.screened)
        pairs = zip(self.screened, block.columns[named:], strict=True)
        numbers = map_in_order(lambda pair: pair[0].numbers(pair[1]), pairs)
        return block._replace(columns=[*block.columns[:named], *numbers])

    def _further_cure(self, error: SqerrError) -> str | None:
        """Return advice for a reader's error that depends on the whole query, if there is any."""
        spare = {column.field for column in self.query.columns if column.is_spare}
        if spare and (error.errors[0].field in spare or isinstance(error, LimitError)):
            return _TO_READ_LESS
        is_of_horizon = error.code == "unknown-column" and "'horizon'" in error.errors[0].detail
        if is_of_horizon and any(column.field == "origin" for column in self.query.columns):
            return _HORIZON_IS_NO_COLUMN
        if error.code == "unknown-column" and len(self.tables) > 1:
            return _TO_JOIN
        data = self.model.data_fields().get(error.errors[0].field)
        if error.code == "invalid-value" and data and data.categories_to:
            return _as_categories(data.categories_to)
        return None

    def _with_categories_apart(self, block: Block) -> Iterator[Column]:
        """Yield the columns, with text and categories moved to a field such as `factors`."""
        for column, values in zip(self.query.columns, block.columns, strict=False):
            factors = self.model.data_fields()[column.field].categories_to
            with rewording(partial(replace, column=column.name)):
                # Only a frame's dictionary is the caller's choice. Parquet stores any text as one.
                if factors and is_factor(
                    values,
                    column.pointer,
                    f". {_as_categories(factors)}",
                    is_declared=self.is_in_memory,
                ):
                    column = column._replace(field=factors, is_label=True, is_named=True)
            yield column

    def _completed(self, batch: Batch, table: Table, unique_key: str | None) -> Batch:
        options = self.query.options
        names = {"data": self.title} if self.title else {}
        for name in dict.fromkeys(c.field for c in batch.columns if not c.is_named):
            names |= name_columns(name, [c.name for c in batch.columns if c.field == name])
        fields = {**options, **batch.fields, "names": with_given_names(names, options)}
        for column in batch.columns:
            if column.role == "id" and column.name == unique_key:
                fields[column.field].are_unique = True
        if buckets := self.screened and fields.get("buckets"):
            from sqerr.tables.batching.unnamed import with_blanks_dealt

            own = [fields["y_true"], *(fields.get("models") or {"": fields["y_pred"]}).values()]
            values = [as_matrix(each)[:, 0] for each in own[:2]]
            fields["buckets"] = {n: with_blanks_dealt(x, values) for n, x in buckets.items()}
        unused = sum(each.targets for each in batch.found.unused)
        if unused and UNUSED_TARGETS in self.model.model_fields:  # its gate must know of them
            fields[UNUSED_TARGETS] = unused
        source = table.name if len(self.tables) == 1 else None

        def in_its_file(fault: Fault) -> Fault:
            is_of_the_table = fault.column is not None or not fault.pointer
            return replace(fault, source=fault.source or source) if is_of_the_table else fault

        return replace(
            batch,
            fields=fields,
            reword=in_its_file,
            notes=self.notes,
            conditions=self.conditions,
            is_renumbered=bool(self.query.where or self.query.long_form or self.query.keys),
            has_several_files=self.has_several_files,
            repeats_by=self.repeats_by,
        )


Dataset = Batch | Tables


def _as_categories(field_name: str) -> str:
    return f"If it holds categories, name it in `{field_name}`."
