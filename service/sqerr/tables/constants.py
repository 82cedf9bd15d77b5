"""Tell a number from a column's name in a field that takes either, as in --baseline 0."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from sqerr.errors import problem
from sqerr.schema.missing_words import number_or_word
from sqerr.schema.requests import Request
from sqerr.tables.columns import has_column
from sqerr.tables.partitions import Sides
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Concatenation


def numbers_in_text(model: type[Request], given: Mapping[str, Any]) -> dict[str, float]:
    """Return the number of each field that may be a constant and was given one as text."""
    found = {}
    for name in model.constant_fields():
        value = given.get(name)
        text = value[0] if isinstance(value, list) and len(value) == 1 else value
        number = number_or_word(text) if isinstance(text, str) else None
        if isinstance(number, float) and math.isfinite(number):
            found[name] = number
    return found


def constants_of(
    model: type[Request], given: Mapping[str, Any], sides: Sides, query: TableQuery
) -> dict[str, float]:
    """Return those numbers that are no column's name. A column such as 2025 comes first."""
    numbers = numbers_in_text(model, given)
    whole = [name for name in model.constant_fields() if isinstance(given.get(name), Integral)]
    if not (numbers or whole):
        return {}
    stored = list(
        _stored(sides, query.asking_for(c for c in query.columns if c.field not in numbers))
    )
    for name in whole:
        if has_column(text := str(given[name]), stored):
            detail = (
                f'a column is named {text} too. Write "{text}" for it, or {text}.0 for the number.'
            )
            raise problem("ambiguous-table", detail, f"/{name}")
    texts = {column.field: column.name for column in query.columns}
    return {name: each for name, each in numbers.items() if not has_column(texts[name], stored)}


def _stored(sides: Sides, query: TableQuery) -> Iterable[str]:
    """Yield the names by which the tables' columns can be asked for."""
    for side, tables in sides.items():
        names = tables[0].schema(query).names
        yield from names
        yield from (f"{side}.{name}" for name in names)
    if query.long_form:
        from sqerr.tables.joining.long_form import LongForm

        long = Concatenation(next(iter(sides.values())))
        yield from LongForm.of(long, query.for_a_preview(), *query.long_form).labels
