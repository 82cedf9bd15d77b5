"""Cells that are stretches of neighbouring rows. A row's position counts within its own group."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sqerr.evaluation.accumulators.base import GroupedRows
from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.losses import counted
from sqerr.numerics.arrays import BLOCK, Floats, Ints, blocks, with_checkpoints
from sqerr.numerics.runs import Runs, reordered, stable_order


class _Block(NamedTuple):
    """Some neighbouring rows, put in an order in which those of each cell are a run."""

    rows: slice
    order: Ints | None
    runs: Runs
    cells: Ints  # of each run
    groups: Ints  # of each run

    def of(self, per_row: Floats) -> Floats:
        own = per_row[self.rows]
        return own if self.order is None else reordered(own, self.order)

    def spread(self, per_group: Floats) -> Any:
        return per_group if len(per_group) == 1 else self.runs.spread(per_group[self.groups])


def sum_stretches(grouped: GroupedRows, width: Ints) -> Cells:
    """Return the cells of stretches. `width` has the rows in a stretch, for each group."""
    rows = grouped.rows.losses
    total = counted(grouped.moments)
    if grouped.codes is None or len(width) == 1:
        place = np.arange(0, len(rows), width.item() if len(rows) else 1)
        group: Ints = np.zeros(len(place), np.intp)
        parts = [
            _Block(at, None, runs, cells, group[: len(cells)])
            for at, runs, cells in Runs(place, len(rows)).in_blocks()
        ]
    else:
        stretches = -(-total.count // width)
        group, number = _numbered(stretches)
        place = number * width[group]
        parts = list(_sorted_blocks(grouped.codes, width, stretches.cumsum() - stretches))

    share = np.zeros(len(group))
    weights: list[Floats | None] = []
    for part in parts:
        weight = None
        if rows.weights is not None:
            weight = part.of(rows.weights) * part.spread(np.ldexp(1.0, -total.weight_exponent))
        share[part.cells] += part.runs.sizes if weight is None else part.runs.sum(weight)
        weights.append(weight)
    divisor = (total.count if rows.weights is None else total.weight)[group]

    z = {}
    for statistic in with_checkpoints(grouped.tested):
        sums = np.zeros(len(group))
        for part, weight in zip(parts, weights, strict=True):
            deviations = part.of(rows.values(statistic)) - part.spread(
                grouped.moments[statistic].mean
            )
            if weight is not None:
                deviations *= weight
            sums[part.cells] += part.runs.sum(deviations)
        z[statistic] = sums / divisor
    return Cells(group, place, share / divisor, z)


def _sorted_blocks(codes: Ints, width: Ints, first_cell: Ints) -> Iterator[_Block]:
    """Sorted by group a block at a time, so that the rows stay in cache."""
    seen = np.zeros(len(width), np.int64)  # each group's rows before this block
    every_code = np.arange(len(width) + 1).astype(np.promote_types(codes.dtype, np.int32))
    for rows in blocks(len(codes), max(BLOCK, 16 * len(width))):
        order = stable_order(codes[rows])
        bounds = codes[rows].searchsorted(every_code, sorter=order)
        counts = np.diff(bounds)
        first = seen // width
        last = (seen + counts - 1) // width
        group, number = _numbered(np.where(counts > 0, last - first + 1, 0))
        number += first[group]
        starts = bounds[group] + np.maximum(number * width[group] - seen[group], 0)
        yield _Block(rows, order, Runs(starts, len(order)), first_cell[group] + number, group)
        seen += counts


def _numbered(counts: Ints) -> tuple[Ints, Ints]:
    """With so many items in each group: each item's group, and its number in that group."""
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]
