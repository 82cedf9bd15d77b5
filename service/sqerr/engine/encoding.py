"""A validated request as an HTTP body: JSON where it is small, and Arrow where it is large."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import orjson
import pyarrow as pa

from sqerr.errors import SqerrError, pointer_to
from sqerr.evaluation.segmenting.bands import NEEDS_NUMBERS
from sqerr.schema.labels import Labels
from sqerr.schema.requests import Request, as_matrix
from sqerr.schema.times import Times
from sqerr.tables.text_options import format_option, parse_text_options, text_fields

ARROW_FROM_VALUES = 5_000  # below this, JSON is cheap enough
# A request line may have 8,190 bytes, and many proxies allow no more.
_LONGEST_QUERY = 7_500
_MOST_COLUMNS = 1_000
_JSON_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS


class Body(NamedTuple):
    """A body goes with its media type, and with a query string that names its columns."""

    content: bytes
    media_type: str
    query: str = ""


def encode(request: Request) -> Body:
    """Return the body that says the same as the request."""
    given = {name: getattr(request, name) for name in sorted(request.model_fields_set)}
    given = {name: value for name, value in given.items() if value is not None}
    values = sum(getattr(array, "size", len(array)) for _, array in request.row_fields())
    if values >= ARROW_FROM_VALUES and (body := _as_arrow(type(request), given)):
        return body
    content = orjson.dumps(given, default=_plain, option=_JSON_OPTIONS)
    return Body(content, "application/json")


def _plain(value: Labels | Times | np.ndarray[Any, Any]) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value.to_list()


def _as_arrow(model: type[Request], given: dict[str, Any]) -> Body | None:
    """Return the request as an Arrow table and a query, or None if those cannot express it."""
    from sqerr.schema.labels.measures import read_numbers

    if not given.keys() <= text_fields(model).keys():
        return None
    data = model.data_fields()
    named = [name for name in given if name in data and data[name].named]
    columns = {key: _arrow_column(array) for name in named for key, array in given[name].items()}
    if len(columns) < sum(len(given[name]) for name in named):
        return None
    for key, rule in given.get("bins", {}).items():
        if not isinstance(rule, str):  # a table's column of bands must have a numeric type
            columns[key] = read_numbers(
                columns[key], pointer_to(model.field_with("segment"), key), NEEDS_NUMBERS
            )
    texts = {name: list(given[name]) for name in named}
    prefix = "c"
    while any(key.casefold().startswith(prefix) for key in columns):
        prefix += "_"

    options = {name: value for name, value in given.items() if name not in data}
    for name in [name for name in given if name in data and name not in named]:
        array = given[name]
        if isinstance(array, np.ndarray) and not (data[name].by_row and array.ndim):
            texts[name] = [repr(number) for number in array.reshape(-1).tolist()]
            continue
        vectors = as_matrix(array).T if isinstance(array, np.ndarray) else [array]
        if len(vectors) > _MOST_COLUMNS:
            return None
        texts[name] = [f"{prefix}{len(columns) + position}" for position in range(len(vectors))]
        columns |= zip(texts[name], map(_arrow_column, vectors), strict=True)
        # The answer must not carry the names that the columns were given here.
        options["names"] = {name: ""} | options.get("names", {})

    option_texts = {name: format_option(name, value) for name, value in options.items()}
    query = urlencode(texts | option_texts, doseq=True)
    if len(query) > _LONGEST_QUERY or not _read_back(model, option_texts, options):
        return None
    table = pa.table(columns)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return Body(sink.getvalue().to_pybytes(), "application/vnd.apache.arrow.stream", query)


def _arrow_column(array: Labels | Times | np.ndarray[Any, Any]) -> Any:
    return array if isinstance(array, np.ndarray) else array.column


def _read_back(model: type[Request], texts: dict[str, list[str]], options: dict[str, Any]) -> bool:
    """Return whether the options survive as a query. A comma in a crossed name would not."""
    try:
        return parse_text_options(model, texts) == options
    except SqerrError:
        return False
