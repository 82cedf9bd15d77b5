"""What the parts of a summary must agree on, in every format."""

from collections.abc import Mapping

from sqerr.errors import pointer_to
from sqerr.evaluation.accumulators.base import Reading
from sqerr.evaluation.accumulators.records import (
    KEYS,
    MomentsRecord,
    check_labels,
    check_losses_add_up,
    moments_from_record,
    require,
)
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.losses import ERROR, TARGET
from sqerr.evaluation.summary import Summary


def read_groups(
    labels: list[str | None],
    figures: Mapping[str, MomentsRecord],
    layout: Layout,
    column: str | None,
    pointer: str,
    figures_at: str = "/figures",
) -> Reading:
    """Read the labels and moments of a segment column, or of the whole."""
    check_labels(labels, f"{pointer}/labels")
    needed = ["error", "squared", *(["baseline", "difference"] if layout.has_baseline else [])]
    if column is None:
        require(labels in ([], [None]), "is not null", f"{pointer}/labels")
        needed += ["target", "absolute"]
    if not layout.loss.is_squared or layout.level:  # no older format has these
        needed += [KEYS[each] for each in layout.orders(is_whole=column is None)]
    moments = moments_from_record(figures, needed, len(labels), pointer + figures_at)
    for key, statistic in [("target", TARGET), ("error", ERROR)] if column is None else []:
        require(
            moments[statistic].second is not None,
            "is missing",
            f"{pointer}{figures_at}/{key}/second",
        )
    return Reading(layout, labels, moments, pointer)


def check_segments_add_up(summary: Summary, pointer: str) -> None:
    """Refuse a segment column whose losses are not those of the whole."""
    for name, column in summary.segments.items():
        place = pointer + pointer_to("segments", name, "figures")
        check_losses_add_up(column.moments, summary.whole.moments, place)


def check_counts(summary: Summary, n: int, pointer: str) -> None:
    """Refuse counts of rows, and fields, that contradict each other."""
    layout, overlap = summary.layout, summary.overlap
    is_contradicted = layout.is_independent and layout.has_cluster
    is_contradicted |= overlap is not None and not layout.has_baseline
    require(not is_contradicted, "is contradicted", f"{pointer}/fields")
    require(summary.n == n, "is not the count of the scored rows", f"{pointer}/n")
    left_out = summary.unscored + summary.unexplained
    require(left_out <= summary.dropped, "is too few", f"{pointer}/dropped")
    if overlap is not None:
        is_within = overlap.n <= n and overlap.segments.keys() == summary.segments.keys()
        is_within = is_within and all(
            set(column.labels) <= set(summary.segments[name].labels)
            for name, column in overlap.segments.items()
        )
        require(is_within, "is no part of the scored rows", f"{pointer}/overlap")
