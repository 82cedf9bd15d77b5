"""How much memory a Parquet file will take, from what pyarrow itself goes by.

A footer's sizes are only a claim. pyarrow allocates what each page's own header says, and has no
way to limit that or to show those headers. The field numbers below are those of parquet.thrift.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqerr.schema.limits import check_limit

_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT = 1, 2, 5, 6, 8, 12
_PAGE_TYPE, _INFLATED_SIZE, _STORED_SIZE = 1, 2, 3
_VALUE_COUNT = 1
_DICTIONARY_PAGE = 2
_DELTA_BYTE_ARRAY = 7
# For each type of page, the field of its own header, and that of the encoding in there.
_HEADER_FIELDS = {0: (5, 2), _DICTIONARY_PAGE: (7, 2), 3: (8, 4)}
_MOST_DEPTH = 3

_MOST_FOOTER_MEMORY = 256 * 2**20
_BYTES_PER_STRUCT = 800  # as pyarrow holds the largest of them
_BYTES_PER_FOOTER_BYTE = 16


class Page(NamedTuple):
    inflated_bytes: int
    values: int
    is_dictionary: bool
    shares_prefixes: bool  # so that a few bytes can repeat a long string


def check_footer(stream: Any) -> None:
    """Three bytes in a footer can become a whole struct in memory. Each struct ends with a zero."""
    if (size := stream.seek(0, 2)) < 8:
        return
    stream.seek(size - 8)
    length, magic = struct.unpack("<I4s", stream.read(8))
    if magic != b"PAR1" or length > size - 8:
        return  # pyarrow says what is wrong
    stream.seek(size - 8 - length)
    footer = stream.read(min(length, _MOST_FOOTER_MEMORY // _BYTES_PER_FOOTER_BYTE))
    memory = _BYTES_PER_FOOTER_BYTE * length + _BYTES_PER_STRUCT * footer.count(0)
    cure = "Write fewer columns, or larger row groups."
    check_limit(memory, _MOST_FOOTER_MEMORY, "bytes that the file's footer may take", cure)


def pages(stream: Any, column: Any) -> Iterator[Page]:
    """The pages that pyarrow will read for one column of one row group."""
    start = column.data_page_offset
    if column.has_dictionary_page and 0 < column.dictionary_page_offset < start:
        start = column.dictionary_page_offset
    stream.seek(start)
    unread = column.num_values
    while unread > 0:
        header = _struct(stream)
        stream.seek(_count(header, _STORED_SIZE), 1)
        kind = _count(header, _PAGE_TYPE)
        if kind not in _HEADER_FIELDS:
            raise ValueError("a page has an unknown type")
        own_field, encoding_field = _HEADER_FIELDS[kind]
        if not isinstance(own := header.get(own_field), dict):
            raise _damaged()
        page = Page(
            inflated_bytes=_count(header, _INFLATED_SIZE),
            values=_count(own, _VALUE_COUNT),
            is_dictionary=kind == _DICTIONARY_PAGE,
            shares_prefixes=_count(own, encoding_field) == _DELTA_BYTE_ARRAY,
        )
        unread -= 0 if page.is_dictionary else page.values
        yield page


def _struct(stream: Any, depth: int = 1) -> dict[int, Any]:
    """The integers and structs of a struct in Thrift's compact protocol, by field number.

    Whatever no writer does is refused, so that pyarrow cannot read a header in another way.
    """
    fields: dict[int, Any] = {}
    number = 0
    while tag := _byte(stream):
        step, kind = divmod(tag, 16)
        number += step
        if not step or number > 32:
            raise _damaged()
        if kind == _I32:
            value = _varint(stream)
            fields[number] = None if value % 2 or value >= 2**32 else value // 2
        elif kind == _STRUCT and depth < _MOST_DEPTH:
            fields[number] = _struct(stream, depth + 1)
        elif kind == _I64:
            _varint(stream)
        elif kind == _BINARY and (length := _varint(stream)) < 2**31:
            stream.seek(length, 1)
        elif kind not in (_TRUE, _FALSE):
            raise _damaged()
    return fields


def _count(fields: dict[int, Any], number: int) -> int:
    if not isinstance(value := fields.get(number), int):
        raise _damaged()
    return value


def _varint(stream: Any) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = _byte(stream)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise _damaged()


def _byte(stream: Any) -> int:
    if not (byte := stream.read(1)):
        raise _damaged()
    return int(byte[0])


def _damaged() -> Exception:
    return ValueError("a page header is damaged")
