"""How much memory a Parquet file will take, from what pyarrow itself goes by.

A footer's sizes are only a claim. pyarrow allocates what each page's own header says, and has no
way to limit that or to show those headers. The field numbers below are those of parquet.thrift.
"""

import io
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from sqerr.schema.limits import Budget, check_limit
from sqerr.tables.readers.thrift import Fields, count, damaged, read_struct, read_varint

# Fields of a page's header, and of the header for its type inside that.
_PAGE_TYPE, _INFLATED_SIZE, _STORED_SIZE = 1, 2, 3
_VALUE_COUNT = 1
_V1_DEFINITION_ENCODING, _V1_REPETITION_ENCODING = 3, 4
_V2_DEFINITION_SIZE, _V2_REPETITION_SIZE, _V2_IS_COMPRESSED = 5, 6, 7

_DATA_PAGE_V1, _DICTIONARY_PAGE, _DATA_PAGE_V2 = 0, 2, 3
_OWN_HEADER = {_DATA_PAGE_V1: 5, _DICTIONARY_PAGE: 7, _DATA_PAGE_V2: 8}
_ENCODING = {_DATA_PAGE_V1: 2, _DICTIONARY_PAGE: 2, _DATA_PAGE_V2: 4}
_RLE, _DELTA_LENGTH_BYTE_ARRAY, _DELTA_BYTE_ARRAY = 3, 6, 7
# These encodings of text start with lists of lengths, each with a count of its own.
_LISTS_OF_LENGTHS = {_DELTA_LENGTH_BYTE_ARRAY: 1, _DELTA_BYTE_ARRAY: 2}

_MOST_FOOTER_MEMORY = 256 * 2**20
_BYTES_PER_STRUCT = 800  # as pyarrow holds the largest of them
_BYTES_PER_FOOTER_BYTE = 16


class Page(NamedTuple):
    """A page's header tells this of it."""

    inflated_bytes: int
    values: int
    is_dictionary: bool
    shares_prefixes: bool  # so that a few bytes can repeat a long string


def check_footer(stream: Any) -> None:
    """Refuse a footer of too many structs. Three bytes can make one, and each ends with 0."""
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


def pages(stream: Any, column: Any, leaf: Any, budget: Budget) -> Iterator[Page]:
    """Yield the pages that pyarrow will read for one column of one row group."""
    start = column.data_page_offset
    if column.has_dictionary_page and 0 < column.dictionary_page_offset < start:
        start = column.dictionary_page_offset
    unread = column.num_values
    while unread > 0:
        stream.seek(start)
        header = read_struct(stream)
        start = stream.tell() + count(header, _STORED_SIZE)
        kind = count(header, _PAGE_TYPE)
        if kind not in _OWN_HEADER or not isinstance(own := header.get(_OWN_HEADER[kind]), dict):
            raise damaged()
        encoding = count(own, _ENCODING[kind])
        page = Page(
            inflated_bytes=count(header, _INFLATED_SIZE),
            values=count(own, _VALUE_COUNT),
            is_dictionary=kind == _DICTIONARY_PAGE,
            shares_prefixes=encoding == _DELTA_BYTE_ARRAY,
        )
        budget.expect(page.values)
        budget.expect_inflated(page.inflated_bytes)
        if encoding in _LISTS_OF_LENGTHS:
            values = _encoded_values(stream, header, column.compression, leaf)
            for _ in range(_LISTS_OF_LENGTHS[encoding]):
                _skip_lengths(values, page.values)
        unread -= 0 if page.is_dictionary else page.values
        yield page


def _encoded_values(stream: Any, header: Fields, compression: str, leaf: Any) -> io.BytesIO:
    """A data page's content, inflated, from where its levels end."""
    own = header[_OWN_HEADER[header[_PAGE_TYPE]]]
    is_v2 = header[_PAGE_TYPE] == _DATA_PAGE_V2
    levels = count(own, _V2_DEFINITION_SIZE) + count(own, _V2_REPETITION_SIZE) if is_v2 else 0
    content = stream.read(header[_STORED_SIZE])[levels:]
    is_plain = compression == "UNCOMPRESSED" or (is_v2 and own.get(_V2_IS_COMPRESSED) is False)
    if content and not is_plain:
        codec = "lz4_raw" if compression == "LZ4" else compression
        content = pa.decompress(content, header[_INFLATED_SIZE] - levels, codec, asbytes=True)
    values = io.BytesIO(content)
    for most_level, encoding in (
        (leaf.max_repetition_level, _V1_REPETITION_ENCODING),
        (leaf.max_definition_level, _V1_DEFINITION_ENCODING),
    ):
        if most_level and not is_v2:
            if count(own, encoding) != _RLE:
                raise damaged()
            values.seek(int.from_bytes(values.read(4), "little"), 1)
    return values


def _skip_lengths(values: io.BytesIO, most: int) -> None:
    """pyarrow fills as many lengths as the list claims to hold, which twelve bytes can make 2³¹."""
    block_size, miniblocks, length, _first = (read_varint(values) for _ in range(4))
    if length > most or not 0 < 32 * miniblocks <= block_size < 2**31:
        raise damaged()
    miniblock_size = block_size // miniblocks
    unread = length - 1
    while unread > 0:
        read_varint(values)
        for bit_width in values.read(miniblocks):
            if unread > 0:
                values.seek(bit_width * miniblock_size // 8, 1)
                unread -= miniblock_size
