"""Text in pieces that end at a line's end."""

import codecs
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO, TypeVar

import numpy as np

from sqerr.core.arrays import blocks
from sqerr.errors import problem

Ready = TypeVar("Ready")
CHUNK_BYTES = 4 * 2**20
_AHEAD = 2
LONGEST_LINE = 4 * 2**20


def line_chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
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


def ahead(
    pieces: Iterator[bytes], prepare: Callable[[bytes], Ready]
) -> Generator[Ready, None, None]:
    """Each piece, prepared. Large ones are prepared on threads while earlier ones are in use."""
    coming: deque[Callable[[], Ready]] = deque()
    with ThreadPoolExecutor(_AHEAD) as helpers:
        for piece in filter(None, pieces):
            is_large = len(piece) > 2**20
            coming.append(
                helpers.submit(prepare, piece).result if is_large else partial(prepare, piece)
            )
            if len(coming) > _AHEAD:
                yield coming.popleft()()
        while coming:
            yield coming.popleft()()


def count_lines(chunk: bytes) -> int:
    """Lines end with LF, CRLF or CR. The last may have no end."""
    codes, has_returns = np.frombuffer(chunk, np.uint8), b"\r" in chunk
    count = int(chunk[-1:] not in b"\r\n")
    for block in blocks(len(codes), 2**19):
        is_feed = codes[block.start : block.stop + 1] == ord("\n")
        count += int(np.count_nonzero(is_feed[: block.stop - block.start]))
        if has_returns:
            is_return = codes[block] == ord("\r")
            is_return[: len(is_feed) - 1] &= ~is_feed[1:]
            count += int(np.count_nonzero(is_return))
    return count
