"""Find the columns that fields ask for among those that a table has."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from sqerr.errors import listed, problem, quoted


class Column(NamedTuple):
    """A column that a field asks for."""

    field: str
    name: str
    is_label: bool  # read as it is written, not as a number
    is_named: bool = False  # its field maps names to columns


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def find_columns(wanted: Sequence[Column], names: Sequence[str]) -> list[int]:
    """The position of each wanted column. Case and spaces count only where they tell two apart."""
    alike: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        alike.setdefault(folded(name), []).append(position)
    positions = []
    for column in wanted:
        found = alike.get(folded(column.name), [])
        found = [at for at in found if names[at] == column.name] or found
        pointer, name = f"/{column.field}", quoted(column.name)
        if not found:
            near = get_close_matches(column.name[:100], [n[:100] for n in names[:2000]], n=1)
            hint = f" Did you mean {quoted(near[0])}?" if near else ""
            detail = f"there is no column {name}.{hint} Name one of: {listed(names)}."
            raise problem("unknown-column", detail, pointer)
        if len(found) > 1:
            both = f"columns {found[0] + 1} and {found[1] + 1} are both named {name}"
            raise problem("ambiguous-table", f"{both}. Rename one.", pointer)
        positions.append(found[0])
    return positions


def find_fields(wanted: Sequence[Column], schema: Any) -> list[int]:
    """As `find_columns`, in an Arrow schema."""
    positions = find_columns(wanted, schema.names)
    for column, field in zip(wanted, map(schema.field, positions), strict=True):
        # Without pandas, a period would read as the number of months since 1970.
        stored = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
        if getattr(field.type, "extension_name", stored).startswith("pandas."):
            detail = f"column {quoted(column.name)} has a type of pandas' own. Store it as text."
            raise problem("invalid-value", detail, f"/{column.field}")
    return positions
