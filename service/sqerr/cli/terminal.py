"""Aligned text that is safe to print."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sqerr.errors import clipped


def printable(text: str) -> str:
    """Control characters are spelled out, so that a label cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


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
        more = f", … ({len(value):,} in all)" if len(value) > 10 else ""
        return ", ".join(map(cell, value[:10])) + more or "none"
    return printable(clipped(str(value), 100))


def table(rows: Sequence[Sequence[Any]], header: Sequence[str] = (), indent: str = "") -> list[str]:
    """Columns of numbers under a header align right, and all else left."""
    from rich.cells import cell_len

    texts = [[cell(value) for value in row] for row in ([header] if header else []) + list(rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    is_right = [
        bool(header) and not any(isinstance(v, str) for v in c) for c in zip(*rows, strict=True)
    ]
    lines = []
    for row in texts:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = zip(row, gaps, is_right, strict=True)
        joined = "  ".join(gap + text if right else text + gap for text, gap, right in cells)
        lines.append(indent + joined.rstrip())
    return lines
