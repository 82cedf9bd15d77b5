"""The columns that nobody named, which may show how rows depend on each other.

Unless the caller asks for them, they leave here only as bucket numbers. One that cannot be
read is passed over.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqerr.errors import LimitError, SqerrError
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import hash_rows
from sqerr.schema.buckets import BUCKETS, FEWEST_CLUSTERS, FEWEST_DATES, MOST_CHOSEN, bucket_of
from sqerr.schema.labels import Labels
from sqerr.schema.labels.chunks import factorize
from sqerr.schema.labels.spelling import match_starts
from sqerr.schema.requests import Request
from sqerr.schema.times import Times
from sqerr.tables.arrow_types import is_numeric, to_floats
from sqerr.tables.columns import Column, normalized
from sqerr.tables.places import shifted
from sqerr.tables.query import TableQuery
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.schemas import kind_of_texts
from sqerr.tables.table import Block, Table
from sqerr.tables.threads import map_in_order

_MOST_READ = 64
_MOST_LOOKED_AT = 256
_ROWS_LOOKED_AT = 10_000
_LONGEST_LABEL = 100  # longer ones are free text
_DATE_STEP = 2.0**32  # microseconds, or a little over an hour
_INDEX_STEP = 4
_LIKE_AN_ID = re.compile(r"(^|[\W_])(?i:id|key|code|no|nr|number)$|[a-z](Id|ID)$")
_BLANK = -(2**62)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class UnnamedColumns:
    """The first rows that are read choose the columns, for all tables and every later pass."""

    labels_field: str
    dates_field: str
    chosen: list[Column] | None = None  # as the request gets them

    @classmethod
    def of(cls, model: type[Request], query: TableQuery) -> "UnnamedColumns | None":
        """Return None unless the request takes buckets, and says nothing of dependence."""
        fields = [name for name, data in model.data_fields().items() if data.role == "bucket"]
        is_declared = query.options.get("independent")
        is_declared = is_declared or any(c.role in ("cluster", "bucket") for c in query.columns)
        return cls(fields[0], fields[1]) if fields and not is_declared else None

    def choose_among(
        self, files: Sequence[FileTable], query: TableQuery, select: Callable[[Table], Table]
    ) -> None:
        """Let a later file choose, where the first is a stub or is older than some column."""
        if self.chosen is not None or len(files) < 2:
            return
        query = query.for_a_preview()
        largest = max(files, key=lambda file: file.size)
        with suppress(SqerrError):  # reading it in its turn will say what is wrong
            fullest = max(
                (files[0], largest, files[-1]),
                key=lambda file: (len(file.schema(query).names), 4 * file.size > largest.size),
            )
            if fullest is not files[0]:
                next(self.blocks(select(fullest), query), None)

    def blocks(self, table: Table, query: TableQuery) -> Iterator[Block]:
        """Yield the table's blocks, with the chosen columns' buckets after the query's columns."""
        names = [column.name for column in self.chosen or ()]
        if self.chosen is None:
            names = _candidates(table, query)
        named = len(query.columns)
        for block, values in blocks_with(table, query, names):
            if self.chosen is None:
                self.chosen = self._choose(block, values, query)
                names[:] = [column.name for column in self.chosen]

            def bucketed(column: Column, rows: int = block.rows, values: Any = values) -> Any:
                is_ordered = column.field == self.dates_field
                return (_in_stretches if is_ordered else _in_buckets)(values.get(column.name), rows)

            buckets = map_in_order(bucketed, iter(self.chosen))
            yield block._replace(columns=[*block.columns[:named], *buckets])

    def _choose(self, block: Block, values: dict[str, Any], query: TableQuery) -> list[Column]:
        """The likeliest columns come first: dates, then labels that repeat, then the rest."""
        target = _target(block, query)
        ranked = []
        for name, column in values.items():
            with suppress(SqerrError, pa.ArrowException):
                if (found := _prospect(column[:_ROWS_LOOKED_AT], target)) is not None:
                    rank, is_ordered = found
                    field = self.dates_field if is_ordered else self.labels_field
                    ranked.append((rank, Column(field, name, True, True, "bucket")))
        return [column for _, column in sorted(ranked, key=lambda each: each[0])[:MOST_CHOSEN]]


def blocks_with(
    table: Table, query: TableQuery, names: list[str]
) -> Iterator[tuple[Block, dict[str, Any]]]:
    """Yield the table's blocks, each with those of the named further columns that can be read.

    Reading starts again without a column that fails, or that the caller takes out of `names`.
    """
    failed: set[str] = set()
    done = 0
    while True:
        read = [name for name in names if name not in failed]
        further = [
            Column(f"unnamed-{at}", name, is_label=True, is_spare=True)
            for at, name in enumerate(read)
        ]
        skip = done
        try:
            for block in table.blocks(query.asking_for([*query.columns, *further])):
                if not {*read} <= {*names}:
                    break
                if skip and block.rows <= skip:
                    skip -= block.rows
                    continue
                if skip:
                    rest = [column[skip:] for column in block.columns]
                    block, skip = Block(rest, shifted(block.locate, skip)), 0
                done += block.rows
                yield block, dict(zip(read, block.columns[len(query.columns) :], strict=True))
            else:
                return
        except SqerrError as error:
            field = error.errors[0].field
            if not read or any(column.field == field for column in query.columns):
                raise
            # Where all are over a limit, the likelier half may not be.
            suspects = read[len(read) // 2 :] if isinstance(error, LimitError) else read
            failed.update([column.name for column in further if column.field == field] or suspects)


def with_other_columns(query: TableQuery, table: Table, field: str) -> TableQuery:
    """Return the query with all the columns that are segments or have no role, as features."""
    schema = table.schema(query)
    models = getattr(getattr(table, "long_form", None), "labels", ())
    named = [each.name for each in query.columns if each.role != "segment"]
    others = [
        Column(field, name, is_label=True, is_named=True, role="slice")
        for name in _names_besides([*named, *query.keys, *models], schema.names)
        if schema.kind_of(name) != "other"
    ]
    options = {**query.options, field: {}, "explain": True}
    return replace(query, columns=[*query.columns, *others], options=options)


def _names_besides(taken: Iterable[str], names: Sequence[str]) -> list[str]:
    """A name that is empty, or that two columns have, cannot be asked for."""
    counts = Counter(map(normalized, names))
    unfit = {"", *map(normalized, taken), *(name for name in counts if counts[name] > 1)}
    return [name for name in names if normalized(name) not in unfit]


def _candidates(table: Table, query: TableQuery) -> list[str]:
    """Names such as patient_id come first, and floats last, as not all columns can be read."""
    used = [each.name for each in query.columns if each.role not in ("slice", "key")]
    found: dict[str, tuple[bool, bool]] = {}
    with suppress(SqerrError):  # reading will say what is wrong
        schema = table.schema(query)
        names = _names_besides(used, schema.names)
        for name in sorted(names, key=lambda each: not _LIKE_AN_ID.search(each))[:_MOST_LOOKED_AT]:
            with suppress(SqerrError):
                if (kind := schema.kind_of(name)) not in ("numbers", "other"):
                    found[name] = not _LIKE_AN_ID.search(name), kind == "floats"
    return sorted(found, key=found.__getitem__)[:_MOST_READ]


def _target(block: Block, query: TableQuery) -> Floats | None:
    for column, values in zip(query.columns, block.columns, strict=False):
        if column.role == "target" and block.rows:
            with suppress(SqerrError):
                return np.concatenate(to_floats(values[:_ROWS_LOOKED_AT], column))
    return None


def _prospect(values: Any, target: Floats | None) -> tuple[int, bool] | None:
    """A column's rank and whether it has an order, or None if its first rows rule it out."""
    numbers = _whole_numbers(values)
    if numbers is None and is_numeric(values.type) and not pa.types.is_integer(values.type):
        return None  # a measurement
    first = Labels.of(values, "")
    rows, distinct = len(first), first.distinct
    texts = first.names[:100].to_pylist()
    changes = np.count_nonzero(np.diff(first.codes))
    is_plainly_few = rows == _ROWS_LOOKED_AT and distinct < min(FEWEST_CLUSTERS / 2, changes / 2)
    if is_plainly_few or sum(len(text or "") for text in texts) > _LONGEST_LABEL * len(texts):
        return None
    if kind_of_texts(texts) == "dates" and np.count_nonzero(first.is_blank()) < rows / 10:
        with suppress(SqerrError):
            Times.of(first.distinct_values[1], "")
            # Many times that crowd into a few stretches can still be clusters.
            stretches = len(_in_stretches(values, rows).dictionary)
            return 0, distinct < FEWEST_CLUSTERS or stretches >= FEWEST_DATES
    if numbers is not None and distinct > 1:
        if target is not None and abs(_rank_correlation(numbers, target)) >= 0.9:
            return None  # it is the target over again, or a prediction of it
        # Shuffled rows that are numbered one by one may be a series.
        is_index = 0.9 * rows < distinct and np.ptp(numbers) < 2 * rows
        if is_index and rows >= FEWEST_CLUSTERS and (np.diff(numbers) < 0).any():
            return 2, True
    return (1 if FEWEST_CLUSTERS <= distinct < rows else 2), False


def _rank_correlation(first: Ints, second: Floats) -> float:
    ranks = np.array([np.unique(each, return_inverse=True)[1] for each in (first, second)], float)
    ranks -= ranks.mean(axis=1, keepdims=True)
    return float(ranks[0] @ ranks[1] / max(np.prod(np.linalg.norm(ranks, axis=1)), 1.0))


def _whole_numbers(column: Any) -> Ints | None:
    """The same from text as from integers, so that shards agree whatever their formats."""
    kind = getattr(column.type, "value_type", column.type)
    if pa.types.is_temporal(kind):
        return None
    try:
        if pa.types.is_floating(kind):  # pandas stores ids so if one is blank
            head = column[:20].cast(pa.float64()).to_numpy(False)
            if (head > np.floor(head)).any():
                return None
            column = pc.if_else(pc.is_nan(column), None, column)
        column[:20].cast(pa.int64())  # a failure on all the rows would take far longer
        return np.asarray(pc.fill_null(column.cast(pa.int64()), _BLANK).to_numpy(False))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def _in_buckets(column: Any, rows: int) -> Any:
    """Rows without a label are dealt out in turn, as they are not known to belong together."""
    keys: Ints = np.full(rows, _BLANK)
    with suppress(SqerrError, pa.ArrowException):
        if column is not None:
            keys = numbers if (numbers := _whole_numbers(column)) is not None else _keys(column)
    # Fibonacci hashing takes one product, and keeps ids that are in sequence apart.
    buckets = bucket_of(keys.view(np.uint64) * _GOLDEN)
    if len(blanks := np.flatnonzero(keys == _BLANK)):
        buckets[blanks] = bucket_of(hash_rows([blanks.astype(np.uint64)]))
    return pa.array(buckets)


def _keys(column: Any) -> Ints:
    """A number for each label, which is the same in a batch where all labels are numbers."""
    labels = Labels.of(column, "")
    keys = labels.name_hashes().view(np.int64)
    if (is_whole := match_starts(labels.names, r"^-?\d{1,18}$")).any():
        keys[is_whole] = labels.names.filter(is_whole).cast(pa.int64()).to_numpy()
    keys[labels.names.is_null().to_numpy(zero_copy_only=False)] = _BLANK
    return keys.take(labels.codes)


def _in_stretches(column: Any, rows: int) -> Any:
    """Each row gets the first step of its stretch, of which there are at most `BUCKETS`.

    Stretches widen with the span, so that scattered dates, such as birthdays, cannot be read back.
    """
    codes: Ints = np.zeros(rows, np.intp)
    steps = np.zeros(1)
    with suppress(SqerrError, pa.ArrowException):
        if column is not None and rows:
            times = Times.of(column, "")
            step = _INDEX_STEP if times.kind == "number" else _DATE_STEP
            codes, found = factorize(pa.array(np.floor(times.values / step)))
            steps = np.nan_to_num(found.to_numpy(), posinf=0, neginf=0)
    span = np.ptp(np.quantile(steps, [0.05, 0.95], method="nearest"))  # but for any 9999-12-31
    width = 1 << int(span // (2 * BUCKETS)).bit_length()
    while len(starts := np.unique(steps // width * width)) > BUCKETS:
        width *= 2
    numbers = (starts.searchsorted(steps, side="right") - 1).astype(np.int16)
    return pa.DictionaryArray.from_arrays(numbers.take(codes), starts.astype(np.int64))
