"""Moments under several groupings of the same rows."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sqerr.core.arrays import Floats
from sqerr.core.moments import Key, Moments, Quantity, accumulate_groups, pool
from sqerr.core.runs import Groups

_ROWS_IN_A_CELL = 64  # with fewer, pooling the cells costs about as much as a pass over the rows
_FEWEST_ROWS = 10_000  # and so it does on fewer rows, where the calls are the cost


def accumulate_groupings(
    quantities: Mapping[Key, Quantity], weights: Floats | None, groupings: Sequence[Groups]
) -> list[dict[Key, Moments]]:
    """`accumulate_groups` for each grouping. Those with few groups share one pass over the rows."""
    return [
        found for batch in _batches(groupings) for found in _by_cells(quantities, weights, batch)
    ]


def _batches(groupings: Sequence[Groups]) -> Iterator[list[Groups]]:
    batch: list[Groups] = []
    for groups in groupings:
        rows = len(groups.codes)
        cells = math.prod(len(each.names) for each in [*batch, groups])
        if batch and (rows < _FEWEST_ROWS or cells * _ROWS_IN_A_CELL > rows):
            yield batch
            batch = []
        batch.append(groups)
    if batch:
        yield batch


def _by_cells(
    quantities: Mapping[Key, Quantity], weights: Floats | None, batch: list[Groups]
) -> list[dict[Key, Moments]]:
    """A cell is a group of each grouping. Each group is pooled from its cells."""
    sizes = [len(groups.names) for groups in batch]
    if len(batch) == 1:
        return [accumulate_groups(quantities, weights, batch[0].codes, sizes[0])]
    codes = batch[0].codes.astype(np.intp)
    for groups in batch[1:]:
        codes *= len(groups.names)
        codes += groups.codes
    cells = accumulate_groups(quantities, weights, codes, math.prod(sizes))
    return [
        {key: pool(moments, owners) for key, moments in cells.items()}
        for owners in np.unravel_index(np.flatnonzero(np.bincount(codes)), sizes)
    ]
