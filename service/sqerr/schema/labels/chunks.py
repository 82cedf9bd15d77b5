"""Chunks of labels as one column, and its distinct values."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sqerr.numerics.arrays import Ints
from sqerr.schema.labels.items import is_inexact
from sqerr.schema.labels.spelling import as_written

CATEGORIES = pa.dictionary(pa.int32(), pa.string())


class Converted(NamedTuple):
    """A converted column remembers whether it can serve as ids."""

    column: pa.ChunkedArray
    inexact_row: int | None = None  # the first with a float that cannot stand for an id


def in_runs(pieces: Sequence[Any]) -> Iterator[Any]:
    """Yield neighbours of one Arrow type as one piece, to convert a shared dictionary once."""
    for kind, run in groupby(pieces, key=lambda piece: getattr(piece, "type", None)):
        if isinstance(kind, pa.DataType):
            chunks = [chunk for piece in run for chunk in getattr(piece, "chunks", [piece])]
            yield pa.chunked_array(chunks, kind)
        else:
            yield from run


def concatenate(pieces: Sequence[Converted]) -> Converted:
    """Join the pieces. Those of unlike types meet as text."""
    rows = 0
    inexact_row = None
    for piece in pieces:
        if inexact_row is None and piece.inexact_row is not None:
            inexact_row = rows + piece.inexact_row
        rows += len(piece.column)

    chunks = [chunk for piece in pieces for chunk in piece.column.chunks if len(chunk)]
    types = {chunk.type for chunk in chunks if chunk.null_count < len(chunk)} or {pa.string()}
    if len(types) == 1:
        (kind,) = types
    elif types == {pa.int64(), pa.float64()} and all(map(_fits_floats, chunks)):
        kind = pa.float64()
    else:
        # Categories stay encoded: spelled out, a few long ones could fill the memory.
        kind = CATEGORIES if CATEGORIES in types else pa.string()
    return Converted(pa.chunked_array([_as_type(c, kind) for c in chunks], kind), inexact_row)


def factorize(values: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Return each row's code, and the distinct values in order of first appearance."""
    if not len(values):
        return np.empty(0, dtype=np.int32), pa.array([], pa.string())
    if pa.types.is_dictionary(values.type):
        return _factorize_categories(values)
    encoded = values.dictionary_encode(null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        # The chunks share one dictionary.
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
        return codes, encoded.chunks[-1].dictionary
    return encoded.indices.to_numpy(), encoded.dictionary


def identity(texts: pa.Array) -> tuple[int, ...]:
    """Return a key that is equal for dictionaries that chunks share."""
    return (*(buffer.address for buffer in texts.buffers() if buffer), texts.offset, len(texts))


def _factorize_categories(column: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Arrow cannot unify dictionaries that hold nulls, so they are laid end to end."""
    dictionaries = [pa.nulls(1, pa.string())]
    starts: dict[tuple[int, ...], int] = {}
    size = 1
    positions = []
    for chunk in column.chunks:
        key = identity(chunk.dictionary)
        if key not in starts:
            starts[key] = size
            size += len(chunk.dictionary)
            dictionaries.append(chunk.dictionary)
        positions.append(chunk.indices.fill_null(-starts[key]).to_numpy() + starts[key])
    codes, present = factorize(pa.chunked_array(positions))
    return codes, pa.concat_arrays(dictionaries).take(present)


def _fits_floats(chunk: pa.Array) -> bool:
    return chunk.type != pa.int64() or not is_inexact(chunk.fill_null(0).to_numpy() + 0.0).any()


def _as_type(chunk: pa.Array, kind: pa.DataType) -> pa.Array:
    if chunk.type == kind:
        return chunk
    if chunk.null_count == len(chunk):
        return pa.nulls(len(chunk), kind)
    if kind == pa.float64():
        return chunk.cast(kind)
    texts = as_written(chunk)
    return texts.dictionary_encode() if kind == CATEGORIES else texts
