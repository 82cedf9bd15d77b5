"""Text in pieces that end at a line's end."""

import codecs
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa

from sqerr.errors import problem
from sqerr.numerics.arrays import Bools, Ints

CHUNK_BYTES = 2 * 2**20
LONGEST_LINE = 4 * 2**20


def line_chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Yield about `size` bytes of whole lines at a time, without a byte order mark."""
    rest = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
    while block := stream.read(size):
        # A last CR may be half of a CRLF.
        end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        if end:
            yield b"".join((rest, memoryview(block)[:end]))
            rest = b""
        rest += block[end:]
        if len(rest) > LONGEST_LINE:
            raise problem("too-large", "a line is over 4 MiB. Write one row on each line.")
    if rest:
        yield rest


def arrow_buffer(text: bytes | memoryview) -> Any:
    """Return a copy that Arrow owns. Its threads abort if they free Python's at exit."""
    buffer = pa.allocate_buffer(len(text))
    memoryview(buffer).cast("B")[:] = text
    return buffer


def line_offsets(text: bytes) -> Ints:
    """Return where each line starts, and where the last ends. LF, CRLF and CR end a line."""
    codes = np.frombuffer(text, np.uint8)
    is_start = np.empty(len(codes) + 1, np.bool_)
    np.equal(codes, ord("\n"), out=is_start[1:])
    if b"\r" in text:
        is_return = codes[:-1] == ord("\r")
        is_start[1:-1] |= np.greater(is_return, is_start[2:], out=is_return)  # unless LF follows
    is_start[[0, -1]] = True
    return np.flatnonzero(is_start)


def is_among(codes: Ints, choices: bytes) -> Bools:
    """Return which bytes are one of the choices."""
    is_found: Bools = codes == choices[0]
    for choice in choices[1:]:
        is_found |= codes == choice
    return is_found
