"""A request's usable rows, with all that is known of each. Accumulators read them from here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqerr.evaluation.grid import EXACT, TimeGrid, at_most, finest_level, starts_at
from sqerr.evaluation.layout import FIELDS, HORIZON, Layout
from sqerr.evaluation.losses import Losses
from sqerr.evaluation.outputs import by_cell
from sqerr.evaluation.requests import (
    OF_THE_BASELINE,
    STATED,
    EvaluationData,
    RankingData,
    check_segment_count,
)
from sqerr.evaluation.segmenting.bands import Bin, SegmentColumn, segment_columns
from sqerr.evaluation.segmenting.columns import in_order_of_number
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.runs import Groups, distinct
from sqerr.schema.buckets import BUCKETS, bucket_numbers, bucket_of
from sqerr.schema.labels import Labels
from sqerr.schema.origins import Start
from sqerr.schema.rows import usable_rows

START = Start(source=None, row=0)

GroupingKind = Literal[
    "cluster", "time", "row_id", "labels", "dates", "position", "period", "copies", "targets"
]


class Grouping(NamedTuple):
    """A way in which rows may depend on each other. `labels` and `dates` are named columns."""

    kind: GroupingKind
    name: str = ""

    @property
    def is_serial(self) -> bool:
        """Return whether its groups have an order, in which neighbours may be alike."""
        return self.kind in ("time", "dates", "position")


class Placement(NamedTuple):
    """Where each row lies in a grouping: its code is its number in `places`, which rise."""

    codes: Ints
    places: Floats
    level: int = EXACT  # of the grid whose bins they start


@dataclass(frozen=True)
class Rows:
    """The rows that count. A batch is one of several: it may be empty, and cannot see all ids."""

    data: EvaluationData | RankingData
    layout: Layout
    kept: Ints | None  # the rows' numbers in the request, or None where that is all of them
    dropped: int
    columns: Mapping[str, SegmentColumn]  # the segment columns, for every row of the request
    is_batch: bool
    outputs: int = 1  # with several, `data` has a row for each cell of the caller's request
    origin: Start = START
    worst_limit: int = 0
    is_shard: bool = False  # its summary will be stored, so it needs a fingerprint
    is_overlap: bool = False  # these are just the rows that the baseline predicted

    @classmethod
    def of(
        cls, data: EvaluationData | RankingData, bins: Mapping[str, Bin] | None, *, is_batch: bool
    ) -> "Rows":
        """Return the request's usable rows. `bins` are settled: they hold no count of bands."""
        outputs = 1
        if isinstance(data, EvaluationData) and data.outputs > 1:
            outputs, data = data.outputs, by_cell(data, bins, is_batch=is_batch)
        usable = usable_rows(data, optional=OF_THE_BASELINE, allow_none=is_batch)
        data.check_domain(usable.kept)
        layout = Layout(
            models=tuple(data.predictions),
            fields=frozenset(name for name in FIELDS if getattr(data, name, None) is not None),
            lags=data.lags,
            is_independent=data.independent,
            bins={name: str(each) for name, each in (bins or {}).items() if each != "none"},
            transform=data.transform,
            season=data.season,
            has_outputs=outputs > 1,
            loss=data.tested_loss,
            level=data.stated_level if isinstance(data, EvaluationData) else None,
        )
        columns = segment_columns(data.segments, bins, data.cross)
        if data.origin is not None and HORIZON in columns and columns[HORIZON].order is None:
            columns[HORIZON] = in_order_of_number(columns[HORIZON].labels)
        return cls(data, layout, usable.kept, usable.dropped, columns, is_batch, outputs)

    def __len__(self) -> int:
        return len(self.data.y_true if self.kept is None else self.kept)

    @cached_property
    def losses(self) -> Losses:
        """Return the targets and predictions. Where rows are left out, they are copies."""
        data, kept = self.data, slice(None) if self.kept is None else self.kept
        stated = {name: own for name in STATED if (own := getattr(data, name, None)) is not None}
        all_rows = Losses(
            data.y_true,
            data.predictions,
            self._baseline,
            data.sample_weight,
            data.scale,
            data.transform,
            self.layout.loss,
            stated,
            self.layout.level,
        )
        return all_rows[kept]

    @cached_property
    def _baseline(self) -> Floats | None:
        baseline, is_gap = self.data.baseline, self.data.survey.gaps.get("/baseline_sigma")
        return baseline if is_gap is None else np.where(is_gap.ravel(), np.nan, baseline)  # type: ignore[arg-type]

    def in_request(self, positions: Ints) -> Ints:
        """Return the request's numbers of these usable rows."""
        return positions if self.kept is None else self.kept[positions]

    def only_kept(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return those of a request's values that belong to these rows."""
        return values if self.kept is None else values[self.kept]

    def overlap(self) -> "Rows | None":
        """Return the rows that the baseline predicted, or None if that is all of them."""
        baseline, gaps = self._baseline, self.data.survey.gaps
        if baseline is None or not any(f"/{name}" in gaps for name in OF_THE_BASELINE):
            return None
        paired = np.flatnonzero(self.only_kept(~np.isnan(baseline)))
        if len(paired) == len(self):
            return None
        kept = self.in_request(paired)
        return replace(self, kept=kept, worst_limit=0, is_shard=False, is_overlap=True)

    @property
    def table_rows(self) -> int:
        """Return how many of the caller's rows these are. With several outputs, those are fewer."""
        if self.kept is None or self.outputs == 1:
            return len(self) // self.outputs
        return len(distinct(self.kept // self.outputs))

    @property
    def unscored(self) -> int:
        """Return how many of the dropped rows had a target."""
        if not self.dropped:
            return 0
        counts = ~np.isnan(self.data.y_true)
        if self.data.sample_weight is not None:
            counts &= self.data.sample_weight != 0
        return int(np.count_nonzero(counts)) - len(self)

    @cached_property
    def segments(self) -> dict[str, Groups]:
        """Return the rows' groups in each segment column."""
        segments = {}
        for name, column in self.columns.items():
            segments[name] = column.labels.groups(self.kept)
            check_segment_count(sum(len(groups.names) for groups in segments.values()))
        return segments

    @cached_property
    def clusters(self) -> Placement | None:
        """Return the declared clusters, each at the hash of its label."""
        labels = self.data.cluster
        return None if labels is None else places_of(labels, self.only_kept(labels.codes))

    @cached_property
    def time_grid(self) -> TimeGrid | None:
        """Return the bins that the rows' times fall into."""
        time = self.data.time
        return None if time is None else TimeGrid.of(self.only_kept(time.values))

    @cached_property
    def id_hashes(self) -> Hashes:
        """Return the hash of each row's id. Without ids, the cells of one row share a hash."""
        if self.data.row_id is None:
            # The targets keep the rows of batches and shards apart, which all count from 0.
            totals = np.nansum(self.data.y_true.reshape(-1, self.outputs), axis=1)
            hashes = hash_rows([np.arange(len(totals), dtype=np.float64), totals])
            return self.only_kept(hashes.repeat(self.outputs))
        return self.only_kept(self.data.row_id.hashes())

    @cached_property
    def context(self) -> list[Floats | Hashes]:
        """Return all that tells rows apart but targets and predictions.

        Summaries store hashes of it, so it never changes.
        """
        data = self.data
        times = None if data.time is None else self.only_kept(data.time.values)
        columns: list[Floats | Hashes] = [c for c in (self.losses.weights, times) if c is not None]
        labelled = [self.columns[name].labels for name in sorted(self.columns)]
        labelled += [labels for labels in (data.cluster, data.row_id) if labels is not None]
        mixed = np.zeros(len(self), np.uint64)
        for labels in labelled:
            mixed *= np.uint64(31)
            mixed += self.id_hashes if labels is data.row_id else self.only_kept(labels.hashes())
        return [*columns, mixed] if labelled else columns

    @cached_property
    def given_ids(self) -> Hashes | None:
        """Return the hashes of the ids that are not blank, if equal ids would form clusters."""
        has_ids = self.data.row_id is not None or (self.outputs > 1 and not self.layout.has_time)
        if not has_ids or self.layout.has_cluster or self.layout.is_independent:
            return None
        ids = self.data.row_id
        if ids is not None and ids.are_unique and self.outputs == 1 and not self.is_shard:
            return None
        return self.id_hashes.compress(self.id_hashes != _blank_hash())

    @cached_property
    def groupings(self) -> dict[Grouping, Placement]:
        """Return the columns by which rows may depend on each other, though none was declared."""
        found = {}
        if (ids := self.given_ids) is not None and (self.is_batch or len(distinct(ids)) < len(ids)):
            found[Grouping("row_id")] = self._by_id()
        if not self.layout.is_screened:
            return found
        for name, labels in (self.data.segments or {}).items():
            # Bands are features of the rows. Periods and labels may be the units they came in.
            if not self.layout.bins.get(name, "").startswith("["):
                labels = self.columns[name].labels
                buckets = bucket_of(labels.name_hashes()).take(self.only_kept(labels.codes))
                found[Grouping("labels", name)] = _in_buckets(buckets)
        for grouping, placed in placements_of(self.data).items():
            if self.layout.is_undeclared or not grouping.is_serial:
                found[grouping] = placed._replace(codes=self.only_kept(placed.codes))
        return found

    def _by_id(self) -> Placement:
        """Group the rows by id. One without an id is alone, and a batch hashes ids into buckets."""
        hashes = self.id_hashes
        hashes = np.where(hashes == _blank_hash(), self.losses.hashes, hashes)
        if self.is_batch:
            return _in_buckets(bucket_of(hashes))
        ids, codes = np.unique(hashes, return_inverse=True)
        return Placement(codes, np.arange(len(ids), dtype=np.float64))


def placements_of(data: EvaluationData | RankingData) -> dict[Grouping, Placement]:
    """Return where all of a request's rows lie in each column that nobody named."""
    found = {}
    for name, labels in (data.buckets or {}).items():
        numbers = bucket_numbers(labels).astype(np.uint8, copy=False)
        found[Grouping("labels", name)] = _in_buckets(numbers)
    for name, labels in (data.date_buckets or {}).items():
        found[Grouping("dates", name)] = _on_a_grid(bucket_numbers(labels).astype(np.float64))
    return found


def _on_a_grid(steps: Floats) -> Placement:
    """A sample shows how coarse the grid is at least, which leaves few distinct steps to find."""
    import pyarrow as pa

    level = finest_level(np.sort(steps[:: 1 + len(steps) // 4096]), EXACT, at_most(BUCKETS))
    encoded = pa.array(starts_at(level, steps)).dictionary_encode()
    steps = encoded.dictionary.to_numpy()
    level = finest_level(np.sort(steps), level, at_most(BUCKETS))
    starts, ranks = np.unique(starts_at(level, steps), return_inverse=True)
    return Placement(ranks.astype(np.uint8).take(encoded.indices.to_numpy()), starts, level)


def places_of(labels: Labels, codes: Ints) -> Placement:
    """Return the places of labels, which are the same in every batch: their hashes."""
    hashes = labels.name_hashes() >> np.uint64(11)  # JSON's numbers hold 53 bits
    places, numbers = np.unique(hashes.astype(np.float64), return_inverse=True)
    return Placement(numbers[codes], places)


def _in_buckets(numbers: Ints) -> Placement:
    return Placement(numbers, np.arange(BUCKETS, dtype=np.float64))


@cache
def _blank_hash() -> np.uint64:
    return np.uint64(Labels.of([None], "").hashes()[0])
