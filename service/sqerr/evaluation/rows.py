"""A request's rows, as the core takes them."""

from dataclasses import replace

import numpy as np

from sqerr.evaluation.requests import EvaluationData, check_segment_count
from sqerr.evaluation.summary import (
    Fields,
    Predictions,
    Summary,
    WorstRow,
    summarize,
    worst_positions,
)
from sqerr.schema.rows import usable_rows


class UsedRows:
    def __init__(self, data: EvaluationData, *, allow_none: bool = False) -> None:
        self.data = data
        self.rows = rows = usable_rows(data, allow_none=allow_none)
        self.predictions = Predictions(
            rows.of(data.y_true),
            rows.of(data.y_pred),
            rows.of(data.baseline),
            rows.of(data.sample_weight),
        )

    def summary(self, worst_rows: int, source: str | None = None) -> Summary:
        data, kept = self.data, self.rows.kept
        fields = Fields(*(getattr(data, name) is not None for name in Fields._fields))
        segments = {}
        for name, labels in (data.segments or {}).items():
            segments[name] = labels.groups(kept)
            check_segment_count(sum(len(groups.names) for groups in segments.values()))
        cluster = None if data.cluster is None else data.cluster.groups(kept)
        return replace(
            summarize(self.predictions, fields, segments, cluster),
            worst=self._worst(worst_rows, source),
            worst_limit=worst_rows,
            dropped=self.rows.dropped,
            unpredicted=self._unpredicted() if self.rows.dropped else 0,
        )

    def _unpredicted(self) -> int:
        lacking, weights = np.isnan(self.data.y_pred), self.data.sample_weight
        return int(np.count_nonzero(lacking if weights is None else lacking & (weights != 0)))

    def _worst(self, count: int, source: str | None) -> list[WorstRow]:
        at = worst_positions(self.predictions, count)
        rows, chosen = self.rows.in_input(at), self.predictions[at]
        ids = [None] * len(at) if self.data.row_id is None else self.data.row_id.texts(rows)
        weights = np.ones(len(at)) if chosen.weights is None else chosen.weights
        values = np.column_stack([chosen.y_true, chosen.y_pred, weights]).tolist()
        found = zip(rows.tolist(), ids, values, strict=True)
        return sorted((WorstRow(row, id_, source, *v) for row, id_, v in found), key=WorstRow.rank)
