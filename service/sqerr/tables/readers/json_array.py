"""Turn a JSON array of records into JSON Lines, a chunk at a time."""

import codecs
from collections.abc import Iterator
from typing import IO

import numpy as np

from sqerr.errors import SqerrError, problem
from sqerr.numerics.arrays import Ints
from sqerr.tables.readers.chunks import LONGEST_LINE

_ON_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")
_IS_STRUCTURE = bytes(code in b'"[]{},' for code in range(256))
_DEPTH_CHANGE = np.array([(code in b"[{") - (code in b"]}") for code in range(256)], np.int8)


def record_lines(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Yield chunks with one element of the array on each line. The elements are not checked."""
    text = stream.read(max(size, 1024)).removeprefix(codecs.BOM_UTF8).lstrip()
    if not text.startswith(b"["):
        raise _malformed("expected an array of objects")
    text = text[1:]
    is_first = True
    while True:
        commas, end = _separators(text)
        if end is not None:
            break
        if len(commas):
            yield _as_lines(text, commas)
            text = text[commas[-1] + 1 :]
            is_first = False
        if len(text) > LONGEST_LINE:
            raise problem("too-large", "a record is over 4 MiB. Write one object for each row.")
        if not (block := stream.read(size)):
            raise _malformed("the array is cut short")
        text += block

    if not is_first or text[:end].strip():
        yield _as_lines(text, np.append(commas, end))
    rest = text[end + 1 :]
    while not rest.strip() and (block := stream.read(size)):
        rest = block
    if rest.strip() or text[end] != ord("]"):
        raise _malformed("more follows the end of the array")


def _separators(text: bytes) -> tuple[Ints, int | None]:
    """Where the commas between the elements are, and the bracket that closes the array."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    positions = np.flatnonzero(np.frombuffer(text.translate(_IS_STRUCTURE), np.bool_))
    signs = np.frombuffer(text, np.uint8)[positions]
    signs[np.logical_xor.accumulate(signs == ord('"'))] = 0  # inside a string
    depths = np.cumsum(_DEPTH_CHANGE.take(signs), dtype=np.int32)
    commas = positions[(signs == ord(",")) & (depths == 0)]
    if not len(beyond := positions[depths < 0]):
        return commas, None
    return commas[commas < beyond[0]], int(beyond[0])


def _as_lines(text: bytes, ends: Ints) -> bytes:
    codes = np.frombuffer(text.translate(_ON_ONE_LINE), np.uint8)[: ends[-1] + 1].copy()
    codes[ends] = ord("\n")
    return codes.tobytes()


def _malformed(cause: str) -> SqerrError:
    return problem("unreadable-body", f"{cause}. Send one whole JSON array of records.")
