"""How large compressed Arrow batches will be, read from their metadata.

pyarrow inflates a batch before it can be asked, and 12 KB can hold 389 MB. The slots below are
those of Message.fbs and File.fbs in the Arrow format.
"""

import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

_MESSAGE_HEADER, _DICTIONARY_DATA = 2, 1
_BATCH_BUFFERS, _BATCH_COMPRESSION = 2, 3
_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3


def inflated_sizes(buffer: Any, is_file: bool) -> Iterator[int]:
    """Yield the bytes that each message and all dictionaries before it take once inflated."""
    dictionaries = 0
    for message in _file_messages(buffer) if is_file else pa.ipc.MessageReader.open_stream(buffer):
        if message.type not in ("record batch", "dictionary"):
            continue
        data = memoryview(message.metadata)
        batch = _child(data, _follow(data, 0), _MESSAGE_HEADER)
        if message.type == "dictionary":
            batch = _child(data, batch, _DICTIONARY_DATA)
        size = 0
        if _child(data, batch, _BATCH_COMPRESSION):
            for offset, length in _structs(data, _child(data, batch, _BATCH_BUFFERS), "<qq"):
                size += max(struct.unpack_from("<q", message.body, offset)[0], 0) if length else 0
        yield dictionaries + size
        dictionaries += size if message.type == "dictionary" else 0


def _file_messages(buffer: Any) -> Iterator[Any]:
    (length,) = struct.unpack_from("<I", buffer, len(buffer) - 10)
    footer = memoryview(buffer)[-10 - length : -10]
    for slot in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        for offset, _, _ in _structs(footer, _child(footer, _follow(footer, 0), slot), "<qi4xq"):
            yield pa.ipc.read_message(buffer[offset:])


def _follow(data: memoryview, at: int) -> int:
    return at + int(struct.unpack_from("<I", data, at)[0])


def _child(data: memoryview, table: int, slot: int) -> int:
    """Where a flatbuffer table's field points to, or 0 if it is absent."""
    slots = table - struct.unpack_from("<i", data, table)[0]
    if 4 + 2 * slot >= struct.unpack_from("<H", data, slots)[0]:
        return 0
    (offset,) = struct.unpack_from("<H", data, slots + 4 + 2 * slot)
    return _follow(data, table + offset) if offset else 0


def _structs(data: memoryview, vector: int, layout: str) -> Iterator[tuple[int, ...]]:
    count = struct.unpack_from("<I", data, vector)[0] if vector else 0
    return struct.iter_unpack(layout, data[vector + 4 :][: count * struct.calcsize(layout)])
