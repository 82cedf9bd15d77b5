"""Refuse a table with a row for each quantile, whose rows would be scored as point forecasts.

A join finds such rows by their key. Rows without a key show them by a column that is named for
quantiles, and whose values all have the same targets.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from sqerr.errors import SqerrError, problem, quoted
from sqerr.numerics.checkpoints import checkpoint
from sqerr.numerics.fingerprints import hash_rows
from sqerr.schema.labels import Labels
from sqerr.tables.arrow_types import to_floats
from sqerr.tables.columns import Column, has_column
from sqerr.tables.query import TableQuery
from sqerr.tables.table import Block, Table

_NAMES = ("quantile", "quantiles", "quantile_level", "percentile", "output_type_id", "q", "tau")
_MOST_LEVELS = 1_000


def refuse_quantiles(tables: Sequence[Table], query: TableQuery) -> None:
    """Refuse rows of several quantiles, unless a field such as `segments` names their column."""
    by_role = {column.role: column for column in query.columns}
    if not {"target", "prediction"} <= by_role.keys():
        return
    chosen = Counter(each.column for each in query.where if each.sign == "=")
    settled = [column.name for column in query.columns if column.role != "slice"]
    settled += [name for name, count in chosen.items() if count == 1]
    query = query.for_a_preview()
    found: dict[str, list[str]] = {}
    with suppress(SqerrError):  # reading will say what is wrong
        for name in tables[0].schema(query).names:
            if has_column(name, _NAMES) and not has_column(name, settled):
                own = query.asking_for([by_role["target"], Column("where", name, is_label=True)])
                found[name] = _repeating_levels(_blocks(tables, own), by_role["target"])
    for name, levels in found.items():
        if levels:
            median = next((each for each in levels if each in ("0.5", "0.50", "50")), "0.5")
            detail = (
                f"the same targets repeat for {len(levels):,} values of {quoted(name)}, and "
                "quantiles are no point forecasts. Choose the median or the mean, as in "
                f"{quoted(f'{name}={median}')}, or name the column as `segments` to score each. "
                "Judge any other quantile with `loss` pinball and its `quantile`."
            )
            raise problem("invalid-value", detail, "/where")


def _blocks(tables: Sequence[Table], query: TableQuery) -> Iterator[Block]:
    for table in tables:
        yield from (block for block in table.blocks(query) if block.rows)


def _repeating_levels(blocks: Iterable[Block], target: Column) -> list[str]:
    """Return the levels, if two or more, and half of all, have the same unequal targets."""
    sums: dict[str, int] = defaultdict(int)
    seen: dict[str, set[int]] = defaultdict(set)  # enough of the targets to tell that they vary
    for block in blocks:
        checkpoint()
        labels = Labels.of(block.columns[1], "/where")
        if max(labels.distinct, len(sums)) > _MOST_LEVELS:
            return []
        hashes = hash_rows([np.concatenate(to_floats(block.columns[0], target))])
        for code in np.unique(labels.codes).tolist():
            own, level = hashes[labels.codes == code], labels.names[code].as_py() or ""
            sums[level] = (sums[level] + int(own.sum())) % 2**64
            seen[level] |= {int(own.min()), int(own.max())}
    alike = Counter(total for level, total in sums.items() if len(seen[level]) > 1)
    return list(sums) if max(alike.values(), default=0) >= max(2, len(sums) / 2) else []
