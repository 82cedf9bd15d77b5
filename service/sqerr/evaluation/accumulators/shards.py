"""Fingerprints of the requests and files that a summary came from, to refuse one twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import Annotated, NamedTuple, NotRequired, Self

from pydantic import Field
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import Count, Entries, Json
from sqerr.numerics.fingerprints import Fingerprint, hash_rows

Digest = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]


class ObservationsRecord(TypedDict):
    """The digest is that of the rows without their predictions."""

    digest: Digest
    is_telling: bool


class ShardRecord(TypedDict):
    """The digest is that of the rows, in any order."""

    name: str | None
    digest: Digest
    rows: Count
    is_telling: bool
    observations: NotRequired[ObservationsRecord]


class ShardsRecord(TypedDict):
    """The shards are in the order of their rows."""

    shards: Entries[ShardRecord]


class Shard(NamedTuple):
    """The rows of one request or one file."""

    name: str | None
    fingerprint: Fingerprint
    observations: Fingerprint | None = None  # of the same rows without their predictions

    def plus(self, other: "Shard") -> "Shard":
        """Return the shard of the rows of both. It has a name only if both have that name."""
        mine, theirs = self.observations, other.observations
        return Shard(
            name=self.name if self.name == other.name else None,
            fingerprint=self.fingerprint.plus(other.fingerprint),
            observations=mine.plus(theirs) if mine and theirs else None,
        )


@dataclass(frozen=True)
class Shards(Accumulator):
    """The shards of a summary that will be stored."""

    key = "shards"
    record_type = ShardsRecord

    shards: list[Shard]

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not (rows.is_shard and grouped.is_whole):
            return None
        name = rows.origin.source or (rows.data.names or {}).get("data")
        target = rows.losses.y_true
        context = rows.context
        everything = Fingerprint.of(hash_rows(context, earlier=rows.losses.hashes), target)
        if rows.data.row_id is not None:
            everything = everything._replace(is_telling=True)
        observations = Fingerprint.of(hash_rows([target, *context]), target)
        if (target == target[0]).all():  # as on two days on which nothing sold
            observations = observations._replace(is_telling=False)
        return cls([Shard(name, everything, observations)])

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        return cls([shard for part in parts for shard in part.shards])

    def by_file(self) -> "Shards":
        """Return the shards with the batches of each file as one."""
        files = groupby(self.shards, lambda shard: shard.name)
        return Shards([reduce(Shard.plus, batches) for _, batches in files])

    def to_record(self) -> Json:
        return {"shards": [_to_record(shard) for shard in self.shards]}

    @classmethod
    def from_record(cls, record: ShardsRecord, reading: Reading) -> Self:
        return cls([_from_record(shard) for shard in record["shards"]])


def _to_record(shard: Shard) -> Json:
    digest, rows, is_telling = shard.fingerprint
    record: Json = {"name": shard.name, "digest": f"{digest:016x}", "rows": rows}
    if seen := shard.observations:
        record["observations"] = {"digest": f"{seen.digest:016x}", "is_telling": seen.is_telling}
    return record | {"is_telling": is_telling}


def _from_record(record: ShardRecord) -> Shard:
    def fingerprint(stored: ShardRecord | ObservationsRecord) -> Fingerprint:
        return Fingerprint(int(stored["digest"], 16), record["rows"], stored["is_telling"])

    seen = record.get("observations")
    return Shard(record["name"], fingerprint(record), fingerprint(seen) if seen else None)
