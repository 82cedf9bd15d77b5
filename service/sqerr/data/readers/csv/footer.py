"""Hold a file's last rows back until it is known whether they are data."""

from collections.abc import Callable, Iterator

import numpy as np

from sqerr.data.floats import float_pieces
from sqerr.data.query import TableQuery
from sqerr.data.readers.csv.layout import Layout
from sqerr.data.readers.csv.totals import FOOTER_ROWS, Row, Totals
from sqerr.data.source import Piece
from sqerr.errors import Fault, problems

# A batch, with the cells of its last few rows.
Read = tuple[Piece, list[list[str]]]


def without_totals(
    batches: Iterator[Read], layout: Layout, query: TableQuery, mark: Callable[[], str]
) -> Iterator[Piece]:
    numeric = [index for index, column in enumerate(query.columns) if not column.is_label]
    totals = Totals(layout, [layout.positions[index] for index in numeric])

    def row_of(batch: Piece, at: int, cells: list[str]) -> Row:
        assert batch.lines is not None
        values = (np.concatenate(float_pieces(batch.columns[i][at : at + 1])) for i in numeric)
        return Row(cells, [float(value[0]) for value in values], batch.lines[at])

    def released(batch: Piece) -> Piece:
        totals.add([float_pieces(batch.columns[index]) for index in numeric])
        return batch

    first: Row | None = None
    pending: list[Read] = []
    for read in batches:
        first = first or row_of(read[0], 0, (layout.sample or read[1])[0])
        pending.append(read)
        while sum(len(cells) for _, cells in pending[1:]) >= FOOTER_ROWS:
            yield released(pending.pop(0)[0])

    held: list[tuple[Piece, Row]] = []
    for index, (batch, last_cells) in enumerate(pending):
        wanted = FOOTER_ROWS - sum(len(cells) for _, cells in pending[index + 1 :])
        start = len(batch.columns[0]) - len(last_cells[-wanted:])
        yield released(_cut(batch, 0, start))
        tail = enumerate(last_cells[-wanted:], start)
        held += [(_cut(batch, at, at + 1), row_of(batch, at, cells)) for at, cells in tail]

    choice, kept = query.dialect.totals, len(held)
    if first and choice != "keep" and (found := totals.find(first, [r for _, r in held], mark())):
        if choice == "refuse" or found.data_rows is None:
            options = '"keep"' if found.data_rows is None else '"drop" or "keep"'
            detail = (
                f"this row seems to hold totals. Remove all such rows, or set totals to {options}."
            )
            column = query.columns[numeric[0]]
            fault = Fault(f"/{column.field}", detail, line=found.line, column=column.name)
            raise problems("ambiguous-table", [fault])
        kept = found.data_rows
    yield from (single for single, _ in held[:kept])


def _cut(batch: Piece, start: int, stop: int) -> Piece:
    assert batch.lines is not None
    return Piece([column[start:stop] for column in batch.columns], batch.lines[start:stop])
