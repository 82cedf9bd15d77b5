"""JSON arrays to NumPy and Arrow, a slice at a time.

Slices keep the Python objects few, and let other threads run in between.
"""

import re
import struct
from collections.abc import Iterator

import msgspec
import numpy as np
import orjson

from sqerr.core.arrays import Floats
from sqerr.errors import SqerrError, clipped, problem
from sqerr.schema.label_items import NOT_A_LABEL
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.schema.numbers import ragged

_SLICE = 128 * 1024
_COMMA = re.compile(rb",")
_STARTS_NESTED = re.compile(rb"\[\s*+\[")
_NOT_A_NUMBER = re.compile(rb'"[^"]{0,70}"?|true|false|\{|\[')
_EMPTY = re.compile(rb"\[\s*+\]")
_NUMBER_BYTES = b"0123456789+-.eEnul \t\r\n"
_LABELS = re.compile(rb'(?:\s*+(?:"(?:[^"\\]++|\\.)*+"|[^,"\[\]{}\s]++)\s*+[,\]]){1,16384}')
_LONGEST_LABEL_SLICE = 16 * 2**20
_DECODE_CAREFULLY = msgspec.json.Decoder(list[float | None]).decode


def read_numbers(text: memoryview, pointer: str, budget: Budget) -> Floats:
    """A vector or a matrix, from the text of one JSON array. null becomes NaN."""
    if _STARTS_NESTED.match(text):
        return _read_matrix(text, pointer, budget)
    return _read_flat(text[1:-1], pointer, budget, None)


def read_labels(text: memoryview, pointer: str, budget: Budget) -> Labels:
    from sqerr.schema.label_arrays import concatenate, convert_items

    budget.expect((count_bytes(text, b'"') - count_bytes(text, b"\\")) // 2, pointer)
    chunks, rows, start = [], 0, 1
    while start < len(text) and (match := _LABELS.match(text, start)):
        if match.end() - start > _LONGEST_LABEL_SLICE and budget.is_limited:
            raise problem("too-large", "labels of over 1,000 bytes. Send shorter ones.", pointer)
        try:
            items = msgspec.json.decode(b"[" + text[start : match.end() - 1] + b"]")
        except msgspec.ValidationError:
            raise problem("invalid-value", NOT_A_LABEL, pointer) from None
        chunks.append(convert_items(items, pointer, rows))
        budget.spend(max(len(items), chunks[-1].column.nbytes // BYTES_PER_VALUE), pointer)
        rows, start = rows + len(items), match.end()
    if start < len(text) and not _EMPTY.fullmatch(text):
        raise problem("invalid-value", NOT_A_LABEL, f"{pointer}/{rows}")
    return Labels(*concatenate(chunks))


def packed(numbers: list[float]) -> bytes:
    """As float64. Three times as fast as np.array."""
    return struct.pack(f"{len(numbers)}d", *numbers)


def count_bytes(text: memoryview | bytes, wanted: bytes) -> int:
    """Several times faster than `bytes.count`."""
    codes = np.frombuffer(text, np.uint8)
    starts = range(0, len(codes), _SLICE)
    return sum(int(np.count_nonzero(codes[at : at + _SLICE] == ord(wanted))) for at in starts)


def _slices(text: memoryview) -> Iterator[memoryview]:
    start = 0
    while len(text) - start > _SLICE and (comma := _COMMA.search(text, start + _SLICE)):
        yield text[start : comma.start()]
        start = comma.end()
    yield text[start:]


def _read_flat(text: memoryview, pointer: str, budget: Budget, width: int | None) -> Floats:
    """The values between the outer brackets. With a `width`, the rows' brackets are skipped."""
    if len(text) <= _SLICE and width is None:
        items = _decode(b"".join((b"[", text, b"]")), pointer, 0, None)
        budget.spend(len(items) // 8, pointer)
        return np.frombuffer(items)
    size = count_bytes(text, b",") + 1
    budget.spend(size, pointer)
    values, done = np.empty(size), 0
    for piece in _slices(text):
        bare = piece if width is None else bytes(piece).replace(b"[", b" ").replace(b"]", b" ")
        part = np.frombuffer(_decode(b"".join((b"[", bare, b"]")), pointer, done, width))
        values[done : done + len(part)] = part
        done += len(part)
    if size > 1 and done < size:
        raise msgspec.DecodeError("a value is absent between two commas")
    return values[:done]


def _decode(array: bytes, pointer: str, first: int, width: int | None) -> bytes:
    """The float64 bytes of a flat JSON array."""
    # struct would take true and false for numbers. No number holds a t or an f.
    if not (b"t" in array or b"f" in array or b"{" in array or array.find(b"[", 1) > 0):
        try:
            return packed(orjson.loads(array))
        except (orjson.JSONDecodeError, struct.error):
            pass  # a null, or a fault to be placed
    if foreign := _NOT_A_NUMBER.search(array, 1):
        raise _not_a_number(
            foreign[0], pointer, first + array.count(b",", 0, foreign.start()), width
        )
    try:
        return np.array(_DECODE_CAREFULLY(array), dtype=np.float64).tobytes()
    except msgspec.ValidationError as error:
        index = first + int(re.findall(r"\$\[(\d+)\]", str(error))[0])
        detail = "the number is too large for float64. Rescale the data."
        raise problem("invalid-value", detail, _place(pointer, index, width)) from None


def _read_matrix(text: memoryview, pointer: str, budget: Budget) -> Floats:
    # Without its numbers, a proper matrix reads [[,,],[,,]].
    skeleton = bytearray()
    for start in range(0, len(text), _SLICE):
        skeleton += bytes(text[start : start + _SLICE]).translate(None, _NUMBER_BYTES)
        budget.expect(len(skeleton) // 3 - 1, pointer)
    end = skeleton.index(b"]")
    width = skeleton.count(b",", 0, end) + 1
    row = b"[" + b"," * (width - 1) + b"],"
    rows = (len(skeleton) - 1) // len(row)
    expected = b"[" + (row * max(rows, 1))[:-1] + b"]"
    if skeleton != expected:
        _refuse_unlike(skeleton, expected, text, pointer)
    if empty := _EMPTY.search(text):
        row_number = count_bytes(text[: empty.start()], b",")
        detail = "this row is empty. Give every row the same number of values."
        raise problem("shape-mismatch", detail, f"{pointer}/{row_number // width}")
    return _read_flat(text[1:-1], pointer, budget, width).reshape(rows, width)


def _refuse_unlike(skeleton: bytearray, expected: bytes, text: memoryview, pointer: str) -> None:
    shared = min(len(skeleton), len(expected))
    got, wanted = (np.frombuffer(side, np.uint8, shared) for side in (skeleton, expected))
    at = int((got != wanted).argmax())
    # Past the last whole row, the two part at the comma that announces a shorter one.
    row = skeleton.count(b"],", 0, at + 1)
    column = at - max(skeleton.rfind(b"[", 0, at), 1) - 1
    if skeleton[at] in b",]":
        raise ragged(row, pointer)
    token = re.compile(rb'"[^"]{0,70}"?|true|false|\{').search(text)
    if skeleton[at] == ord("[") or not token:
        detail = "nested too deeply. Send a list of numbers, or a list of rows of numbers."
        raise problem("shape-mismatch", detail, f"{pointer}/{row}")
    if skeleton[at - 2 : at] == b"],":
        raise ragged(row, pointer)
    raise _not_a_number(token[0], f"{pointer}/{row}", column, None)


def _not_a_number(token: bytes, pointer: str, index: int, width: int | None) -> SqerrError:
    if token == b"[":
        return ragged(index, pointer)
    shown = "an object" if token == b"{" else clipped(token.decode(errors="replace"))
    cure = (
        " Send numbers without quotes, and null for a missing value."
        if token.startswith(b'"')
        else ""
    )
    detail = f"expected a number, not {shown}.{cure}"
    return problem("invalid-value", detail, _place(pointer, index, width))


def _place(pointer: str, index: int, width: int | None) -> str:
    return f"{pointer}/{index}" if width is None else f"{pointer}/{index // width}/{index % width}"
