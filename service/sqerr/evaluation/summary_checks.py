"""Refuse a summary that no rows could have made, or that does not go with the others."""

import numpy as np

from sqerr.core.moments import Moments, pool
from sqerr.errors import listed, pointer_to, problem
from sqerr.evaluation.summary import Breakdown, Cells, Figures, Summary, cell_keys

_SLACK = 1e-9


def check_summary(summary: Summary, n: int, pointer: str) -> None:
    fields = summary.fields
    _check_figures(summary.whole, fields.orders("whole"), min(n, 1), f"{pointer}/whole")
    _require(summary.n == n, "is not the count of the rows in whole", f"{pointer}/n")
    _require(summary.unpredicted <= summary.dropped, "is above dropped", f"{pointer}/unpredicted")
    _require(summary.neighbour_pairs <= n, "is above n", f"{pointer}/neighbour_pairs")
    is_whole = len(summary.worst) == min(summary.worst_limit, n)
    _require(is_whole, "does not have worst_limit rows", f"{pointer}/worst_rows")
    _require(bool(summary.clusters) == fields.cluster, "contradicts fields", f"{pointer}/clusters")
    celled = set(summary.segments) if fields.cluster and fields.baseline else set()
    _require(set(summary.cells) == celled, "contradicts fields", f"{pointer}/cells")
    for name, segments in summary.segments.items():
        _check_breakdown(segments, summary, "segment", pointer + pointer_to("segments", name))
    if summary.clusters:
        _check_breakdown(summary.clusters, summary, "cluster", f"{pointer}/clusters")
        for name, cells in summary.cells.items():
            place = pointer + pointer_to("cells", name)
            _check_cells(cells, summary.segments[name], len(summary.clusters.labels), place)


def check_alike(first: Summary, other: Summary, pointer: str) -> None:
    def names(summary: Summary) -> set[str]:
        given = {name for name, is_given in summary.fields._asdict().items() if is_given}
        return given | {f"segments.{name}" for name in summary.segments}

    if differing := sorted(names(first) ^ names(other)):
        detail = (
            f"this summary and the first were made from unlike fields: only one has "
            f"{listed(differing, 8)}. Summarize every part with the same fields."
        )
        raise problem("invalid-summary", detail, pointer)


def _require(holds: object, fault: str, pointer: str) -> None:
    if not holds:
        raise problem("invalid-summary", f"{fault}. Summarize its rows again.", pointer)


def _check_moments(moments: Moments, order: int, size: int, pointer: str) -> None:
    columns = moments.columns()
    kept = [name for name in ("second", "third") if name in columns]
    _require(kept == ["second", "third"][: order - 1], f"needs moments up to {order}", pointer)
    for name, column in columns.items():
        _require(len(column) == size, f"needs {size:,} entries", f"{pointer}/{name}")
    bounds = {
        "weight": 2.0 * moments.count,
        "weight_low": _SLACK * moments.weight,
        "mean": (1 + _SLACK) * moments.largest,
        "mean_low": _SLACK * np.abs(moments.mean),
        "second": 1 + _SLACK,
        "third": 8,
    }
    _require((moments.count > 0).all(), "is not positive", f"{pointer}/count")
    _require((moments.weight > 2.0**-80).all(), "is too small", f"{pointer}/weight")
    for name in bounds.keys() & columns.keys():
        _require((np.abs(columns[name]) <= bounds[name]).all(), "is too large", f"{pointer}/{name}")


def _check_figures(figures: Figures, orders: dict[str, int], size: int, pointer: str) -> None:
    _require(figures.keys() == orders.keys(), f"must hold {', '.join(orders)}", pointer)
    for name, order in orders.items():
        _check_moments(figures[name], order, size, f"{pointer}/{name}")
    for name, moments in figures.items():
        agrees = (moments.count == figures["squared"].count).all()
        _require(agrees, "differs from the other counts", f"{pointer}/{name}/count")
        if "_w" not in name:
            agrees = np.allclose(moments.weight_over(figures["squared"]), 1, rtol=_SLACK, atol=0)
            _require(agrees, "differs from the other weights", f"{pointer}/{name}/weight")
        if name.startswith(("absolute", "squared", "baseline")):
            _require((moments.mean >= 0).all(), "is negative", f"{pointer}/{name}/mean")


def _check_breakdown(breakdown: Breakdown, summary: Summary, level: str, pointer: str) -> None:
    labels, figures = breakdown
    _require(len(set(labels)) == len(labels), "repeats a label", f"{pointer}/labels")
    _check_figures(figures, summary.fields.orders(level), len(labels), f"{pointer}/figures")
    for name in figures.keys() & {"squared", "difference"}:
        _check_parts(pool(figures[name]), summary.whole[name], f"{pointer}/figures/{name}")


def _check_cells(cells: Cells, segments: Breakdown, clusters: int, pointer: str) -> None:
    size = len(cells.segment)
    _check_moments(cells.difference, 1, size, f"{pointer}/difference")
    is_known = (cells.segment < len(segments.labels)).all() and (cells.cluster < clusters).all()
    _require(is_known and len(cells.cluster) == size, "points past the labels", pointer)
    keys = cell_keys(cells.segment, cells.cluster, clusters)
    _require((np.diff(keys) > 0).all(), "is not in order", pointer)
    _check_parts(pool(cells.difference, cells.segment), segments.figures["difference"], pointer)


def _check_parts(pooled: Moments, whole: Moments, pointer: str) -> None:
    agrees = (
        np.array_equal(pooled.count, whole.count)
        and (np.abs(pooled.weight_over(whole) - 1) <= _SLACK).all()
        and (np.abs(pooled.mean_minus(whole)) <= _SLACK * whole.largest).all()
    )
    _require(agrees, "does not add up to the whole", pointer)
