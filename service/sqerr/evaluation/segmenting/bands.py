"""The options `bins` and `cross`, and the edges that they leave to the data."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from numbers import Real
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, WithJsonSchema

from sqerr.errors import SqerrError, listed, pointer_to, problem, quoted
from sqerr.evaluation.segmenting.columns import (
    Period,
    SegmentColumn,
    banded,
    by_period,
    cross_name,
    crossed,
)
from sqerr.evaluation.segmenting.quantiles import Histogram
from sqerr.numerics.arrays import Floats
from sqerr.schema.labels import Labels
from sqerr.schema.limits import MAX_SEGMENT_COLUMNS, MAX_SEGMENTS, check_limit
from sqerr.schema.numbers import to_floats

__all__ = [
    "Bin",
    "Bins",
    "Cross",
    "SegmentColumn",
    "check_segment_names",
    "may_need_edges",
    "require_edges",
    "segment_columns",
    "settle_bins",
]

DEFAULT_BANDS = 5
MAX_BANDS = 1_000
_MANY_VALUES = 100
_WORDS = (*get_args(Period), "none")
_GIVE_EDGES = 'Give bins a list of edges, or "none" to keep each value as a label.'
NEEDS_NUMBERS = "Bands need numbers. For dates, give bins a period such as month."

Bin = int | list[float] | Period | Literal["none"]  # "none" keeps codes such as 3.11 as labels
Segments = Mapping[str, Labels]


def _checked_bins(bins: Any) -> dict[str, Bin]:
    if not isinstance(bins, Mapping):
        raise problem("invalid-value", 'expected names with bins: {"price": 5}.', "/bins")
    return {str(name): _checked_bin(each, pointer_to("bins", name)) for name, each in bins.items()}


def _checked_bin(value: Any, pointer: str) -> Any:
    if isinstance(value, str) and value in _WORDS:
        return value
    if isinstance(value, Real) and not isinstance(value, bool):
        if value in range(1, MAX_BANDS + 1):
            return int(float(value))
        detail = f"a count of bands is a whole number from 1 to {MAX_BANDS:,}. Put edges in a list."
        raise problem("invalid-value", detail, pointer)
    if isinstance(value, str | Mapping) or not hasattr(value, "__len__"):
        detail = f"expected a count of bands, a list of edges, or one of {', '.join(_WORDS)}."
        raise problem("invalid-value", detail, pointer)
    edges = to_floats(value, pointer)
    check_limit(edges.size, MAX_BANDS, "edges", "Send fewer.", pointer)
    if edges.ndim != 1 or not all(low < high for low, high in pairwise(edges)):
        raise problem("invalid-value", "each edge must be above the one before it.", pointer)
    if np.isnan(edges).any():
        raise problem("invalid-value", "an edge is missing. Send numbers.", pointer)
    # The outer bands are open anyway, so the infinite ends that pandas needs say nothing.
    return (edges[np.isfinite(edges)] + 0.0).tolist()


def _checked_cross(cross: Any) -> list[list[str]]:
    detail = 'expected lists of two or more different segment names: [["region", "plan"]].'
    if not isinstance(cross, list | tuple):
        raise problem("invalid-value", detail, "/cross")
    check_limit(len(cross), MAX_SEGMENT_COLUMNS, "crosses", "Send fewer.", "/cross")
    for index, names in enumerate(cross):
        is_names = isinstance(names, list | tuple) and all(isinstance(n, str) for n in names)
        if not is_names or not 2 <= len(names) == len(set(names)):
            raise problem("invalid-value", detail, f"/cross/{index}")
    return [list(names) for names in cross]


_BIN_SCHEMA = {
    "anyOf": [
        {"type": "integer", "minimum": 1, "maximum": MAX_BANDS},
        {"type": "array", "items": {"type": "number", "format": "double"}, "maxItems": MAX_BANDS},
        {"type": "string", "enum": list(_WORDS)},
    ]
}
Bins = Annotated[
    dict[str, Annotated[Bin, WithJsonSchema(_BIN_SCHEMA)]],
    BeforeValidator(_checked_bins),
]
Cross = Annotated[
    list[list[str]],
    BeforeValidator(_checked_cross),
]


def check_segment_names(
    segments: Segments | None, bins: Mapping[str, Bin] | None, cross: list[list[str]] | None
) -> None:
    known = list(segments or {})
    places = [(name, pointer_to("bins", name)) for name in bins or {}]
    for index, names in enumerate(cross or []):
        places += [(name, pointer_to("cross", index, at)) for at, name in enumerate(names)]
        if cross_name(names) in known:
            detail = f"a segment column is already called {quoted(cross_name(names))}. Rename it."
            raise problem("conflicting-fields", detail, f"/cross/{index}")
    for name, pointer in places:
        if name not in known:
            choice = f", or name one of: {listed(known)}" if known else ""
            detail = f"there is no segment column {quoted(name)}. Add it to segments{choice}."
            raise problem("conflicting-fields", detail, pointer)


def settle_bins(
    batches: Iterable[Segments | None], bins: Mapping[str, Bin] | None
) -> dict[str, Bin]:
    """Return a rule for every column: edges for a count or a measurement, and else `none`.

    Once no column can need edges, no more batches are drawn.
    """
    settled = dict(bins or {})
    counts = {name: count for name, count in settled.items() if isinstance(count, int)}
    histograms = {name: Histogram() for name in counts}
    for batch in batches:
        for name, labels in (batch or {}).items():
            if name not in settled:
                settled[name] = "none"
                histograms[name] = Histogram()
            if name in counts:
                histograms[name].add(_numbers(labels, name))
            elif name in histograms and not _add_measurements(histograms[name], labels):
                del histograms[name]
        if not histograms:
            break
    for name, histogram in histograms.items():
        if name in counts or _is_measurement(histogram):
            settled[name] = histogram.edges(counts.get(name, DEFAULT_BANDS))
    return settled


def may_need_edges(segments: Segments | None, bins: Mapping[str, Bin] | None) -> bool:
    """Return whether the first rows of a stream give cause to look at all of them.

    They do not where each column holds words, or a few whole numbers that keep coming back.
    """
    for name, labels in (segments or {}).items():
        rule, seen = (bins or {}).get(name), Histogram()
        if isinstance(rule, int):
            return True
        if rule is None and len(labels) and _add_measurements(seen, labels):
            is_settled = 1 < labels[: len(labels) // 2].distinct == labels.distinct <= _MANY_VALUES
            if seen.has_fractions or not is_settled:
                return True
    return False


def require_edges(given: Mapping[str, Bin] | None, settled: Mapping[str, Bin]) -> None:
    """Refuse edges that came from a summary's own rows: every other summary would have others."""
    for name, rule in settled.items():
        if isinstance((given or {}).get(name), int):
            raise _needs_edges("a count of bands", pointer_to("bins", name))
        if name not in (given or {}) and rule != "none":
            raise _needs_edges("a column of measurements", pointer_to("segments", name))


def segment_columns(
    segments: Segments | None, bins: Mapping[str, Bin] | None, cross: list[list[str]] | None
) -> dict[str, SegmentColumn]:
    """The columns that an answer lists. `bins` is settled: it holds no count."""
    columns = {}
    for name, labels in (segments or {}).items():
        match (bins or {}).get(name):
            case None | "none":
                columns[name] = SegmentColumn(labels, None)
            case list(edges):
                columns[name] = banded(_numbers(labels, name), edges)
            case int():
                raise _needs_edges("a count of bands", pointer_to("bins", name))
            case period:
                columns[name] = by_period(labels, period, pointer_to("segments", name))
    size = 0
    for names in cross or []:
        column = crossed([columns[name] for name in names], bytes_so_far=size)
        columns[cross_name(names)] = column
        size += column.labels.names.nbytes
    return columns


def _needs_edges(what: str, pointer: str) -> SqerrError:
    detail = f"{what} would give each summary other bands. {_GIVE_EDGES}"
    return problem("conflicting-fields", detail, pointer)


def _is_measurement(values: Histogram) -> bool:
    """Return whether bands suit the values. A band can hide a bad version, grade or shop."""
    most_occur_once = 2 * values.singles > len(values)
    if values.has_fractions:
        return len(values) > (DEFAULT_BANDS if most_occur_once else _MANY_VALUES)
    # Among millions of rows, even incomes repeat.
    return len(values) > (_MANY_VALUES if most_occur_once else MAX_SEGMENTS)


def _add_measurements(histogram: Histogram, labels: Labels) -> bool:
    """Add the labels to the histogram if they are numbers, and return whether they are."""
    from sqerr.schema.labels.measures import measurements

    numbers = measurements(labels.column)
    if numbers is not None:
        histogram.add(numbers)
    return numbers is not None


def _numbers(labels: Labels, name: str) -> Floats:
    from sqerr.schema.labels.measures import read_numbers

    return read_numbers(labels.column, pointer_to("segments", name), NEEDS_NUMBERS)
