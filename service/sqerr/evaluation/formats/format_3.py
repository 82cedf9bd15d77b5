"""Format 3, which release 0.3.0 wrote. It is frozen, and only read.

It has the shape of format 4. It lacks a sample of the rows, the variance within each span of time,
and with `cluster` alone, that of the rows. Of several outputs it counts only the cells. Its dates
that nobody named are in coarser units.
"""

from dataclasses import replace

from sqerr.evaluation.accumulators.groupings import BucketSums, GroupingSums
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.accumulators.screen import Screen, Sums
from sqerr.evaluation.formats import format_4
from sqerr.evaluation.formats.estimates import with_estimates
from sqerr.evaluation.grid import EXACT
from sqerr.evaluation.summary import Breakdown, Summary

_FINER = 12  # bits


def load(given: Json, pointer: str) -> Summary:
    """Read a summary of this format."""
    # It may have been merged from older ones.
    return with_estimates(_in_finer_units(format_4.load(given | {"format": 4}, pointer)))


def _in_finer_units(summary: Summary) -> Summary:
    def finer(level: int) -> int:
        return level if level == EXACT else level + _FINER

    def of(breakdown: Breakdown) -> Breakdown:
        if columns := breakdown.get(GroupingSums):
            by_date = {
                each: BucketSums(
                    replace(own.cells, place=own.cells.place * 2**_FINER), finer(own.level)
                )
                for each, own in columns.sums.items()
                if each.kind == "dates"
            }
            breakdown = breakdown.with_(GroupingSums({**columns.sums, **by_date}))
        if screen := breakdown.get(Screen):
            sums = {
                each: Sums(own.places * 2**_FINER, own.sums, finer(own.level))
                for each, own in screen.sums.items()
                if each.kind == "dates"
            }
            breakdown = breakdown.with_(replace(screen, sums={**screen.sums, **sums}))
        return breakdown

    return summary.with_each_breakdown(of)
