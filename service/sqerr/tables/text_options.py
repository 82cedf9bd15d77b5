"""Fields as text: in a query string, and as flags. Each may come several times."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from sqerr.errors import problem, quoted
from sqerr.schema.missing_words import number_or_word
from sqerr.schema.requests import Request, RowsRequest
from sqerr.tables.query import TableOptions


class OptionSyntax(NamedTuple):
    """A syntax says how a list or a mapping is written as text, and read back."""

    form: str
    example: str
    read: Callable[[Sequence[str]], Any]
    write: Callable[[Any], list[str]]


@cache
def text_fields(model: type[Request]) -> dict[str, FieldInfo]:
    """Return the fields that text can give: all but summaries, and tables of other rows."""
    data = model.data_fields()
    fields = {}
    # In this order they appear in the help, where those that all operations share come last.
    for name in sorted(model.model_fields, key=RowsRequest.model_fields.__contains__):
        is_table = name in data and (data[name].kind == "matrix" or data[name].named)
        if name not in ("summaries", "reference") and not (is_table and not data[name].by_row):
            fields[name] = model.model_fields[name]
    return fields | TableOptions.model_fields if data else fields


def is_repeatable(model: type[Request], name: str) -> bool:
    """Return whether the field may be given several times."""
    data = model.data_fields().get(name)
    if data is None:
        return name in OPTION_SYNTAXES
    return data.kind == "matrix" or data.named or not data.by_row


def choices_of(field: FieldInfo) -> list[str]:
    """Return the words of which the field takes one, or none if it takes other values."""
    kinds = (field.annotation, *get_args(field.annotation))
    return [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]


def parse_text_options(model: type[Request], texts: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Return the options in their types. A field of rows keeps its columns' names."""
    return {name: _value(model, name, own) for name, own in texts.items()}


def format_option(name: str, value: Any) -> list[str]:
    """Return the texts from which the option's value is parsed again."""
    return OPTION_SYNTAXES[name].write(value) if name in OPTION_SYNTAXES else [str(value)]


def has_type(model: type[Request], name: str, value: Any) -> bool:
    """Return whether the value is of the option's type, as strictly as JSON must be."""
    annotation: Any = text_fields(model)[name].annotation
    with suppress(ValidationError):
        _adapter(annotation).validate_python(value, strict=True)
        return True
    return False


def _value(model: type[Request], name: str, texts: Sequence[str]) -> Any:
    known = text_fields(model)
    pointer = f"/{name}"
    if name in ("encoding", "charset"):
        detail = "name the encoding in the header: Content-Type: text/csv; charset=cp1252."
        raise problem("unknown-field", detail, pointer)
    if name not in known:
        if name in model.model_fields:
            raise problem("invalid-value", "send this field in a JSON body.", pointer)
        raise model.unknown(name, list(known))
    if len(texts) > 1 and not is_repeatable(model, name):
        raise problem("invalid-value", "given more than once. Give one.", pointer)
    if name in OPTION_SYNTAXES:
        return OPTION_SYNTAXES[name].read(texts)
    data = model.data_fields().get(name)
    if data is None:
        return _converted(known[name].annotation, texts[0])
    if not data.by_row:
        return [_converted(float, text) for text in texts]
    return _converted(float, texts[0]) if data.kind == "number_or_vector" else list(texts)


def _read_bins(texts: Sequence[str]) -> dict[str, Any]:
    bins: dict[str, Any] = {}
    # A column's name may hold an equals sign, and a rule cannot.
    for column, rule in _pairs("bins", [text.rpartition("=") for text in texts]).items():
        if rule.strip().isdecimal():
            bins[column] = _converted(int, rule)
        elif rule.isalpha():
            bins[column] = rule
        else:
            edges = rule.removesuffix(",").split(",") if rule else []
            bins[column] = [_converted(float, edge) for edge in edges]
    return bins


def _write_bins(bins: Mapping[str, Any]) -> list[str]:
    texts = []
    for column, rule in bins.items():
        is_edges = isinstance(rule, list | tuple)
        text = ",".join(repr(float(edge)) for edge in rule) if is_edges else rule
        texts.append(f"{column}={text}")
    return texts


def _read_names(texts: Sequence[str]) -> dict[str, str]:
    return _pairs("names", [text.partition("=") for text in texts])


def _read_codes(texts: Sequence[str]) -> list[Any]:
    return [] if list(texts) == ["none"] else list(map(number_or_word, texts))


def _pairs(name: str, parted: Sequence[tuple[str, str, str]]) -> dict[str, str]:
    pairs = {}
    for key, sign, value in parted:
        if not sign:
            detail = (
                f"{quoted(key + value)} has no =. Write it as in {OPTION_SYNTAXES[name].example}."
            )
            raise problem("invalid-value", detail, f"/{name}")
        if key in pairs:
            raise problem("invalid-value", f"{quoted(key)} is there twice. Give one.", f"/{name}")
        pairs[key] = value
    return pairs


def _converted(annotation: Any, text: str) -> Any:
    """The text as that type. If it is none, the request model will say so."""
    with suppress(ValidationError):
        return _adapter(annotation).validate_python(text)
    return text


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


OPTION_SYNTAXES = {
    "bins": OptionSyntax(
        form="COLUMN=RULE",
        example="price=5, price=100,300, day=week or code=none",
        read=_read_bins,
        write=_write_bins,
    ),
    "cross": OptionSyntax(
        form="COLUMN,COLUMN",
        example="region,plan",
        read=lambda texts: [text.split(",") for text in texts],
        write=lambda crosses: [",".join(columns) for columns in crosses],
    ),
    "names": OptionSyntax(
        form="FIELD=NAME",
        example="y_pred=ridge",
        read=_read_names,
        write=lambda names: [f"{field}={name}" for field, name in names.items()],
    ),
    "label_counts": OptionSyntax(
        form="COLUMN=COUNT", example="shop=40", read=_read_bins, write=_write_bins
    ),
    "na_values": OptionSyntax(
        form="NUMBER|WORD|none",
        example="-999, timeout, or none for an empty list",
        read=_read_codes,
        write=lambda codes: list(map(str, codes)) or ["none"],
    ),
    "x_names": OptionSyntax(form="NAME", example="rooms", read=list, write=list),
    "where": OptionSyntax(form="CONDITION", example="horizon<=2", read=list, write=list),
    "on": OptionSyntax(form="COLUMN", example="id", read=list, write=list),
}
