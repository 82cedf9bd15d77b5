"""A column of labels. It stays in Arrow's memory, and becomes text only where it is shown."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sqerr.core.arrays import Bools, Ints, blocks
from sqerr.core.runs import Groups
from sqerr.errors import problem
from sqerr.schema.limits import MAX_DISTINCT_BYTES, MAX_LABEL_BYTES, check_limit
from sqerr.schema.numbers import refuse_where

if TYPE_CHECKING:
    import pyarrow as pa

NOT_A_LABEL = "a label is a string, an integer or a boolean. Put measurements into bins first."
_SHORTER = "Use shorter labels, or fewer."


class Labels:
    def __init__(self, column: "pa.ChunkedArray") -> None:
        self.column = column

    @classmethod
    def of(cls, value: Any, pointer: str) -> "Labels":
        import pyarrow as pa

        if isinstance(value, Labels):
            return value
        column = value if isinstance(value, pa.ChunkedArray) else to_arrow(value, pointer)
        return cls(
            _checked(pa.chunked_array(getattr(column, "chunks", [column]), column.type), pointer)
        )

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, rows: slice) -> "Labels":
        return Labels(self.column[rows])

    def texts(self, rows: Ints) -> list[str | None]:
        return [_as_text(self.column.slice(row, 1)).to_pylist()[0] for row in rows.tolist()]

    def all_texts(self) -> list[str | None]:
        return list(_as_text(self.column).to_pylist())

    @property
    def codes(self) -> Ints:
        return self._factors[0]

    @property
    def distinct(self) -> int:
        return len(self._factors[1])

    def is_blank(self) -> Bools:
        codes, names = self._factors
        blank: Bools = names.is_null().to_numpy(zero_copy_only=False)[codes]
        return blank

    def groups(self, rows: Ints | None) -> Groups:
        """The groups among `rows`, or among all rows, in order of first appearance."""
        import pyarrow as pa

        codes, names = self._factors
        if rows is not None:
            codes, present = _factorize(pa.array(codes[rows]))
            names = names.take(present)
        return Groups(codes, names.to_pylist())

    def check_service_limits(self, pointer: str, *, is_grouping: bool) -> None:
        """A label's text is copied as it is tidied, and again into each answer that shows it."""
        import pyarrow as pa
        import pyarrow.compute as pc

        # Dictionaries that several chunks share appear once.
        pieces = [getattr(chunk, "dictionary", chunk) for chunk in self.column.chunks]
        texts = {(p.buffers()[-1].address, p.offset, len(p)): p for p in pieces if _has_text(p)}
        for values in texts.values():
            longest = pc.max(pc.binary_length(values)).as_py() or 0
            check_limit(longest, MAX_LABEL_BYTES, "bytes in a label", _SHORTER, pointer)
        if is_grouping and sum(values.nbytes for values in texts.values()) > MAX_DISTINCT_BYTES:
            # A stretch at a time, or finding them all would itself take too much memory.
            column = pa.chunked_array(texts.values())
            seen = column[:0]
            for rows in blocks(len(column), len(column) // 16 + 1):
                seen = pa.chunked_array(
                    [pa.chunked_array(seen.chunks + column[rows].chunks).unique()]
                )
                check_limit(
                    seen.nbytes, MAX_DISTINCT_BYTES, "bytes of distinct labels", _SHORTER, pointer
                )

    @cached_property
    def _factors(self) -> tuple[Ints, "pa.Array"]:
        import pyarrow as pa

        if pa.types.is_dictionary(self.column.type):
            combined = self.column.combine_chunks()
            codes, present = _factorize(combined.indices)
            values = combined.dictionary.take(present)
        else:
            codes, values = _factorize(self.column)
        # Distinct values can share a text: spaces around it do not count, and blanks are null.
        renumbered, names = _factorize(_as_text(values))
        return (codes if len(names) == len(values) else renumbered[codes]), names


def to_arrow(value: Any, pointer: str, first_row: int = 0) -> "pa.Array":
    """Labels from Python, NumPy or pandas. NaN is a blank."""
    import pyarrow as pa

    if isinstance(value, str | bytes | dict | set) or not hasattr(value, "__len__"):
        raise problem("invalid-value", "expected a list of labels.", pointer)
    if getattr(value, "ndim", 1) != 1:
        value = np.asarray(value)
        if value.shape[1:] != (1,):
            raise problem("shape-mismatch", "expected one label for each row.", pointer)
        value = value[:, 0]
    kinds = set(map(type, value)) - {type(None)} if isinstance(value, list | tuple) else set()
    if len(kinds) <= 1 and not kinds & {float, list, dict}:
        try:
            array = pa.array(value, from_pandas=True)
            if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):
                return array
        except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
            pass  # mixed types, or integers past 64 bits
    texts = [label_text(item, f"{pointer}/{row}") for row, item in enumerate(value, first_row)]
    return pa.array(texts, pa.string())


def label_text(item: Any, pointer: str) -> str | None:
    if isinstance(item, str):
        return item.encode(errors="replace").decode()
    if item is None or type(item).__name__ in ("NAType", "NaTType"):
        return None
    if type(item).__name__ in ("Interval", "Period"):  # from pandas
        return str(item)
    if isinstance(item, bool | np.bool_):
        return "true" if item else "false"
    if isinstance(item, float | np.floating) and np.isnan(item):
        return None
    if isinstance(item, int | np.integer) or (isinstance(item, float) and item.is_integer()):
        return str(int(item))
    raise problem("invalid-value", NOT_A_LABEL, pointer)


def _checked(column: "pa.ChunkedArray", pointer: str) -> "pa.ChunkedArray":
    import pyarrow as pa

    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_floating(kind):
        # pandas turns an integer column with a gap into floats.
        values = column.cast(kind).cast(pa.float64()).to_numpy()
        is_gap = np.isnan(values)
        is_whole = (values == np.rint(values)) & (np.abs(values) < 2.0**63)
        refuse_where(~(is_whole | is_gap), "invalid-value", NOT_A_LABEL, pointer)
        return pa.chunked_array(
            [pa.array(np.where(is_gap, 0, values).astype(np.int64), mask=is_gap)]
        )
    if pa.types.is_string_view(kind) and pa.types.is_dictionary(column.type):
        return column.cast(pa.dictionary(column.type.index_type, pa.string()))
    if pa.types.is_null(kind) or pa.types.is_string_view(kind):
        return column.cast(pa.string())
    tests = ("string", "large_string", "integer", "boolean", "date", "timestamp", "decimal")
    if not any(getattr(pa.types, f"is_{name}")(kind) for name in tests):
        raise problem("invalid-value", NOT_A_LABEL, pointer)
    return column


def _has_text(values: "pa.Array") -> bool:
    return "string" in str(values.type) and values.buffers()[-1] is not None


def _as_text(values: "pa.Array") -> "pa.Array":
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_timestamp(values.type):
        # One instant has one text, whatever unit and zone the file stores it in.
        plain = values.cast(pa.timestamp(values.type.unit)).cast(pa.string())
        return pc.replace_substring_regex(plain, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    if pa.types.is_dictionary(values.type) and pa.types.is_timestamp(values.type.value_type):
        return _as_text(values.cast(values.type.value_type))
    text = pc.utf8_trim_whitespace(values.cast(pa.string()))
    return pc.if_else(pc.equal(text, ""), None, text)


def _factorize(values: "pa.Array") -> tuple[Ints, "pa.Array"]:
    import pyarrow as pa

    encoded = values.dictionary_encode(null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        if not len(encoded):
            return np.empty(0, dtype=np.int32), pa.array([], values.type)
        # The chunks share one dictionary.
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
        return codes, encoded.chunks[-1].dictionary
    return encoded.indices.to_numpy(), encoded.dictionary
