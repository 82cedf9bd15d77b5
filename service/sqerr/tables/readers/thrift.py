"""As much of Thrift's compact protocol as Parquet's page headers use."""

from typing import Any

Fields = dict[int, Any]

_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT = 1, 2, 5, 6, 8, 12
_MOST_DEPTH = 3
_MOST_FIELDS = 32


def read_struct(stream: Any, depth: int = 1) -> Fields:
    """Return a struct's booleans, counts and structs, by field number.

    Whatever no writer does is refused, so that pyarrow cannot read a header in another way.
    """
    fields: Fields = {}
    number = 0
    while tag := _read_byte(stream):
        step, kind = divmod(tag, 16)
        number += step
        if not step or number > _MOST_FIELDS:
            raise damaged()
        if kind in (_TRUE, _FALSE):
            fields[number] = kind == _TRUE
        elif kind == _I32:
            half, is_negative = divmod(read_varint(stream), 2)
            fields[number] = None if is_negative or half >= 2**31 else half
        elif kind == _STRUCT and depth < _MOST_DEPTH:
            fields[number] = read_struct(stream, depth + 1)
        elif kind == _I64:
            read_varint(stream)
        elif kind == _BINARY and (length := read_varint(stream)) < 2**31:
            stream.seek(length, 1)
        else:
            raise damaged()
    return fields


def count(fields: Fields, number: int) -> int:
    """Return a field that must hold a count."""
    if type(value := fields.get(number)) is not int:
        raise damaged()
    return value


def read_varint(stream: Any) -> int:
    """Return the next unsigned integer of variable length."""
    value = 0
    for shift in range(0, 70, 7):
        byte = _read_byte(stream)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise damaged()


def damaged() -> ValueError:
    """Return the error for a page that no writer would make."""
    return ValueError("a page is damaged")


def _read_byte(stream: Any) -> int:
    if not (byte := stream.read(1)):
        raise damaged()
    return int(byte[0])
