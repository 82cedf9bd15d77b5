"""What a table can tell of its columns before it is read: their names, and their kinds."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from sqerr.schema.labels import MISSING_WORDS
from sqerr.tables.arrow_types import is_numeric, is_text, value_type
from sqerr.tables.columns import is_from_pandas, leaves, with_dotted_names, with_index_named

ColumnKind = Literal["numbers", "whole numbers", "floats", "labels", "dates", "blank", "other"]

_WHOLE_NUMBER = re.compile(r"[-+]?\d+(\.0)?")  # pandas writes 17.0 beside a blank
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_CODE = re.compile(r"0\d+")  # 007 is not 7
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")  # which every spelling of a date has


class Schema(NamedTuple):
    """A schema names a table's columns, with `a.b` for nested fields, and tells their kinds.

    A kind is that of the stored type or, in a text file, what the first rows show. It is worked
    out only when it is asked for. `floats` is a stored type, whose values may still be whole.
    A column with no value to go by is `blank`, though later rows may have some. Lists are `other`.
    """

    names: list[str]
    kind_of: Callable[[str], ColumnKind]

    def with_index_named(self) -> "Schema":
        """Return the schema in which an unnamed index is the column `index`."""
        names = with_index_named(self.names)
        stored = dict(zip(names, self.names, strict=True))
        return Schema(list(filter(None, names)), lambda name: self.kind_of(stored[name]))


def schema_of_fields(fields: Any) -> Schema:
    """Return the schema of a table that has these Arrow fields."""
    by_path = list(leaves(fields))
    by_name = {".".join(steps): field for steps, field in sorted(by_path, key=lambda p: -len(p[0]))}
    names = [name for name, _ in with_dotted_names(steps for steps, _ in by_path)]
    return Schema(names, lambda name: kind_of_field(by_name[name]))


def kind_of_field(field: Any) -> ColumnKind:
    """Return the kind of an Arrow field. Categories are labels, whatever their values."""
    kind = field.type
    if is_from_pandas(field) or pa.types.is_nested(kind):
        return "other"
    if pa.types.is_null(kind):
        return "blank"
    if pa.types.is_date(value_type(kind)) or pa.types.is_timestamp(value_type(kind)):
        return "dates"
    is_uuid = isinstance(kind, pa.UuidType)
    if pa.types.is_dictionary(kind) or pa.types.is_boolean(kind) or is_text(kind) or is_uuid:
        return "labels"
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        return "labels"
    if pa.types.is_integer(kind):
        return "whole numbers"
    return "floats" if is_numeric(kind) else "other"


def kind_of_texts(cells: Iterable[str | None]) -> ColumnKind:
    """Return the narrowest kind that holds all these cells, but for missing ones."""
    texts = list({(cell or "").strip() for cell in cells} - {"", *MISSING_WORDS})
    if not texts:
        return "blank"
    if all(map(_WHOLE_NUMBER.fullmatch, texts)):
        return "labels" if any(map(_CODE.fullmatch, texts)) else "whole numbers"
    if all(map(_YEAR.search, texts)) and _are_dates(texts):
        return "dates"
    return "numbers" if all(map(_NUMBER.fullmatch, texts)) else "labels"


def _are_dates(texts: list[str]) -> bool:
    from sqerr.schema.labels.dates import DAY_FIRST, MONTH_FIRST, to_iso
    from sqerr.schema.labels.instants import is_instant

    if is_instant(pa.array(texts, pa.string())).all():
        return True
    for day_format in (DAY_FIRST, MONTH_FIRST):
        # Each text that is no date takes long to show it, so one is tried first.
        tried = (to_iso(pa.array(some, pa.string()), day_format) for some in (texts[:1], texts))
        if all(is_instant(each).all() for each in tried):
            return True
    return False
