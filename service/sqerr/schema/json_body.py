"""A JSON body to the fields of a request, and a result to JSON."""

import codecs
import re
from typing import Any

import msgspec
import orjson

from sqerr.errors import SqerrError, pointer_to, problem
from sqerr.schema.fields import Data
from sqerr.schema.json_arrays import count_bytes, null_for_words, read_labels, read_numbers
from sqerr.schema.limits import BYTES_PER_VALUE, Budget, check_limit
from sqerr.schema.missing_words import NO_WORDS, Words, blank_words, words_in
from sqerr.schema.requests import Request
from sqerr.schema.results import Record

Bytes = bytes | bytearray
_MAX_KEYS = 256  # above the 200 that `models` may have
_FOR_RECORDS = "For an object on each line, use .jsonl or application/x-ndjson."
_CHECKED_FOR_UTF8 = 32 * 1024
_NOT_UTF8 = "it is not UTF-8. Name its encoding with charset or --encoding"
_OBJECT_COSTS = {b",": 8, b"[": 16, b"{": 16, b":": 48}
_LONGEST_COPY = 16 * 2**20
# A key, and then either a simple option or the start of an array.
_MEMBER = (
    rb'[ \t\r\n]*+"(\w{1,40})"[ \t\r\n]*+:[ \t\r\n]*+'
    rb'(?:("\w{0,40}"|[\w.+-]{1,40}+)(?=[ \t\r\n]*+[,}])|\[)'
)
_FIRST_MEMBER = re.compile(rb"[ \t\r\n]*+\{" + _MEMBER)
_NEXT_MEMBER = re.compile(rb"[ \t\r\n]*+," + _MEMBER)
_NOT_JSON = re.compile(rb"[\[,:]\s*+(NaN|-?Infinity|nan|-?inf)\s*+[,\]}]")
_CLOSING = re.compile(rb"[ \t\r\n]*+\}[ \t\r\n]*+")


class _MemberName:
    """Hashed by identity, so that a repeated key is seen, not overwritten."""

    def __init__(self, name: str) -> None:
        self.name = name


def read_fields(
    body: Bytes, model: type[Request], budget: Budget, na_values: object = None
) -> dict[str, Any]:
    """Return the fields of a JSON body, with its data as arrays, within the budget.

    `na_values` replaces the body's own.
    """
    data_fields = model.data_fields()
    numeric = {name for name, data in data_fields.items() if data.is_numeric and not data.named}
    fields: dict[str, Any] = {}
    try:
        words = NO_WORDS if na_values is None else words_in(na_values)
        # The words for missing are read first, wherever they stand.
        for name, text in sorted(_members(body, numeric), key=lambda each: each[0] != "na_values"):
            if name not in data_fields and name not in model.model_fields:
                raise model.unknown(name)
            if name in fields:
                raise _repeated(f"/{name}")
            fields[name] = _read_value(text, f"/{name}", data_fields.get(name), budget, words)
            if name == "na_values" and na_values is None:
                words = words_in(fields[name])
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _malformed(body) from None
    except RecursionError:
        raise _too_deep("") from None
    return fields


def read_document(body: Bytes) -> dict[str, Any]:
    """Return any JSON object, whole. A service must count it first."""
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise _malformed(body, "it is not a JSON object") from None


def spend_on_objects(text: memoryview, pointer: str, budget: Budget) -> None:
    """Count JSON that becomes Python objects, at several times the cost of an array's values."""
    if len(text) > 1024:
        cost = sum(each * count_bytes(text, mark) for mark, each in _OBJECT_COSTS.items())
        budget.spend(cost + len(text) // BYTES_PER_VALUE, pointer)


def write_result(result: Record) -> bytes:
    """Return a result as JSON."""
    return orjson.dumps(result, default=vars, option=orjson.OPT_SERIALIZE_NUMPY)


def _members(body: Bytes, numeric: set[str]) -> list[tuple[str, memoryview]]:
    """Each key of the body's object, with the text of its value."""
    first = len(codecs.BOM_UTF8) * body.startswith(codecs.BOM_UTF8)
    whole = memoryview(body)
    members: list[tuple[str, memoryview]] = []
    start = first
    while len(members) < _MAX_KEYS:
        match = (_NEXT_MEMBER if members else _FIRST_MEMBER).match(body, start)
        if not match:
            break
        name = match[1].decode()
        if match[2]:
            value = slice(*match.span(2))
        elif name in numeric and (end := _end_of_vector(body, match.end())):
            value = slice(match.end() - 1, end)
        else:
            break
        members.append((name, whole[value]))
        start = value.stop
    if not members or len(body) - start > _LONGEST_COPY:
        return _object(whole[first:], "")
    if _CLOSING.fullmatch(body, start):
        return members
    return members + _object(memoryview(b'{"":""' + whole[start:]), "")[1:]


def _end_of_vector(body: Bytes, start: int) -> int | None:
    """A vector of numbers ends at the next bracket. Finding that spares it a parsing pass."""
    end = body.find(b"]", start)
    is_vector = end >= 0 and body.find(b"[", start, end) < 0 and body.find(b'"', start, end) < 0
    return end + 1 if is_vector else None


def _object(text: memoryview, pointer: str) -> list[tuple[str, memoryview]]:
    keys: list[_MemberName] = []

    def make_key(_: type, name: str) -> _MemberName:
        keys.append(_MemberName(name))
        check_limit(len(keys), _MAX_KEYS, "or more keys", "Send fewer.", pointer)
        return keys[-1]

    try:
        members = msgspec.json.decode(text, type=dict[_MemberName, msgspec.Raw], dec_hook=make_key)
    except msgspec.ValidationError:
        msgspec.json.decode(text, type=msgspec.Raw)  # malformed comes before mistyped
        raise problem(
            "invalid-value", f"expected one JSON object of fields. {_FOR_RECORDS}", pointer
        ) from None
    return [(key.name, memoryview(raw)) for key, raw in members.items()]


def _read_value(
    text: memoryview, pointer: str, data: Data | None, budget: Budget, words: Words
) -> Any:
    if data and data.named and text[0] == ord("{"):
        columns = {}
        for name, column in _object(text, pointer):
            place = pointer + pointer_to(name)
            if name in columns:
                raise _repeated(place)
            columns[name] = _read_value(column, place, Data(data.kind), budget, words)
        return columns
    if data and not data.named and text[0] == ord("["):
        if data.is_numeric:
            return read_numbers(null_for_words(text, words) if words else text, pointer, budget)
        labels = read_labels(text, pointer, budget)
        labels.column = blank_words(labels.column, words)
        return labels
    spend_on_objects(text, pointer, budget)
    try:
        return msgspec.json.decode(text)
    except msgspec.ValidationError:
        raise problem("invalid-value", "a number is too large for float64.", pointer) from None


def _repeated(pointer: str) -> SqerrError:
    return problem("unreadable-body", "this key is in the object twice. Send it once.", pointer)


def _too_deep(pointer: str) -> SqerrError:
    detail = "the JSON is nested too deeply. Data is a list of numbers, or a list of rows."
    return problem("unreadable-body", detail, pointer)


def _malformed(body: Bytes, cause: str = _NOT_UTF8) -> SqerrError:
    """Parse the body whole, so that the position counts from its start."""
    try:
        skipped = len(codecs.BOM_UTF8) * body.startswith(codecs.BOM_UTF8)
        codecs.utf_8_decode(body[:_CHECKED_FOR_UTF8])
        msgspec.json.decode(memoryview(body)[skipped:], type=msgspec.Raw)
    except UnicodeDecodeError:
        cause = _NOT_UTF8
    except RecursionError:
        return _too_deep("")
    except msgspec.DecodeError as error:
        if bare := _NOT_JSON.search(body):
            word, at = bare[1].decode(), bare.start(1)
            cause = f"{word} at byte {at} is not JSON. Send null for a missing value"
        else:
            cause = f"{error}. Send one whole JSON object"
            cause += f". {_FOR_RECORDS[:-1]}" if "trailing characters" in str(error) else ""
    return problem("unreadable-body", f"cannot read the JSON: {cause}.")
