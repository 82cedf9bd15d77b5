"""Cells of text that hold a word of `na_values`, in a table of any format."""

import pyarrow as pa

from sqerr.errors import Fault, problems, quoted
from sqerr.schema.labels import MISSING_WORDS
from sqerr.schema.missing_words import WORD_CURE, Words, blank_words
from sqerr.tables.arrow_types import is_text, value_type
from sqerr.tables.columns import Column
from sqerr.tables.places import Locate, at_place
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Block

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"


def without_words(block: Block, query: TableQuery) -> Block:
    """Return the block with those cells missing, and with numbers where they made a column text."""
    if not query.missing_words:
        return block
    pairs = zip(block.columns, query.columns, strict=True)
    return block._replace(
        columns=[_without(*pair, query.missing_words_in(pair[1]), block.locate) for pair in pairs]
    )


def _without(values: pa.Array, column: Column, words: Words, locate: Locate) -> pa.Array:
    import pyarrow.compute as pc

    if not is_text(value_type(values.type)):
        return values
    may_be_a_factor = column.role == "feature"
    if column.is_label or (may_be_a_factor and pa.types.is_dictionary(values.type)):
        return blank_words(values, words)
    cells = blank_words(values, words | {"", *MISSING_WORDS})
    texts, places = _distinct(cells)
    is_number = pc.match_substring_regex(texts, _NUMBER)
    row = pc.index(is_number.take(places), False).as_py()
    if row < 0:
        return pc.if_else(is_number, texts, None).cast(pa.float64()).take(places)
    if may_be_a_factor:
        return blank_words(values, words)
    detail = f"{quoted(cells[row].as_py())} is not a number. {WORD_CURE}"
    fault = Fault(f"/{column.field}", detail, column=column.name)
    raise problems("invalid-value", [at_place(fault, locate(row, column.name))])


def _distinct(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return the trimmed texts, and each row's place among them. No long text is repeated."""
    import pyarrow.compute as pc

    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    encoded = whole.dictionary_encode()
    return pc.utf8_trim_whitespace(encoded.dictionary), encoded.indices
