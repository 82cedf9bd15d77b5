"""Tell a column of categories from one of numbers."""

from typing import Any

import pyarrow as pa

_NUMBER = r"^\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*$"
_ROWS_LOOKED_AT = 1_000


def is_categorical(kind: Any) -> bool:
    return pa.types.is_dictionary(kind) or is_text(kind)


def are_numbers_as_text(values: Any) -> bool:
    """Return whether most cells are numbers, which CSV would give as numbers and not as text."""
    import pyarrow.compute as pc

    chunks = getattr(values, "chunks", [values])
    # A dictionary's entries stand for its rows, into which one long entry could be copied.
    texts = [each.dictionary if pa.types.is_dictionary(each.type) else each for each in chunks]
    if not (texts and is_text(texts[0].type)):
        return False
    cells = pa.chunked_array(texts).cast(pa.large_string()).drop_null()
    share = pc.mean(pc.match_substring_regex(cells[:_ROWS_LOOKED_AT], _NUMBER)).as_py() or 0
    return bool(share > 0.5)


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())
