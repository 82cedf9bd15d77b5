"""Lines for a terminal: aligned, short, and safe to print."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from sqerr.present.labels import printable
from sqerr.present.outline import EQUALS, Row, TextTable

_PROSE_WIDTH = 100
_TABLE_WIDTH = 120
_MOST_CHARACTERS = 129
_GAP = "  "
_LABEL_WIDTH = 32  # extra columns give way before a label is wrapped to less


def wrapped(text: str, lead: str = "", hanging: str = "  ") -> list[str]:
    """Return the lines of a paragraph. The first starts with `lead`, the rest with `hanging`."""
    lines = _pieces(printable(text), _PROSE_WIDTH - max(len(lead), len(hanging)))
    return [(hanging if at else lead) + line for at, line in enumerate(lines)]


def table_lines(table: TextTable, indent: str = "") -> list[str]:
    """Return the lines of a table. Figures align right, and what is too long is wrapped."""
    room = _TABLE_WIDTH - len(indent)
    table = _without_extras_beyond(table, room)
    room -= len(_GAP) * (len(table.columns) - 1)
    if sum(_widths(table)) > room and all(row.group for row in table.rows):
        table = _with_group_headings(table)
    widths = _narrowed(_widths(table), room)
    lines = []
    for cells in _texts(table):
        pieces = [_cell_lines(text, width) for text, width in zip(cells, widths, strict=True)]
        for line in zip_longest(*pieces, fillvalue=""):
            padded = (
                _padded(text, width, is_right=column.kind == "figure")
                for text, width, column in zip(line, widths, table.columns, strict=True)
            )
            lines.append(indent + _GAP.join(padded).rstrip())
    return [part for line in lines for part in _within_most_characters(line)]


def _within_most_characters(line: str) -> list[str]:
    """Combining marks fill no cell, so a line that fits can still hold many characters."""
    return [line[at : at + _MOST_CHARACTERS] for at in range(0, len(line), _MOST_CHARACTERS)]


def _texts(table: TextTable) -> list[Sequence[str]]:
    header = [[column.title for column in table.columns]] if table.has_header else []
    rows = [*header, *(row.cells for row in table.rows)]
    return [[printable(text) for text in cells] for cells in rows]


def _widths(table: TextTable) -> list[int]:
    return [max(map(_cells_in, column)) for column in zip(*_texts(table), strict=True)]


def _without_extras_beyond(table: TextTable, room: int) -> TextTable:
    needs = {
        at: len(_GAP) + (min(width, _LABEL_WIDTH) if column.kind == "label" else width)
        for at, (column, width) in enumerate(zip(table.columns, _widths(table), strict=True))
    }
    extras = [at for at, column in enumerate(table.columns) if column.is_extra]
    while extras and sum(needs.values()) - len(_GAP) > room:
        del needs[extras.pop(0)]
    return table.only(list(needs))


def _with_group_headings(table: TextTable) -> TextTable:
    """Return the table with each group's name once, which leaves more room for its labels."""
    rows = []
    for group, members in groupby(table.rows, lambda row: row.group):
        rows.append(Row([group, *[""] * (len(table.columns) - 1)]))
        for name, *figures in (row.cells for row in members):
            rows.append(Row([_GAP + name.removeprefix(group + EQUALS), *figures]))
    return replace(table, rows=rows)


def _narrowed(widths: list[int], room: int) -> list[int]:
    """The widest columns give up what is too much."""
    most = min(max(widths), room)
    while most > 2 and sum(min(width, most) for width in widths) > room:
        most -= 1
    return [min(width, most) for width in widths]


def _cell_lines(text: str, width: int) -> list[str]:
    """Further lines are indented, so that they do not read as rows."""
    if _cells_in(text) <= width:
        return [text]
    first, *further = _pieces(text, width - 2 * len(_GAP)) or [""]
    return [first, *(2 * _GAP + line for line in further)]


def _pieces(text: str, width: int) -> list[str]:
    if max(len(text), _cells_in(text)) <= width:
        return [text] if text else []
    lines = textwrap.wrap(text, max(width, 2), break_on_hyphens=False)
    if text.isascii():
        return lines
    from rich.cells import chop_cells

    return [piece for line in lines for piece in chop_cells(line, max(width, 2))]


def _cells_in(text: str) -> int:
    """Return the text's width on a terminal. ASCII does not load the table of wide characters."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int, *, is_right: bool) -> str:
    space = " " * (width - _cells_in(text))
    return space + text if is_right else text + space
