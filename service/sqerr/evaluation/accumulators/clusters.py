"""What is kept of the clusters that were declared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.cells import Cells, CellsRecord
from sqerr.evaluation.accumulators.records import Entries, Json, check_labels
from sqerr.numerics.fingerprints import hash_rows

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class ClusterSums(Accumulator):
    """The sums of each group in each cluster. A cluster's place is the hash of its label."""

    key = "by_cluster"
    record_type = CellsRecord

    cells: Cells

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        clusters = grouped.rows.clusters
        return cls(Cells.at_places(grouped, *clusters[:2])) if clusters and grouped.tested else None

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        return cls(Cells.merge([part.cells for part in parts], regroupings))

    def to_record(self) -> Json:
        return self.cells.to_record()

    @classmethod
    def from_record(cls, record: CellsRecord, reading: Reading) -> Self:
        return cls(Cells.from_record(record, reading))


class ClusterLabelsRecord(TypedDict):
    """The labels are in order of first appearance."""

    labels: Entries[str | None]


@dataclass(frozen=True)
class ClusterLabels(Accumulator):
    """The clusters' labels, so that an answer can point out those that differ only in spelling."""

    key = "clusters"
    record_type = ClusterLabelsRecord

    labels: "pa.Array"  # as Python's strings, millions would take five times the memory

    @classmethod
    def of(cls, labels: Sequence[str | None]) -> Self:
        """Return the accumulator of stored labels."""
        import pyarrow as pa

        return cls(pa.array(labels, pa.string()))

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        labels = rows.data.cluster
        if labels is None or not grouped.is_whole or rows.is_overlap:
            return None
        return cls(labels.among(rows.kept)[1])

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        import pyarrow as pa

        return cls(pa.chunked_array([part.labels for part in parts], pa.string()).unique())

    def to_record(self) -> Json:
        return {"labels": self.labels.to_pylist()}

    @classmethod
    def from_record(cls, record: ClusterLabelsRecord, reading: Reading) -> Self:
        check_labels(record["labels"], f"{reading.pointer}/labels")
        return cls.of(record["labels"])


class WindowSums(ClusterSums):
    """The sums in each window: the forecasts that were made for one cluster at one origin."""

    key = "by_window"

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if rows.data.origin is None or not grouped.is_whole or rows.is_overlap:
            return None
        clusters = [rows.clusters.places[rows.clusters.codes]] if rows.clusters else []
        hashes = hash_rows([rows.only_kept(rows.data.origin.values), *clusters]) >> np.uint64(11)
        places, codes = np.unique(hashes.astype(np.float64), return_inverse=True)
        return cls(Cells.at_places(grouped, codes, places))
