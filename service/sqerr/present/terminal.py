"""Aligned text that is safe to print."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from sqerr.errors import clipped

MOST_ROWS = 25


def printable(text: str) -> str:
    """Control characters are spelled out, so that a label cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def wrapped(text: str, lead: str = "", hanging: str = "  ") -> list[str]:
    return textwrap.wrap(printable(text), 100, initial_indent=lead, subsequent_indent=hanging)


def more_line(hidden: int) -> list[str]:
    return [f"… and {hidden:,} more, which --json shows"] if hidden > 0 else []


def cell(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list | tuple | np.ndarray):
        more = f", … ({len(value):,} in all; see --json)" if len(value) > 6 else ""
        return ", ".join(map(cell, value[:6])) + more or "none"
    return printable(clipped(str(value), 100))


def table(rows: Sequence[Sequence[Any]], header: Sequence[str] = (), indent: str = "") -> list[str]:
    """Columns of numbers under a header align right, and all else left."""
    from rich.cells import cell_len

    texts = [[cell(value) for value in row] for row in ([header] if header else []) + list(rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    columns = zip(*rows, strict=True)
    is_right = [bool(header) and all(map(_is_figure, column)) for column in columns]
    lines = []
    for row in texts:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = zip(row, gaps, is_right, strict=True)
        joined = "  ".join(gap + text if right else text + gap for text, gap, right in cells)
        lines.append(indent + joined.rstrip())
    return lines


def _is_figure(value: Any) -> bool:
    return not isinstance(value, str) or bool(re.fullmatch(r"[-+]?[\d.,e+-]+%", value))
