"""What a query string or a command line says about a table: columns, options and dialect."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from sqerr.data.columns import Column
from sqerr.errors import problem
from sqerr.schema.limits import MAX_SEGMENT_COLUMNS, check_limit
from sqerr.schema.requests import Request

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
                columns += [Column(name, text, not data.is_numeric, data.named) for text in texts]
        dialect = {name: given[name][0] for name in Dialect.model_fields if given.get(name)}
        return cls(columns, options, Dialect.parse(dialect))


def table_fields(model: type[Request]) -> list[str]:
    """The fields that can go with a table: all but summaries, and a matrix of other rows."""
    data = model.data_fields()
    is_apart = {
        name
        for name in data
        if (data[name].kind == "matrix" or data[name].named) and not data[name].by_row
    }
    return [
        name
        for name in model.model_fields
        if name not in {*is_apart, "summaries", "names", "na_values", "bins", "cross", "x_names"}
    ]


def is_repeatable(model: type[Request], name: str) -> bool:
    data = model.data_fields().get(name)
    return data is not None and (data.kind == "matrix" or data.named or not data.by_row)


def _converted(annotation: Any, text: str) -> Any:
    """The text as that type. If it is none, the request model will say so."""
    with suppress(ValidationError):
        return _adapter(annotation).validate_python(text)
    return text


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
