"""Find the header among a file's first lines, and with it the delimiter."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sqerr.errors import problem
from sqerr.tables.columns import INDEX, normalized
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.csv.cells import records, unaligned
from sqerr.tables.readers.csv.numbers import is_number_like

HEADER_WITHIN_LINES = 200
_UNDERLINE = re.compile(r"(?=.*(---|===))[-=+|:\s]++")


class Header(NamedTuple):
    """A header names the columns, and shows the delimiter."""

    delimiter: str
    start: int  # its first line, counted from 0
    end: int  # the first line below it
    names: list[str]
    looks_like_data: bool


class _Rank(NamedTuple):
    """How likely a line is the header. The weightiest sign comes first."""

    is_sure: bool
    wanted_names: int
    fits_rows: bool
    has_no_numbers: bool
    is_no_comment: bool
    width: int


def find_header(lines: Sequence[str], query: TableQuery, usual_delimiter: str) -> Header:
    """Return the first line that has every wanted name, or else the likeliest header."""
    keys = {normalized(column.name) for column in query.columns}
    lines = lines[: HEADER_WITHIN_LINES + 2]
    ranked: list[tuple[_Rank, Header]] = []
    for delimiter in _delimiters(lines, query, usual_delimiter):
        # Spaces also split titles and names, so they need more proof where another delimiter fits.
        if delimiter == " " and any(rank.is_sure for rank, _ in ranked):
            break
        needs_proof = delimiter == " " and any(
            rank.wanted_names == len(keys) or (rank.width > 1 and rank.has_no_numbers)
            for rank, _ in ranked
        )
        for rank, header in _candidates(lines, delimiter, keys):
            if not needs_proof or (rank.fits_rows and rank.wanted_names == len(keys)):
                ranked.append((rank, header))
            if rank.is_sure and header.start == 0:
                return header
            if rank.is_sure:
                break
    if not ranked:
        raise problem("no-rows", "the table is empty. Send a header, and at least one row.")
    return max(ranked, key=lambda pair: (pair[0], -pair[1].start))[1]


def _delimiters(lines: Sequence[str], query: TableQuery, usual: str) -> list[str]:
    if query.dialect.delimiter_character:
        return [query.dialect.delimiter_character]
    if lines and (declared := re.fullmatch(r'"?sep=([!#-~\t])"?\s*', lines[0], re.IGNORECASE)):
        return [declared[1]]
    first = ";" if usual == "," and query.dialect.decimal == "," else usual
    return list(dict.fromkeys([first, ",", ";", "\t", "|", " "]))


def _candidates(
    lines: Sequence[str], delimiter: str, keys: set[str]
) -> Iterator[tuple[_Rank, Header]]:
    if delimiter == " ":
        lines = [unaligned(line.encode()).decode() for line in lines]
    for start, end, cells in islice(records(lines, delimiter), HEADER_WITHIN_LINES):
        names = [cell.strip() for cell in cells]
        if not any(names):
            continue
        if end < len(lines) and _UNDERLINE.fullmatch(lines[end]):
            end += 1
        # numpy.savetxt writes its header as a comment.
        is_comment = names[0].startswith("#") and normalized(names[0]) not in keys
        if is_comment:
            names[0] = names[0].lstrip("# ") or names[0]
        wanted_names = len(keys.intersection(map(normalized, [names[0] or INDEX, *names])))
        fits_rows = delimiter != " " or _fits_row_below(names, lines[end:])
        is_sure = wanted_names == len(keys) and fits_rows and not is_comment and len(names) > 1
        has_numbers = not wanted_names and _has_numbers(names)
        rank = _Rank(
            is_sure=is_sure,
            wanted_names=wanted_names,
            fits_rows=fits_rows,
            has_no_numbers=not has_numbers,
            is_no_comment=not is_comment,
            width=0 if is_sure else sum(map(bool, names)),
        )
        yield rank, Header(delimiter, start, end, names, looks_like_data=has_numbers)


def _fits_row_below(names: list[str], lines: Sequence[str]) -> bool:
    rows = (record.cells for record in records(lines, " "))
    cells = next((cells for cells in rows if cells and cells[0] != "#"), [])
    return abs(len(cells) - len(names)) <= 1 and any(map(is_number_like, cells))


def _has_numbers(names: list[str]) -> bool:
    # A single cell may be a row that another delimiter would split.
    cells = re.split(r"[,;|\s]", names[0][:1000]) if len(names) == 1 else names
    return any(map(is_number_like, cells))
