"""What a query string or a command line says about a table: columns, options and dialect."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from sqerr.errors import listed, problem, quoted
from sqerr.schema.limits import MAX_SEGMENT_COLUMNS, check_limit
from sqerr.schema.models import Request

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


class Dialect(Request):
    """How to read CSV, where the file alone does not tell."""

    delimiter: str | None = Field(
        None,
        pattern=r"^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$",
        description="CSV: the character between cells, or `tab`. By default, read off the header.",
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="CSV: the decimal mark. By default, read off the numbers."
    )
    totals: Literal["refuse", "drop", "keep"] = Field(
        "refuse", description="CSV: what to do with a last row that holds totals."
    )

    @property
    def delimiter_character(self) -> str | None:
        return _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)


class Column(NamedTuple):
    """A column that a field asks for."""

    field: str
    name: str
    is_label: bool


@dataclass(frozen=True)
class TableQuery:
    columns: list[Column]
    options: dict[str, Any]
    dialect: Dialect

    @classmethod
    def parse(cls, model: type[Request], given: Mapping[str, Sequence[str]]) -> "TableQuery":
        known = [*table_fields(model), *Dialect.model_fields]
        for name, texts in given.items():
            if name in model.model_fields and name not in known:
                raise problem("invalid-value", "send this field in a JSON body.", f"/{name}")
            if name in ("encoding", "charset"):
                detail = "name the encoding in the header: Content-Type: text/csv; charset=cp1252."
                raise problem("unknown-field", detail, f"/{name}")
            if name not in known:
                raise model.unknown(name, known)
            if len(texts) > 1 and not is_repeatable(model, name):
                raise problem("invalid-value", "given more than once. Give one.", f"/{name}")
        cure = "Name fewer."
        check_limit(len(given.get("segments", ())), MAX_SEGMENT_COLUMNS, "segment columns", cure)

        columns, options = [], {}
        for name in table_fields(model):
            data = model.data_fields().get(name)
            is_required = model.model_fields[name].is_required()
            if not (texts := given.get(name) or ([name] if data and is_required else [])):
                continue
            if data is None:
                options[name] = _converted(model.model_fields[name].annotation, texts[0])
            elif not data.by_row:
                options[name] = [_converted(float, text) for text in texts]
            elif data.kind == "number_or_vector" and _converted(float, texts[0]) != texts[0]:
                options[name] = _converted(float, texts[0])
            else:
                columns += [
                    Column(name, text, data.kind in ("labels", "segments")) for text in texts
                ]
        dialect = {name: given[name][0] for name in Dialect.model_fields if given.get(name)}
        return cls(columns, options, Dialect.parse(dialect))


def table_fields(model: type[Request]) -> list[str]:
    """The fields that can go with a table: all but summaries, and a matrix of other rows."""
    data = model.data_fields()
    is_apart = {name for name in data if data[name].kind == "matrix" and not data[name].by_row}
    return [name for name in model.model_fields if name not in {*is_apart, "summaries"}]


def is_repeatable(model: type[Request], name: str) -> bool:
    data = model.data_fields().get(name)
    return data is not None and (data.kind in ("matrix", "segments") or not data.by_row)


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


def _converted(annotation: Any, text: str) -> Any:
    """The text as that type. If it is none, the request model will say so."""
    with suppress(ValidationError):
        return _adapter(annotation).validate_python(text)
    return text


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
