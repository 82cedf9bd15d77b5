"""A column of labels. It stays in Arrow's memory, and becomes text only where it is shown."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sqerr.errors import problem
from sqerr.numerics.arrays import Bools, Ints, blocks
from sqerr.numerics.fingerprints import Hashes
from sqerr.numerics.runs import Groups
from sqerr.schema.labels.items import INEXACT
from sqerr.schema.limits import MAX_DISTINCT_BYTES, MAX_LABEL_BYTES, check_limit

if TYPE_CHECKING:
    import pyarrow as pa


_SHORTER = "Use shorter labels, or fewer."


class Labels:
    """`column` holds the values as they came. Every text that it gives is canonical."""

    are_unique = False  # known not to repeat in any batch, as a join can know of its key

    def __init__(self, column: "pa.ChunkedArray", inexact_row: int | None = None) -> None:
        self.column = column
        self._inexact_row = inexact_row

    @classmethod
    def of(cls, value: Any, pointer: str) -> "Labels":
        """Return any array-like as labels."""
        from sqerr.schema.labels.arrays import convert

        return value if isinstance(value, Labels) else cls(*convert(value, pointer))

    @classmethod
    def concatenate(cls, pieces: Sequence[Any], pointer: str) -> "Labels":
        """Join the pieces of several batches or files, whose types may differ."""
        from sqerr.schema.labels.chunks import Converted, concatenate, in_runs

        parts = [cls.of(piece, pointer) for piece in in_runs(pieces)]
        return cls(*concatenate([Converted(part.column, part._inexact_row) for part in parts]))

    def refuse_fractions(self, pointer: str) -> None:
        """Refuse floats that cannot be ids. Segments may hold them, as they go into bands."""
        if self._inexact_row is not None:
            raise problem("invalid-value", INEXACT, f"{pointer}/{self._inexact_row}")

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, rows: slice) -> "Labels":
        return Labels(self.column[rows])

    def texts(self, rows: Ints) -> list[str | None]:
        """Return the texts of a few rows."""
        import pyarrow as pa

        from sqerr.schema.labels.spelling import canonical

        if not len(rows):
            return []
        # `take` would first copy all the chunks into one.
        values = [self.column[row] for row in rows.tolist()]
        if pa.types.is_dictionary(self.column.type):
            return canonical_labels([value.as_py() for value in values])
        return list(canonical(pa.array(values, self.column.type)).to_pylist())

    def all_texts(self) -> list[str | None]:
        """Return the text of every row, or None for a blank."""
        return list(self.canonical().to_pylist())

    def canonical(self) -> "pa.ChunkedArray":
        """Return the text of every row in Arrow, with null for a blank."""
        import pyarrow as pa

        from sqerr.schema.labels.spelling import canonical

        if self._is_factorized:
            texts = [self.names.take(self.codes[rows]) for rows in blocks(len(self))]
        else:
            chunks = self.column.chunks
            texts = [canonical(chunk[rows]) for chunk in chunks for rows in blocks(len(chunk))]
        return pa.chunked_array(texts, pa.string())

    def hashes(self) -> Hashes:
        """Return a hash of each row's text, which is the same in every process and release."""
        from sqerr.schema.labels.spelling import hash_texts, hashed_text

        chunks = [self.distinct_values[1]] if self._is_factorized else self.column.chunks
        pieces = (chunk[rows] for chunk in chunks for rows in blocks(len(chunk), 8192))
        parts = [hash_texts(hashed_text(piece)) for piece in pieces]
        hashes = np.concatenate([np.empty(0, np.uint64), *parts])
        return hashes[self.distinct_values[0]] if self._is_factorized else hashes

    def name_hashes(self) -> Hashes:
        """Return a hash of each of `names`, which is the same in every process and release."""
        from sqerr.schema.labels.spelling import hash_texts

        parts = [hash_texts(self.names[rows]) for rows in blocks(self.distinct, 8192)]
        return np.concatenate([np.empty(0, np.uint64), *parts])

    def to_list(self) -> list[Any]:
        """Return values for JSON, from which the same labels, bands and periods follow."""
        import pyarrow as pa

        from sqerr.schema.labels.spelling import as_written

        if self.column.type == pa.float64() and not np.isinf(self.column.to_numpy()).any():
            return list(self.column.to_pylist())
        return [text for chunk in self.column.chunks for text in as_written(chunk).to_pylist()]

    @property
    def codes(self) -> Ints:
        """Return each row's number in `names`."""
        return self._factors[0]

    @property
    def names(self) -> "pa.Array":
        """Return the distinct texts, in order of first appearance."""
        return self._factors[1]

    @property
    def distinct(self) -> int:
        """Return the number of distinct labels."""
        return len(self.names)

    def is_blank(self) -> Bools:
        """Return which rows have no label."""
        blank: Bools = self.names.is_null().to_numpy(zero_copy_only=False)[self.codes]
        return blank

    def groups(self, rows: Ints | None) -> Groups:
        """Return the groups among `rows`, or among all rows, in order of first appearance."""
        codes, names = self.among(rows)
        return Groups(codes, names.to_pylist())

    def among(self, rows: Ints | None) -> tuple[Ints, "pa.Array"]:
        """Return the `codes` and `names` that these rows, or all rows, would have alone."""
        import pyarrow as pa

        from sqerr.schema.labels.chunks import factorize

        if rows is None:
            return self._factors
        codes, present = factorize(pa.array(self.codes[rows]))
        return codes, self.names.take(present) if len(rows) else self.names[:0]

    def check_service_limits(self, pointer: str, *, is_grouping: bool) -> None:
        """Refuse long labels, whose text is copied as it is tidied and into each answer."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from sqerr.schema.labels.chunks import identity

        # Dictionaries that several chunks share appear once.
        pieces = [getattr(chunk, "dictionary", chunk) for chunk in self.column.chunks]
        texts = {identity(piece): piece for piece in pieces if piece.type == pa.string()}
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

    @property
    def _is_factorized(self) -> bool:
        """Whether the distinct labels are at hand, so that work on each row can be spared."""
        return "_factors" in vars(self) or hasattr(self.column.type, "index_type")

    @cached_property
    def distinct_values(self) -> tuple[Ints, "pa.Array"]:
        """Return each row's code, and the distinct values as they came."""
        from sqerr.schema.labels.chunks import factorize

        return factorize(self.column)

    @cached_property
    def _factors(self) -> tuple[Ints, "pa.Array"]:
        import pyarrow as pa

        from sqerr.schema.labels.chunks import factorize
        from sqerr.schema.labels.spelling import canonical

        codes, values = self.distinct_values
        texts = canonical(values)
        is_categorical = pa.types.is_dictionary(self.column.type)  # its values can repeat
        if pa.types.is_integer(values.type) or (texts.equals(values) and not is_categorical):
            return codes, texts
        renumbered, names = factorize(texts)
        return (codes if len(names) == len(values) else renumbered[codes]), names


def canonical_labels(texts: Sequence[str | None]) -> list[str | None]:
    """Return each text in its one spelling. Two that differed may now be equal."""
    return Labels.of(list(texts), "").all_texts()
