"""Refuse files whose rows would count twice.

The wanted columns are fingerprinted as they are read. Only files that agree in those are read
again, to see whether another column tells them apart.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from sqerr.errors import Fault, InvalidInputError, SqerrError, problems
from sqerr.numerics.checkpoints import checkpoint
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.schema.labels import MISSING_WORDS, Labels
from sqerr.tables.arrow_types import as_numpy
from sqerr.tables.columns import Column, normalized
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Table

_NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
_NOTATIONS = (_NUMBER, r"\pL", "/", ",", r"^\d{4}-", "")  # a value has the first that it matches
# One column's hashes, summed for each notation that its values have.
_Digests = dict[str, int]
FilePrint = tuple[str | None, Fingerprint]  # a file's name, and the fingerprint of a batch of it


def refuse_copies(found: Sequence[FilePrint], files: Sequence[Table], query: TableQuery) -> None:
    """Refuse a file that repeats one other, or all others, as a whole beside its parts does."""
    by_name: dict[str | None, Fingerprint] = {}
    for name, part in found:
        by_name[name] = by_name[name].plus(part) if name in by_name else part
    prints = [(file, own) for file in files if (own := by_name.get(file.name)) and own.rows]
    alike: dict[Fingerprint, list[Table]] = {}
    for file, own in prints:
        if own.is_telling:
            alike.setdefault(own, []).append(file)
    for own, group in alike.items():
        if len(group) > 1 and (pair := _twins([[file] for file in group], query)):
            first, second = (group[at].name for at in pair)
            raise _repeated(second, own.rows, f"{first}", "Leave one of them out.")
    if len(prints) < 3:
        return
    everything = reduce(Fingerprint.plus, (own for _, own in prints))
    for own, (whole, *_) in alike.items():
        parts = (
            [file for file, _ in prints if file is not whole] if own.plus(own) == everything else []
        )
        if parts and _twins([[whole], parts], query):
            raise _repeated(whole.name, own.rows, "the other files together", "Leave it out.")


def _twins(sides: list[list[Table]], query: TableQuery) -> tuple[int, int] | None:
    """Return the positions of the first two sides that no other column of theirs tells apart."""
    shared: set[str] = set.intersection(
        *({*map(normalized, file.schema(query).names)} for side in sides for file in side)
    )
    names = sorted(shared - {normalized(column.name) for column in query.columns})
    digests = [_digests(side, names, query) for side in sides]
    # A copy in another format may write a column in another way, as 1/2/2026 for 2026-01-02.
    comparable = [
        at
        for at, first in enumerate(digests[0])
        if all(own[at].keys() == first.keys() for own in digests)
    ]
    first_with: dict[object, int] = {}
    for side, own in enumerate(digests):
        key = tuple(frozenset(own[at].items()) for at in comparable)
        if (earlier := first_with.setdefault(key, side)) != side:
            return earlier, side
    return None


def _digests(files: list[Table], names: list[str], query: TableQuery) -> list[_Digests]:
    """Return the digests of these columns. One that holds no labels, such as lists, has none."""
    if not names:
        return []
    others = [Column("other", name, is_label=True, is_named=True) for name in names]
    wider = query.asking_for([*query.columns, *others])
    found: list[_Digests] = [{} for _ in names]
    try:
        for block in (each for file in files for each in file.blocks(wider)):
            for digests, values in zip(found, block.columns[-len(names) :], strict=True):
                checkpoint()
                for notation, digest in _digests_of(Labels.of(values, "")):
                    digests[notation] = (digests.get(notation, 0) + digest) % 2**64
    except InvalidInputError:
        if len(names) == 1:
            return [{}]
        halves = names[: len(names) // 2], names[len(names) // 2 :]
        return [digests for half in halves for digests in _digests(files, half, query)]
    return found


def _digests_of(labels: Labels) -> Iterator[tuple[str, int]]:
    """Yield each notation that the labels have, and the sum of their hashes."""
    from sqerr.schema.labels.instants import matches

    texts = labels.names.fill_null("")
    counts = np.bincount(labels.codes, minlength=len(texts)).astype(np.uint64)
    is_left = ~matches(texts, f"^({'|'.join(MISSING_WORDS)}|)$")
    for notation in _NOTATIONS:
        if (is_written_so := is_left & matches(texts, notation)).any():
            own = texts.filter(is_written_so)
            if notation == _NUMBER:  # formats keep unlike numbers of decimals
                hashes = hash_rows([as_numpy(own.cast(pa.float64())).clip(-1e300, 1e300).round(2)])
            else:
                hashes = Labels.of(own, "").hashes()
            yield notation, int(hashes @ counts[is_written_so])
            is_left &= ~is_written_so


def _repeated(name: str | None, rows: int, others: str, cure: str) -> SqerrError:
    detail = f"it holds the same {rows:,} rows as {others}, which would count twice. {cure}"
    return problems("repeated-rows", [Fault("", detail, source=name)])
