"""A validated request as an HTTP body: JSON where it is small, and Arrow where it is large."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import orjson

from sqerr.data.query import table_fields
from sqerr.schema.labels import Labels
from sqerr.schema.requests import Request, as_matrix

ARROW_FROM_VALUES = 5_000
# A request line may have 8,190 bytes, and many proxies allow no more.
_LONGEST_QUERY = 7_500


class Body(NamedTuple):
    content: bytes
    media_type: str
    query: str = ""


def encode(request: Request) -> Body:
    given = {name: getattr(request, name) for name in sorted(request.model_fields_set)}
    given = {name: value for name, value in given.items() if value is not None}
    values = sum(getattr(array, "size", len(array)) for _, array in request.row_fields())
    fits_a_table = set(given) <= set(table_fields(type(request)))
    if values >= ARROW_FROM_VALUES and fits_a_table and (body := _as_arrow(request, given)):
        return body
    content = orjson.dumps(given, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
    return Body(content, "application/json")


def _plain(value: Labels | np.ndarray[Any, Any]) -> Any:
    return value.all_texts() if isinstance(value, Labels) else value.tolist()


def _as_arrow(request: Request, given: dict[str, Any]) -> Body | None:
    import pyarrow as pa

    # A segment's column carries the segment's name, so all other columns avoid those names.
    columns = {name: labels.column for name, labels in given.get("segments", {}).items()}
    query, prefix = [("segments", name) for name in columns], "c"
    while any(name.startswith(prefix) for name in columns):
        prefix += "_"
    for name, value in given.items():
        data = request.data_fields().get(name)
        if name == "segments":
            continue
        if data is None:
            query.append((name, str(value)))
        elif isinstance(value, np.ndarray) and not (data.by_row and value.ndim):
            query += [(name, repr(number)) for number in value.reshape(-1).tolist()]
        else:
            if np.prod(getattr(value, "shape", ())[1:]) * len(name) > _LONGEST_QUERY:
                return None
            for column in [value.column] if isinstance(value, Labels) else as_matrix(value).T:
                query.append((name, f"{prefix}{len(columns)}"))
                columns[query[-1][1]] = column
    if len(text := urlencode(query)) > _LONGEST_QUERY:
        return None
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return Body(sink.getvalue().to_pybytes(), "application/vnd.apache.arrow.stream", text)
