"""The stored form of a summary. Users keep these, so every format once released must open."""

from typing import Annotated, Any, Literal, NotRequired, TypeVar

import numpy as np
from pydantic import ConfigDict, FailFast, Field, with_config
from typing_extensions import TypedDict

from sqerr.core.moments import Moments
from sqerr.evaluation.summary import Breakdown, Cells, Fields, Figures, Summary, WorstRow
from sqerr.schema.fields import WHOLE

FORMAT: Literal[1] = 1
_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

Item = TypeVar("Item")
Column = Annotated[list[Item], FailFast()]
Count = Annotated[int, Field(ge=0, le=2**53), WHOLE]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]


@with_config(_STRICT)
class StoredMoments(TypedDict):
    """One entry for each group. Spreads are relative to the power of two above `largest`."""

    count: Column[Count]
    weight: Column[Positive]
    weight_low: Column[float]
    weight_exponent: Column[Annotated[int, Field(ge=-5000, le=5000), WHOLE]]
    mean: Column[float]
    mean_low: Column[float]
    largest: Column[NotNegative]
    second: NotRequired[Column[NotNegative]]
    third: NotRequired[Column[float]]


@with_config(_STRICT)
class StoredBreakdown(TypedDict):
    labels: Column[str | None]
    figures: dict[str, StoredMoments]


@with_config(_STRICT)
class StoredCells(TypedDict):
    """`segment` and `cluster` are positions in those lists of labels."""

    segment: Column[Count]
    cluster: Column[Count]
    difference: StoredMoments


@with_config(_STRICT)
class StoredRow(TypedDict):
    row: Count
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: Positive


@with_config(_STRICT)
class StoredSummary(TypedDict):
    """Made by summarize or merge. Store it or pass it on unchanged."""

    format: Literal[1]
    fields: Column[Literal["baseline", "sample_weight", "cluster", "row_id"]]
    n: Count
    dropped: Count
    unpredicted: Count
    whole: dict[str, StoredMoments]
    segments: dict[str, StoredBreakdown]
    clusters: StoredBreakdown | None
    cells: dict[str, StoredCells]
    neighbour_pairs: Count
    neighbour_correlation: Annotated[float, Field(ge=-1, le=1)]
    worst_limit: Count
    worst_rows: Column[StoredRow]


def store(summary: Summary) -> Any:
    def moments(found: Moments) -> dict[str, Any]:
        return {name: column.tolist() for name, column in found.columns().items()}

    def figures(found: Figures) -> dict[str, Any]:
        return {name: moments(each) for name, each in found.items()}

    def breakdown(found: Breakdown) -> dict[str, Any]:
        return {"labels": found.labels, "figures": figures(found.figures)}

    def cells(found: Cells) -> dict[str, Any]:
        places = {"segment": found.segment.tolist(), "cluster": found.cluster.tolist()}
        return places | {"difference": moments(found.difference)}

    return {
        "format": FORMAT,
        "fields": [name for name, is_given in summary.fields._asdict().items() if is_given],
        "n": summary.n,
        "dropped": summary.dropped,
        "unpredicted": summary.unpredicted,
        "whole": figures(summary.whole),
        "segments": {name: breakdown(each) for name, each in summary.segments.items()},
        "clusters": breakdown(summary.clusters) if summary.clusters else None,
        "cells": {name: cells(each) for name, each in summary.cells.items()},
        "neighbour_pairs": summary.neighbour_pairs,
        "neighbour_correlation": summary.neighbour_correlation,
        "worst_limit": summary.worst_limit,
        "worst_rows": [row._asdict() for row in summary.worst],
    }


def load(stored: StoredSummary) -> Summary:
    def moments(found: StoredMoments) -> Moments:
        kinds = {"count": np.int64, "weight_exponent": np.int32}
        columns: dict[str, Any] = {
            n: np.array(c, kinds.get(n, np.float64)) for n, c in found.items()
        }
        return Moments(**columns)

    def figures(found: dict[str, StoredMoments]) -> Figures:
        return {name: moments(each) for name, each in found.items()}

    def breakdown(found: StoredBreakdown) -> Breakdown:
        return Breakdown(found["labels"], figures(found["figures"]))

    def cells(found: StoredCells) -> Cells:
        segment, cluster = (
            np.array(found["segment"], np.int64),
            np.array(found["cluster"], np.int64),
        )
        return Cells(segment, cluster, moments(found["difference"]))

    return Summary(
        Fields(*(name in stored["fields"] for name in Fields._fields)),
        figures(stored["whole"]),
        {name: breakdown(each) for name, each in stored["segments"].items()},
        breakdown(stored["clusters"]) if stored["clusters"] else None,
        {name: cells(each) for name, each in stored["cells"].items()},
        stored["neighbour_pairs"],
        stored["neighbour_correlation"],
        sorted((WorstRow(**row) for row in stored["worst_rows"]), key=WorstRow.rank),
        stored["worst_limit"],
        stored["dropped"],
        stored["unpredicted"],
    )
