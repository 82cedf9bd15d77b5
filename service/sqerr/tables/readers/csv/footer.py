"""Look for totals in a file's first and last rows, and hold the last back until that is done."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sqerr.errors import SqerrError
from sqerr.numerics.arrays import Floats
from sqerr.tables.arrow_types import to_floats
from sqerr.tables.columns import Piece
from sqerr.tables.readers.csv.layout import CsvLayout
from sqerr.tables.readers.csv.rows import RawRows
from sqerr.tables.readers.csv.totals import MOST_ROUNDING, TotalsCandidate, is_labelled_total

_FOOTER_ROWS = 4  # the totals may be followed by a mean, a count or a remark
_LABELS_LOOKED_AT = 3
_NEARBY_ROWS = 100
_SUBTOTAL_WITHIN_ROWS = 10_000  # a file with subtotals shows its first one early


class ParsedRows(NamedTuple):
    """These are raw rows with their wanted columns."""

    rows: RawRows
    columns: list[Any]

    def figures(self, layout: CsvLayout, rows: slice = slice(None)) -> list[Floats]:
        """Return these rows of the numeric columns."""
        pairs = zip(self.columns, layout.wanted, strict=True)
        return [to_floats(values[rows], of)[0] for values, of in pairs if not of.is_label]

    def row(self, index: int, layout: CsvLayout) -> TotalsCandidate:
        """Return one row, to be tested for totals."""
        labels = layout.labels(self.rows.cells(index, layout.delimiter))
        start = max(index - _NEARBY_ROWS, 0)
        nearby = np.column_stack(self.figures(layout, slice(start, index + _NEARBY_ROWS)))
        figures = nearby[index - start]
        is_repeated = np.count_nonzero((nearby == figures).all(axis=1)) > 1
        return TotalsCandidate(self.rows.lines[index], labels, figures, bool(is_repeated))

    def piece(self, count: int | None = None) -> Piece:
        """Return the first rows, or all."""
        return Piece([values[:count] for values in self.columns], self.rows.lines[:count])


def without_totals(body: Iterator[ParsedRows], layout: CsvLayout, choice: str) -> Iterator[Piece]:
    """Yield the rows of data. The last piece has the lines of any totals that were dropped."""
    if choice == "keep" or not layout.numeric_positions:
        yield from map(ParsedRows.piece, body)
        return
    sample = list(map(layout.labels, layout.sample))
    held: list[ParsedRows] = []
    sums: Floats = np.zeros(len(layout.numeric_positions))  # of the rows above the last few
    count = 0
    for read in body:
        if not held:
            first, subtotal = read.row(0, layout), _first_subtotal(read, layout, sample)
        held.append(read)
        while sum(len(later.rows) for later in held[1:]) >= _FOOTER_ROWS:
            sums, count = _added(sums, held[0].figures(layout)), count + len(held[0].rows)
            yield held.pop(0).piece()
    if not held:
        return
    unsent = sum(len(read.rows) for read in held)
    if above := max(unsent - _FOOTER_ROWS, 0):  # these are all in the first that is held
        sums, count = _added(sums, held[0].figures(layout, slice(above))), count + above
    last = [held[0].row(index, layout) for index in range(above, len(held[0].rows))]
    last += [read.row(index, layout) for read in held[1:] for index in range(len(read.rows))]

    if subtotal and subtotal.line < last[0].line:
        raise _refusal(subtotal, layout, can_drop=False)
    footer = _footer(first, last, sums, count, sample, layout)
    if footer and choice == "refuse":
        raise _refusal(footer[0], layout, can_drop=True)
    unsent -= len(footer)
    for read in held:
        if unsent > 0:
            yield read.piece(unsent)._replace(totals=[row.line for row in footer])
        unsent -= len(read.rows)


@np.errstate(all="ignore")
def _footer(
    first: TotalsCandidate,
    last: list[TotalsCandidate],
    sums: Floats,
    count: int,
    sample: list[list[str]],
    layout: CsvLayout,
) -> list[TotalsCandidate]:
    """Return the last rows from the totals on. Totals with data below them are refused."""
    for index, row in enumerate(last):
        above, below = sample[:count], last[index + 1 :]
        others = above + [other.labels for other in last if other is not row]
        is_last = all(np.isnan(each.figures).all() or each.hint(above) for each in below)
        if is_labelled_total(row.labels, others) or row.holds_totals(
            sums, count, above, is_at_an_end=is_last
        ):
            # Where no figure adds up, there may be subtotals above, or the row may be data.
            if is_last and (row.matches(sums, count) | row.matches(sums / count, 0)).any():
                return [row, *below]
            raise _refusal(row, layout, can_drop=False)
        sums, count = sums + np.nan_to_num(row.figures), count + 1
    rest, below_first = sums - np.nan_to_num(first.figures), sample[1:]
    if first.holds_totals(rest, count - 1, below_first, is_at_an_end=first.hint(below_first) > 0):
        raise _refusal(first, layout, can_drop=False)
    return []


@np.errstate(all="ignore")
def _first_subtotal(
    read: ParsedRows, layout: CsvLayout, sample: list[list[str]]
) -> TotalsCandidate | None:
    """Return a row near the top that holds the sums of all above, or is labelled as totals."""
    figures = np.nan_to_num(np.array(read.figures(layout, slice(_SUBTOTAL_WITHIN_ROWS))))
    sums, sizes = figures.cumsum(axis=1), np.abs(figures)
    is_near = np.abs(figures[:, 1:] - sums[:, :-1]) < MOST_ROUNDING * sizes[:, 1:]
    for count in np.flatnonzero(is_near.any(axis=0))[:50] + 1:
        row, above = read.row(count, layout), sample[:count]
        # Sums of values of both signs wander, and meet some row by chance.
        stands_out = row.hint(above) or (sizes[:, count] > sizes[:, :count].max(axis=1)).any()
        if stands_out and row.holds_totals(sums[:, count - 1], count, above, is_at_an_end=False):
            return row
    for index, labels in enumerate(sample[: len(read.rows)]):
        if is_labelled_total(labels[:_LABELS_LOOKED_AT], sample[:index] + sample[index + 1 :]):
            return read.row(index, layout)
    return None


@np.errstate(all="ignore")
def _added(sums: Floats, columns: list[Floats]) -> Floats:
    totals: Floats = np.array([values.sum(where=~np.isnan(values)) for values in columns])
    return sums + totals


def _refusal(row: TotalsCandidate, layout: CsvLayout, *, can_drop: bool) -> SqerrError:
    options = '"drop" or "keep"' if can_drop else '"keep"'
    detail = f"this row seems to hold totals. Remove all such rows, or set `totals` to {options}."
    return layout.refusal("ambiguous-table", detail, row.line, layout.numeric_positions[0])
