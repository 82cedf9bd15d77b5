"""Text in pieces that end at a line's end."""

import codecs
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

import numpy as np

from sqerr.core.arrays import blocks
from sqerr.errors import problem

CHUNK_BYTES = 8 * 2**20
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


def counted(pieces: Iterator[bytes]) -> Generator[tuple[bytes, int], None, None]:
    """Each piece with its number of lines. After a large piece, a thread fetches the next one."""

    def fetch() -> tuple[bytes, int] | None:
        return next(((piece, count_lines(piece)) for piece in pieces if piece), None)

    with ThreadPoolExecutor(1) as helper:
        ready = fetch()
        while ready:
            coming = helper.submit(fetch).result if len(ready[0]) > 2**20 else fetch
            yield ready
            ready = coming()


def count_lines(chunk: bytes) -> int:
    """Lines end with LF, CRLF or CR. The last may have no end."""
    codes, has_returns = np.frombuffer(chunk, np.uint8), b"\r" in chunk
    count = int(chunk[-1:] not in b"\r\n")
    for block in blocks(len(codes), 2**17):
        is_feed = codes[block.start : block.stop + 1] == ord("\n")
        count += int(np.count_nonzero(is_feed[: block.stop - block.start]))
        if has_returns:
            is_return = codes[block] == ord("\r")
            is_return[: len(is_feed) - 1] &= ~is_feed[1:]
            count += int(np.count_nonzero(is_return))
    return count
