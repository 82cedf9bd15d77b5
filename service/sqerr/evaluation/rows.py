"""A request's usable rows, and their summary."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from sqerr.evaluation.bands import Bin, SegmentColumn, segment_columns
from sqerr.evaluation.copies import RowCounts
from sqerr.evaluation.dependence.hash_sample import HashSample
from sqerr.evaluation.figures import CANDIDATE, Predictions
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.listed_rows import (
    ListedRow,
    most_regressed_first,
    regressed_positions,
    worst_first,
    worst_positions,
)
from sqerr.evaluation.requests import EvaluationData, RankingData
from sqerr.evaluation.sample import SIZE, Draw, Sample
from sqerr.evaluation.summary import Summary, check_segment_count
from sqerr.evaluation.tally import LabelledRows, Tally, tally
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.fingerprints import Fingerprint, Hashes, hash_rows
from sqerr.numerics.runs import Groups, take
from sqerr.schema.labels import Labels
from sqerr.schema.origins import Origin
from sqerr.schema.rows import usable_rows

START = Origin(source=None, row=0)
_FEW = 1000


class UsedRows:
    """`bins` are settled. A batch is one of several: it may be empty, and cannot see all ids."""

    def __init__(
        self, data: EvaluationData | RankingData, bins: Mapping[str, Bin] | None, *, is_batch: bool
    ) -> None:
        self.data = data
        self.bins = bins or {}
        self.is_batch = is_batch
        self.rows = rows = usable_rows(data, optional=["baseline"], allow_none=is_batch)
        self.predictions = Predictions(
            y_true=rows.of(data.y_true),
            models={name: rows.of(predicted) for name, predicted in data.predictions.items()},
            baseline=rows.of(data.baseline),
            weights=rows.of(data.sample_weight),
        )

    def summary(self, worst_rows: int = 0, origin: Origin = START) -> Summary:
        data = self.data
        predictions = self.predictions
        layout = Layout(
            models=tuple(predictions.models),
            has_baseline=data.baseline is not None,
            has_weights=data.sample_weight is not None,
            has_cluster=data.cluster is not None or self._clusters_are_ids,
            has_time=data.time is not None,
            has_row_id=data.row_id is not None,
            lags=data.lags,
            is_independent=data.independent,
        )
        if (paired := self._paired()) is None:
            scored = self._tally(predictions, self.rows.kept, layout)
            overlap = None
        else:
            alone = replace(predictions, baseline=None)
            scored = self._tally(alone, self.rows.kept, replace(layout, has_baseline=False))
            overlap = self._tally(predictions[paired], self.rows.in_input(paired), layout)
        worst, regressed = self._worst_and_regressed(worst_rows, origin)
        counts_rows = layout.is_undeclared and self._can_have_copies()
        return Summary(
            layout=layout,
            scored=scored,
            overlap=overlap,
            dropped=self.rows.dropped,
            unscored=self._unscored(),
            worst_limit=worst_rows,
            worst=worst,
            regressed=regressed,
            ids=None if self._clusters_are_ids else self._ids,
            row_counts=RowCounts.of(predictions) if counts_rows else None,
            clusters_are_ids=self._clusters_are_ids,
            names=dict(data.names or {}),
            bins={name: str(each) for name, each in self.bins.items() if each != "none"},
            sort_keys={name: c.order for name, c in self._columns.items() if c.order is not None},
            time_scale=data.time.scale if data.time is not None and self.rows.n else None,
        )

    def draw(self, origin: Origin = START) -> Draw:
        return Draw.of(self._drawable(), origin.row + self.rows.in_input(np.arange(self.rows.n)))

    def sample(self) -> Sample:
        """Of rows that merge with no others, so that a few need draw no lots."""
        if self.rows.n > SIZE:
            return self.draw().sample
        return self._drawable().chosen(np.arange(self.rows.n))

    def fingerprint(self) -> Fingerprint:
        """Stored summaries hold these, so what goes into one never changes."""
        data = self.data
        rows = self.predictions
        times = None if data.time is None else self.rows.of(data.time.values)
        columns: list[Floats | Hashes] = [c for c in (rows.weights, times) if c is not None]
        labelled = [self._columns[name].labels for name in sorted(self._columns)]
        labelled += [labels for labels in (data.cluster, data.row_id) if labels is not None]
        mixed = np.zeros(len(data.y_true), np.uint64)
        for labels in labelled:
            mixed *= np.uint64(31)
            mixed += self._id_hashes if labels is data.row_id else labels.hashes()
        if labelled:
            columns.append(self._used(mixed))
        hashes = hash_rows(columns, earlier=rows.hashes) if columns else rows.hashes
        found = Fingerprint.of(hashes, rows.y_true)
        return found._replace(is_telling=found.is_telling or data.row_id is not None)

    def _drawable(self) -> Sample:
        rows = self.predictions
        return Sample(rows.y_true, rows.models[CANDIDATE], rows.baseline, rows.weights)

    def _tally(self, predictions: Predictions, in_input: Ints | None, layout: Layout) -> Tally:
        data = self.data
        segments = {}
        for name, column in self._columns.items():
            segments[name] = column.labels.groups(in_input)
            check_segment_count(sum(len(groups.names) for groups in segments.values()))
        clusters = None
        if data.cluster is not None:
            clusters = data.cluster.groups(in_input)
        elif self._clusters_are_ids:
            clusters = self._groups_by_id(in_input)
        rows = slice(None) if in_input is None else in_input
        times = take(None if data.time is None else data.time.values, rows)
        labelled = LabelledRows(predictions, segments, clusters, times)
        return tally(labelled, layout, is_batch=self.is_batch)

    def _paired(self) -> Ints | None:
        """The used rows that the baseline predicted, or None if that is all of them."""
        if self.predictions.baseline is None or "/baseline" not in self.data.survey.gaps:
            return None
        is_gap = np.isnan(self.predictions.baseline)
        return np.flatnonzero(~is_gap) if is_gap.any() else None

    def _can_have_copies(self) -> bool:
        """A look at a few targets takes far less time than counting their rows."""
        target = self.predictions.y_true
        return self.is_batch or len(target) > _FEW or len(set(target.tolist())) < len(target)

    def _unscored(self) -> int:
        if not self.rows.dropped:
            return 0
        counts = ~np.isnan(self.data.y_true)
        if self.data.sample_weight is not None:
            counts &= self.data.sample_weight != 0
        return int(np.count_nonzero(counts)) - self.rows.n

    def _worst_and_regressed(
        self, count: int, origin: Origin
    ) -> tuple[list[ListedRow], list[ListedRow]]:
        if not count:
            return [], []
        worst = worst_positions(self.predictions, count).tolist()
        regressed = regressed_positions(self.predictions, count).tolist()
        positions = list({*worst, *regressed})
        listed = dict(
            zip(positions, self._listed(np.array(positions, np.intp), origin), strict=True)
        )
        return (
            worst_first([listed[at] for at in worst]),
            most_regressed_first([listed[at] for at in regressed]),
        )

    def _listed(self, positions: Ints, origin: Origin) -> list[ListedRow]:
        rows = self.rows.in_input(positions)
        count = len(rows)
        used = self.predictions
        ids = [None] * count if self.data.row_id is None else self.data.row_id.texts(rows)
        labels: list[dict[str, str | None]] = [{} for _ in range(count)]
        for name, column in self._columns.items():
            for own, text in zip(labels, column.labels.texts(rows), strict=True):
                own[name] = text
        y_true = used.y_true[positions].tolist()
        y_pred = used.models[CANDIDATE][positions].tolist()
        weights = [1.0] * count if used.weights is None else used.weights[positions].tolist()
        baseline = (
            [math.nan] * count if used.baseline is None else used.baseline[positions].tolist()
        )
        return [
            ListedRow(
                row=origin.row + row,
                row_id=ids[at],
                source=origin.source,
                y_true=y_true[at],
                y_pred=y_pred[at],
                weight=weights[at],
                baseline=None if math.isnan(baseline[at]) else baseline[at],
                segments=labels[at],
            )
            for at, row in enumerate(rows.tolist())
        ]

    def _used(self, hashes: Hashes) -> Hashes:
        return hashes if self.rows.kept is None else hashes[self.rows.kept]

    @cached_property
    def _columns(self) -> dict[str, SegmentColumn]:
        return segment_columns(self.data.segments, self.bins, self.data.cross)

    @cached_property
    def _id_hashes(self) -> Hashes:
        assert self.data.row_id is not None
        return self.data.row_id.hashes()

    @cached_property
    def _ids(self) -> HashSample | None:
        data = self.data
        if data.row_id is None or data.cluster is not None or data.independent:
            return None
        hashes = self._used(self._id_hashes)
        return HashSample.of(hashes[hashes != _blank_hash()])

    @property
    def _clusters_are_ids(self) -> bool:
        return not self.is_batch and self._ids is not None and self._ids.has_repeats

    def _groups_by_id(self, in_input: Ints | None) -> Groups:
        """A row without an id is a cluster by itself. These clusters never merge, so lack names."""
        hashes = self._id_hashes if in_input is None else self._id_hashes[in_input]
        own = np.arange(len(hashes), dtype=np.uint64)
        keys = np.where(hashes == _blank_hash(), own, hashes)
        distinct, codes = np.unique(keys, return_inverse=True)
        return Groups(codes, [None] * len(distinct))


@cache
def _blank_hash() -> np.uint64:
    return np.uint64(Labels.of([None], "").hashes()[0])
