"""Cells to numbers, in a file whose decimal mark may be a point or a comma."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from sqerr.schema.labels import MISSING_WORDS

MISSING = ["", *MISSING_WORDS]
OTHER_MARK = {".": ",", ",": "."}

_WORDS = dict.fromkeys(MISSING, math.nan) | {
    spelling: value
    for word, value in (("false", 0.0), ("true", 1.0))
    for spelling in (word, word.title(), word.upper())
}
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_NUMBER_LIKE = re.compile(r"\s*[-+−]?[\d.,]*\d([eE][-+]?\d+)?\s*")
_DIGIT = re.compile(r"\d")
_SPACES = " \u00a0\u2009\u202f'’"
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def _plain(mark: str) -> re.Pattern[str]:
    return re.compile(rf"[-+]?(?:[0-9]++(?:[{mark}][0-9]*+)?|[{mark}][0-9]++)(?:[eE][-+]?[0-9]++)?")


def _grouped(mark: str) -> re.Pattern[str]:
    # Groups of three, or India's groups of two before the last three.
    groups = rf"([{OTHER_MARK[mark]}{_SPACES}])(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}}\1)+)[0-9]{{3}}"
    return re.compile(rf"[-+]?[1-9][0-9]{{0,2}}{groups}(?:[{mark}][0-9]*+)?")


_PLAIN = {mark: _plain(mark) for mark in OTHER_MARK}
_GROUPED = {mark: _grouped(mark) for mark in OTHER_MARK}


def tidy(cell: str) -> str:
    """Return the cell without outer spaces, and with a plain minus sign."""
    return cell.strip().replace("−", "-")


def is_number_like(cell: str) -> bool:
    """Return whether the cell could be a number under some decimal mark."""
    return len(cell) < 400 and bool(_NUMBER_LIKE.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Return whether the cell has text but no digit."""
    return bool(cell.strip()) and not _DIGIT.search(cell)


def is_plain(cell: str) -> bool:
    """Return whether pyarrow can read the cell, given the right decimal mark."""
    return cell in MISSING or any(_PLAIN[mark].fullmatch(cell.strip(" ")) for mark in OTHER_MARK)


def reads_either_way(cell: str) -> bool:
    """Return whether the mark could be either, as in 3,125."""
    return bool(_EITHER_WAY.fullmatch(cell))


def may_be_grouped(cell: str) -> bool:
    """Return whether the cell has thousands marks under one of the decimal marks."""
    return any(pattern.fullmatch(cell) for pattern in _GROUPED.values())


def is_grouped_fraction(cell: str) -> bool:
    """Return whether the cell has both thousands marks and a decimal mark."""
    return any(mark in cell and pattern.fullmatch(cell) for mark, pattern in _GROUPED.items())


def marks_beside_thousands(rows: Iterable[Iterable[str]]) -> list[str]:
    """Return the decimal marks of those cells that have both a point and a comma as marks."""
    cells = [tidy(cell) for row in rows for cell in row if "." in cell and "," in cell]
    return [mark for mark, pattern in _GROUPED.items() if any(map(pattern.fullmatch, cells))]


def parse(cell: str, mark: str) -> float | None:
    """Return a tidy cell's number under this mark: NaN if missing, None if it is no number."""
    if _PLAIN[mark].fullmatch(cell):
        return float(cell.replace(",", "."))
    if cell in _WORDS:
        return _WORDS[cell]
    if _NOT_FINITE.fullmatch(cell):
        return float(cell)
    if grouped := _GROUPED[mark].fullmatch(cell):
        return float(cell.replace(grouped[1], "").replace(",", "."))
    return None


def proves_thousands(cell: str, mark: str) -> bool:
    """Return whether the cell uses the other mark for thousands beyond doubt, as 1,203.5 does."""
    is_grouped = OTHER_MARK[mark] in cell and _GROUPED[mark].fullmatch(cell)
    return bool(is_grouped) and not reads_either_way(cell)


def evident_mark(columns: list[list[str]], rows: Sequence[list[str]], delimiter: str) -> str | None:
    """Return the decimal mark of the first cell in these columns that only one mark reads.

    Failing that, a point is the decimal mark unless the columns or the whole `rows` raise a doubt.
    """
    cells = (tidy(cell) for row in zip_longest(*columns, fillvalue="") for cell in row)
    if mark := next(filter(None, map(_only_mark, cells)), None):
        return mark
    # Where the point marks thousands, spreadsheets put semicolons or tabs between the cells.
    if delimiter == ";" or not any("." in cell for column in columns for cell in column):
        return None
    if delimiter == ",":
        return "."
    has_commas = any("," in cell and _only_mark(tidy(cell)) == "," for row in rows for cell in row)
    return None if has_commas or any(map(_mixes_whole_and_padded, columns)) else "."


def _mixes_whole_and_padded(column: list[str]) -> bool:
    """No way of printing decimals gives both 1.200 and 950."""
    cells = [tidy(cell) for cell in column]
    has_whole = any(cell.isdecimal() for cell in cells)
    return has_whole and any("." in cell and cell.endswith("0") for cell in cells)


def _only_mark(cell: str) -> str | None:
    is_marked = "." in cell or "," in cell
    readable = [mark for mark in OTHER_MARK if is_marked and parse(cell, mark) is not None]
    return readable[0] if len(readable) == 1 else None
