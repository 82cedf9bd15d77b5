"""JSON arrays to NumPy and Arrow, a slice at a time.

Slices keep the Python objects few, and let other threads run in between.
"""

import re
import struct
from collections.abc import Iterator

import msgspec
import numpy as np
import orjson

from sqerr.errors import SqerrError, clipped, problem
from sqerr.numerics.arrays import Floats
from sqerr.numerics.checkpoints import checkpoint
from sqerr.schema.labels import Labels
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.schema.missing_words import WORD_CURE, Words
from sqerr.schema.numbers import ragged

_SLICE = 128 * 1024
_COMMA = re.compile(rb",")
_STARTS_NESTED = re.compile(rb"\[\s*+\[")
_NOT_A_NUMBER = re.compile(rb'"[^"]{0,70}"?|true|false|\{|\[')
_EMPTY = re.compile(rb"\[\s*+\]")
_NUMBER_BYTES = b"0123456789+-.eEnul \t\r\n"
_FOR_NULL = b"9e99"
_REST_OF_STRING = re.compile(rb'(?:[^"\\]++|\\.)*+"\s*+')
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_MOST_WORDS = 256  # each takes a pass over the array
_LONGEST_LABEL_SLICE = 16 * 2**20
_DECODE_LABELS = msgspec.json.Decoder(list[str | int | float | bool | None]).decode
_DECODE_CAREFULLY = msgspec.json.Decoder(list[float | None]).decode


def read_numbers(text: memoryview, pointer: str, budget: Budget) -> Floats:
    """Return a vector or a matrix from the text of one JSON array. null becomes NaN."""
    if _STARTS_NESTED.match(text):
        return _read_matrix(text, pointer, budget)
    return _read_flat(text[1:-1], pointer, budget, None)


def null_for_words(text: memoryview, words: Words) -> memoryview:
    """Return an array of numbers with null in place of these words, up to any other string."""
    start = 0
    for _ in range(_MOST_WORDS):
        found = _STRING.search(text, start)
        if not found or msgspec.json.decode(found[0]).strip() not in words:
            break
        checkpoint()
        text, start = memoryview(bytes(text).replace(found[0], b"null")), found.start()
    return text


def read_labels(text: memoryview, pointer: str, budget: Budget) -> Labels:
    """Return labels or times from the text of one JSON array whose syntax has been checked."""
    from sqerr.schema.labels.arrays import convert_items
    from sqerr.schema.labels.chunks import concatenate

    budget.expect((count_bytes(text, b'"') - count_bytes(text, b"\\")) // 2, pointer)
    pieces = []
    rows = 0
    for piece in _slices(text[1:-1], may_hold_strings=True):
        if len(piece) > _LONGEST_LABEL_SLICE and budget.is_limited:
            raise problem("too-large", "labels of over 1,000 bytes. Send shorter ones.", pointer)
        try:
            items = _DECODE_LABELS(b"".join((b"[", piece, b"]")))
        except msgspec.ValidationError as error:
            detail = "expected one string, finite number, boolean or null for each row."
            raise problem("invalid-value", detail, f"{pointer}/{rows + _index_in(error)}") from None
        pieces.append(convert_items(items, pointer, rows))
        budget.spend(max(len(items), pieces[-1].column.nbytes // BYTES_PER_VALUE), pointer)
        rows += len(items)
    return Labels(*concatenate(pieces))


def _packed(numbers: list[float]) -> Floats:
    """Return the numbers as an array, several times as fast as np.array does."""
    return np.frombuffer(struct.Struct(f"{len(numbers)}d").pack(*numbers))


def count_bytes(text: memoryview | bytes, wanted: bytes) -> int:
    """Count one byte, several times as fast as `bytes.count`."""
    codes = np.frombuffer(text, np.uint8)
    starts = range(0, len(codes), _SLICE)
    return sum(int(np.count_nonzero(codes[at : at + _SLICE] == ord(wanted))) for at in starts)


def _slices(text: memoryview, *, may_hold_strings: bool = False) -> Iterator[memoryview]:
    """Yield the text of an array in slices, which are cut at commas between its items."""
    start = 0
    while len(text) - start > _SLICE and (comma := _COMMA.search(text, start + _SLICE)):
        checkpoint()
        end = comma.start()
        if may_hold_strings and _ends_in_a_string(text[start:end]):
            rest = _REST_OF_STRING.match(text, end)
            if not rest or rest.end() == len(text):
                break
            end = rest.end()
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _ends_in_a_string(text: memoryview) -> bool:
    if count_bytes(text, b"\\"):
        return bytes(text).replace(b"\\\\", b"").replace(b'\\"', b"").count(b'"') % 2 == 1
    return count_bytes(text, b'"') % 2 == 1


def _index_in(error: msgspec.ValidationError) -> int:
    return int(re.findall(r"\$\[(\d+)\]", str(error))[0])


def _read_flat(text: memoryview, pointer: str, budget: Budget, width: int | None) -> Floats:
    """The values between the outer brackets. With a `width`, the rows' brackets are skipped."""
    size = count_bytes(text, b",") + 1
    budget.spend(size, pointer)
    values = np.empty(size)
    done = 0
    for piece in _slices(text):
        bare = piece if width is None else bytes(piece).replace(b"[", b" ").replace(b"]", b" ")
        part = _decode(bare, pointer, done, width)
        values[done : done + len(part)] = part
        done += len(part)
    if size > 1 and done < size:
        raise msgspec.DecodeError("a value is absent between two commas")
    return values[:done]


def _decode(items: memoryview | bytes, pointer: str, first: int, width: int | None) -> Floats:
    """The items of a flat JSON array, of which the first has this number."""
    array = b"".join((b"[", items, b"]"))
    # struct would take true and false for numbers. No number holds a t or an f.
    if not (b"t" in array or b"f" in array or b"{" in array or array.find(b"[", 1) > 0):
        try:
            return _with_nulls(array) if b"n" in array else _packed(orjson.loads(array))
        except (ValueError, struct.error):
            pass  # the slower way below finds the place of a fault
    if foreign := _NOT_A_NUMBER.search(array, 1):
        index = first + array.count(b",", 0, foreign.start())
        raise _not_a_number(foreign[0], pointer, index, width)
    try:
        return np.array(_DECODE_CAREFULLY(array), dtype=np.float64)
    except msgspec.ValidationError as error:
        index = first + _index_in(error)
        detail = "the number is too large for float64. Rescale the data."
        raise problem("invalid-value", detail, _place(pointer, index, width)) from None


def _with_nulls(array: bytes) -> Floats:
    """Parse a rare number in place of each null, because finding None in a list is slow."""
    patched = bytearray(array)
    codes = np.frombuffer(patched, np.uint8)
    words = np.ndarray(max(len(array) - 3, 0), "S4", patched, strides=(1,))
    starts = (codes[:-3] == ord("n")).nonzero()[0]
    if words[starts].tobytes() != b"null" * len(starts):
        raise ValueError("not a null")
    if codes[starts - 1].tobytes().strip(b"[, \t\r\n"):
        raise ValueError("a null follows a digit or a sign")
    words[starts] = _FOR_NULL
    values = _packed(orjson.loads(patched)).copy()
    nulls = (values == float(_FOR_NULL)).nonzero()[0]
    if len(nulls) != len(starts):
        raise ValueError("the rare number is in the data")
    values[nulls] = np.nan
    return values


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
    # An empty row has the skeleton of a row of one.
    if width == 1 and (empty := _EMPTY.search(text)):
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
        f" Send numbers without quotes, and null for a missing value. {WORD_CURE}"
        if token.startswith(b'"')
        else ""
    )
    detail = f"expected a number, not {shown}.{cure}"
    return problem("invalid-value", detail, _place(pointer, index, width))


def _place(pointer: str, index: int, width: int | None) -> str:
    return f"{pointer}/{index}" if width is None else f"{pointer}/{index // width}/{index % width}"
