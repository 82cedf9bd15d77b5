"""Rows to a summary, and summaries to one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sqerr.core.arrays import Floats, Ints, blocks
from sqerr.core.moments import Moments, accumulate, concatenate, pool
from sqerr.core.runs import Groups, Runs, distinct, grouped_blocks, take

Figures = dict[str, Moments]
Labels = list[str | None]


class Fields(NamedTuple):
    """Which of the optional data fields the rows had."""

    baseline: bool
    sample_weight: bool
    cluster: bool
    row_id: bool

    def orders(self, level: str) -> dict[str, int]:
        """The figures kept for the `whole`, a `segment` or a `cluster`, and their highest moment.

        A name ending in _w2 or _w3 has the weights squared or cubed. Standard errors and skewness
        need those, unless they come from clusters.
        """
        compared = ["difference"] if self.baseline else []
        if level == "cluster":
            return dict.fromkeys(["squared", *compared], 1)
        is_whole = level == "whole"
        orders = {"target": 2, "error": 2, "absolute": 1} if is_whole else {"error": 1}
        orders |= {"squared": 1} | ({"baseline": 1, "difference": 1} if compared else {})
        highest = 3 if is_whole else 2
        for name in [] if self.cluster else ["squared"] * is_whole + compared:
            if self.sample_weight:
                orders |= {f"{name}_w{power}": power for power in range(2, highest + 1)}
            else:
                orders[name] = highest
        return orders


@dataclass(frozen=True)
class Predictions:
    y_true: Floats
    y_pred: Floats
    baseline: Floats | None
    weights: Floats | None

    def __getitem__(self, rows: Ints | slice) -> "Predictions":
        rest = take(self.baseline, rows), take(self.weights, rows)
        return Predictions(self.y_true[rows], self.y_pred[rows], *rest)

    @cached_property
    def error(self) -> Floats:
        return self.y_true - self.y_pred

    def values(self, name: str) -> Floats:
        """Each row's part in the figure of this name."""
        if name == "target":
            return self.y_true
        if name == "absolute":
            return np.abs(self.error)
        if name == "squared":
            return np.square(self.error)
        assert self.baseline is not None
        values = self.y_true - self.baseline
        if name == "baseline":
            return np.square(values, out=values)
        # e² − b² as (e + b)(e − b), which does not cancel when the models are close.
        values += self.error
        values *= self.baseline - self.y_pred
        return values

    def figures(
        self, orders: dict[str, int], pieces: Iterable[tuple[Ints | slice, Runs, Ints]]
    ) -> tuple[Figures, Ints]:
        """The figures of each group, and the groups' keys, from blocks of rows in runs."""
        parts, keys = [], []
        for rows, runs, own in list(pieces) or [(slice(0), Runs.whole(0), np.arange(0))]:
            block = self[rows]
            parts.append({name: block._moments(name, orders[name], runs) for name in orders})
            keys.append(own)
        if len(parts) == 1:
            return parts[0], keys[0]
        return _merge_figures(parts, np.concatenate(keys)), distinct(np.concatenate(keys))

    def _moments(self, key: str, order: int, runs: Runs) -> Moments:
        name, _, power = key.partition("_w")
        values, minus = (self.y_true, self.y_pred) if name == "error" else (self.values(name), None)
        return accumulate(
            values, self.weights, runs, minus=minus, order=order, power=int(power or 1)
        )


class Breakdown(NamedTuple):
    labels: Labels
    figures: Figures


class Cells(NamedTuple):
    """The difference for each segment and cluster that share rows, by segment, then by cluster."""

    segment: Ints
    cluster: Ints
    difference: Moments


class WorstRow(NamedTuple):
    row: int
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: float

    def rank(self) -> tuple[float, str, int]:
        severity = math.sqrt(self.weight) * abs(self.y_true - self.y_pred)
        return -severity, self.source or "", self.row


@dataclass(frozen=True)
class Summary:
    fields: Fields
    whole: Figures  # with one entry, or none if no row was used
    segments: dict[str, Breakdown]
    clusters: Breakdown | None
    cells: dict[str, Cells]  # only with clusters and a baseline
    neighbour_pairs: int
    neighbour_correlation: float
    worst: Sequence[WorstRow] = ()
    worst_limit: int = 0
    dropped: int = 0
    unpredicted: int = 0

    @property
    def n(self) -> int:
        return int(self.whole["squared"].count.sum())


def summarize(
    rows: Predictions, fields: Fields, segments: dict[str, Groups], cluster: Groups | None
) -> Summary:
    def breakdown(groups: Groups, level: str) -> Breakdown:
        pieces = grouped_blocks(groups.codes, len(groups.names))
        return Breakdown(groups.names, rows.figures(fields.orders(level), pieces)[0])

    n, cells = len(rows.y_true), {}
    whole, _ = rows.figures(fields.orders("whole"), Runs.whole(n).in_blocks())
    if cluster and fields.baseline:
        count = len(cluster.names)
        for name, groups in segments.items():
            pieces = grouped_blocks(
                cell_keys(groups.codes, cluster.codes, count), count * len(groups.names)
            )
            figures, keys = rows.figures({"difference": 1}, pieces)
            cells[name] = Cells(*np.divmod(keys, max(count, 1)), figures["difference"])
    tested = [name for name in ("squared", "difference") if name in whole and n and not cluster]
    return Summary(
        fields,
        whole,
        {name: breakdown(groups, "segment") for name, groups in segments.items()},
        breakdown(cluster, "cluster") if cluster else None,
        cells,
        max(n - 1, 0),
        max((_lag_one(rows, t, whole[t]) for t in tested), default=0.0),
    )


def cell_keys(segment: Ints, cluster: Ints, clusters: int) -> Ints:
    return segment.astype(np.int64) * clusters + cluster


def worst_positions(rows: Predictions, count: int) -> Ints:
    """The rows with the largest weighted errors. Among equals, the first."""
    severity = np.abs(rows.error)
    if rows.weights is not None:
        severity *= np.sqrt(rows.weights)
    if not 0 < count < len(severity):
        return np.arange(min(count, len(severity)))
    bar = np.partition(severity, -count)[-count]
    above = np.flatnonzero(severity > bar)
    return np.append(above, np.flatnonzero(severity == bar)[: count - len(above)])


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of all the parts' rows. They must have the same fields and segment columns."""
    first, clusters, cluster_numbers = parts[0], None, list[Ints]()
    if first.clusters:
        clusters, cluster_numbers = _merge_breakdowns([p.clusters for p in parts if p.clusters])
    segments, cells = {}, {}
    for name in first.segments:
        segments[name], numbers = _merge_breakdowns([part.segments[name] for part in parts])
        if clusters and name in first.cells:
            own, count = [part.cells[name] for part in parts], len(clusters.labels)
            renumbered = zip(own, numbers, cluster_numbers, strict=True)
            keys = np.concatenate(
                [cell_keys(s[c.segment], k[c.cluster], count) for c, s, k in renumbered]
            )
            segment, cluster = np.divmod(distinct(keys), max(count, 1))
            cells[name] = Cells(
                segment, cluster, pool(concatenate([c.difference for c in own]), keys)
            )
    pairs, limit = sum(p.neighbour_pairs for p in parts), min(p.worst_limit for p in parts)
    return Summary(
        first.fields,
        _merge_figures([part.whole for part in parts], None),
        segments,
        clusters,
        cells,
        pairs,
        math.fsum(p.neighbour_pairs * p.neighbour_correlation for p in parts) / max(pairs, 1),
        sorted((row for part in parts for row in part.worst), key=WorstRow.rank)[:limit],
        limit,
        sum(part.dropped for part in parts),
        sum(part.unpredicted for part in parts),
    )


def _merge_breakdowns(parts: list[Breakdown]) -> tuple[Breakdown, list[Ints]]:
    """The merged breakdown, and for each part, its labels' numbers in that."""
    seen: dict[str | None, int] = {}
    numbers: list[Ints] = [
        np.array([seen.setdefault(label, len(seen)) for label in part.labels], dtype=np.int64)
        for part in parts
    ]
    figures = _merge_figures([part.figures for part in parts], np.concatenate(numbers))
    return Breakdown(list(seen), figures), numbers


def _merge_figures(parts: list[Figures], keys: Ints | None) -> Figures:
    return {name: pool(concatenate([part[name] for part in parts]), keys) for name in parts[0]}


def _lag_one(rows: Predictions, name: str, whole: Moments) -> float:
    """The correlation of each row's weighted deviation with the next row's."""
    shrink, products, squares = np.ldexp(1.0, -whole.exponent), 0.0, 0.0
    for block in blocks(len(rows.y_true)):
        with_next = rows[block.start : block.stop + 1]
        z = with_next.values(name) * shrink - whole.mean * shrink
        if with_next.weights is not None:
            z *= with_next.weights * np.ldexp(1.0, -whole.weight_exponent)
        products += float((z[1:] * z[:-1]).sum())
        squares += float(np.square(z[: block.stop - block.start]).sum())
    return min(max(products / squares, -1.0), 1.0) if squares else 0.0
