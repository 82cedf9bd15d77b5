"""Text in pieces that end at a line's end."""

import codecs
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import IO, Any, TypeVar

import numpy as np
import pyarrow as pa

from sqerr.core.arrays import blocks
from sqerr.core.checkpoints import checkpoint
from sqerr.errors import problem
from sqerr.schema.limits import Budget

Item = TypeVar("Item")
Ready = TypeVar("Ready")
CHUNK_BYTES = 4 * 2**20
LONGEST_LINE = 4 * 2**20
_MOST_THREADS = 8
_THREADS_UNDER_A_LIMIT = 2  # each holds a chunk in memory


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
    items: Iterator[Item], prepare: Callable[[Item], Ready], budget: Budget
) -> Generator[tuple[Item, Ready], None, None]:
    """Each item, and what `prepare` makes of it on a thread while earlier items are in use."""
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from ((item, prepare(item)) for item in first)
        return
    threads = min(pa.cpu_count(), _THREADS_UNDER_A_LIMIT if budget.is_limited else _MOST_THREADS)
    coming: deque[tuple[Item, Future[Ready]]] = deque()
    with ThreadPoolExecutor(threads) as helpers:
        for item in chain(first, items):
            checkpoint()
            coming.append((item, helpers.submit(prepare, item)))
            if len(coming) > threads:
                oldest, future = coming.popleft()
                yield oldest, future.result()
        for item, future in coming:
            yield item, future.result()


def arrow_buffer(text: bytes) -> Any:
    """A copy that Arrow owns. Its threads abort the process if they free Python's at exit."""
    buffer = pa.allocate_buffer(len(text))
    memoryview(buffer).cast("B")[:] = text
    return buffer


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
