"""The entries of `na_values`: numbers such as -999, and words such as a warehouse's NULL.

A number is matched in the request, once all values are numbers. A word is matched by whatever
reads the text, so these functions also take an option that has not been validated yet.
"""

import math
import re
from contextlib import suppress
from typing import Any

from sqerr.errors import problem, quoted

Words = frozenset[str]

NO_WORDS: Words = frozenset()
NO_CODES = "no-codes"  # says what an empty list does, in a list that has other entries
WORD_CURE = "If it means missing, list it in `na_values`."
_NUMBERS_IN_ONE = re.compile(r"[-+]?\d[\d.]*+([,; ]++[-+]?\d[\d.]*+)++")


def number_or_word(entry: Any) -> Any:
    """Return text that spells a number as that number, and any other entry as it is."""
    if isinstance(entry, str) and "_" not in entry:
        with suppress(ValueError):
            return entry if math.isnan(float(entry)) else float(entry)
    return entry


def checked_entry(given: Any) -> float | str:
    """Return an entry as a finite number or a word, or refuse it."""
    entry = number_or_word(given)
    if isinstance(entry, str) and not _NUMBERS_IN_ONE.fullmatch(entry.strip()):
        return entry.encode(errors="replace").decode()  # half of a surrogate pair is no text
    if type(entry) is not bool and isinstance(entry, int | float) and abs(entry) < 2**1023:
        return float(entry)
    detail = (
        f"{quoted(str(given))} is not a word, or one finite number with a point as its decimal "
        "mark. Give each value by itself."
    )
    raise problem("invalid-value", detail, "/na_values")


def words_in(na_values: object) -> Words:
    """Return the words, without the spaces around them."""
    words = {entry.strip() for entry in _entries(na_values) if isinstance(entry, str)}
    return frozenset(words - {"", NO_CODES})


def codes_in(na_values: object) -> list[float]:
    """Return the numbers."""
    return [entry for entry in _entries(na_values) if isinstance(entry, float)]


def blank_words(values: Any, words: Words) -> Any:
    """Return an Arrow column with null in place of these words. Only text can hold one."""
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    if not words or kind not in (pa.string(), pa.large_string(), pa.string_view()):
        return values
    if isinstance(values, pa.ChunkedArray):
        chunks = [blank_words(chunk, words) for chunk in values.chunks]
        return pa.chunked_array(chunks) if chunks else values
    texts = getattr(values, "dictionary", values)
    texts = texts.cast(pa.large_string()) if kind == pa.string_view() else texts
    is_word = pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(words, texts.type))
    if not pa.types.is_dictionary(values.type):
        return pc.if_else(is_word, None, texts)
    indices = pc.if_else(is_word.take(values.indices), None, values.indices)
    return pa.DictionaryArray.from_arrays(indices, texts, ordered=values.type.ordered)


def _entries(na_values: object) -> list[float | str]:
    return list(map(checked_entry, na_values)) if isinstance(na_values, list) else []
