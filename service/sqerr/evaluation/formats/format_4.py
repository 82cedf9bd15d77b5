"""Format 4, which this release writes. Each accumulator stores itself, under its own key."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from sqerr.errors import pointer_to
from sqerr.evaluation.accumulators import ACCUMULATORS
from sqerr.evaluation.accumulators.listed_rows import RegressedRows, WorstRows
from sqerr.evaluation.accumulators.records import (
    Count,
    Entries,
    Json,
    MomentsRecord,
    as_json,
    moments_to_record,
    require,
    validated,
)
from sqerr.evaluation.formats.checks import check_counts, check_segments_add_up, read_groups
from sqerr.evaluation.layout import OUTPUT, FieldName, Layout
from sqerr.evaluation.leaving import summary_to_store
from sqerr.evaluation.loss_options import Level, Probability
from sqerr.evaluation.losses import Loss, LossName, Transform
from sqerr.evaluation.summary import Breakdown, Summary
from sqerr.schema.origins import Origin


class _Breakdown(TypedDict):
    labels: Entries[str | None]
    figures: dict[str, MomentsRecord]
    accumulators: dict[str, Any]


class _Breakdowns(TypedDict):
    whole: _Breakdown
    segments: dict[str, _Breakdown]
    table_rows: NotRequired[Count | None]


class _Summary(_Breakdowns):
    format: Literal[4]
    fields: Entries[FieldName]
    lags: Count | None
    independent: bool
    bins: dict[str, str]
    transform: Transform | None
    season: Count | None
    loss: NotRequired[LossName]
    quantile: NotRequired[Probability]
    level: NotRequired[Level]
    outputs: bool
    names: dict[str, str]
    n: Count
    dropped: Count
    unscored: Count
    unexplained: Count
    unused_targets: NotRequired[Count]
    overlap: NotRequired[_Breakdowns]


def store(summary: Summary) -> Json:
    """Return the summary as JSON values."""
    summary = summary_to_store(summary)
    layout = summary.layout
    stored = {
        "format": 4,
        "fields": sorted(layout.fields),
        "lags": layout.lags,
        "independent": layout.is_independent,
        "bins": layout.bins,
        "transform": layout.transform,
        "season": layout.season,
        "outputs": layout.has_outputs,
        "names": summary.names,
        "n": summary.n,
        "dropped": summary.dropped,
        "unscored": summary.unscored,
        "unexplained": summary.unexplained,
        "unused_targets": summary.unused_targets,
        **_store_breakdowns(summary),
    }
    loss = layout.loss
    chosen = {
        "loss": not loss.is_squared and loss.name,
        "quantile": loss.quantile,
        "level": layout.level,
    }
    stored |= {name: value for name, value in chosen.items() if value}
    return stored | ({"overlap": _store_breakdowns(summary.overlap)} if summary.overlap else {})


def load(given: Json, pointer: str) -> Summary:
    """Read a summary of this format."""
    stored: _Summary = validated(_Summary, given, pointer)
    layout = Layout(
        fields=frozenset(stored["fields"]),
        lags=stored["lags"],
        is_independent=stored["independent"],
        bins=stored["bins"],
        transform=stored["transform"],
        season=stored["season"],
        has_outputs=stored["outputs"],
        loss=Loss(stored.get("loss", "squared"), stored.get("quantile")),
        level=stored.get("level"),
    )
    is_stated = bool(layout.fields & {"sigma", "lower"})
    require(is_stated == bool(layout.level), "contradicts level", f"{pointer}/fields")
    overlap = None
    if "overlap" in stored:
        overlap = _load_breakdowns(stored["overlap"], layout, f"{pointer}/overlap")
    summary = replace(
        _load_breakdowns(stored, layout, pointer, has_gaps=overlap is not None),
        overlap=overlap,
        dropped=stored["dropped"],
        unscored=stored["unscored"],
        unexplained=stored["unexplained"],
        unused_targets=stored.get("unused_targets", 0),
        names=stored["names"],
    )
    require(OUTPUT in summary.segments or not layout.has_outputs, "has no outputs", pointer)
    check_counts(summary, stored["n"], pointer)
    return summary


def locate_rows(stored: Json, origin_of: Callable[[int], Origin]) -> None:
    """Renumber the rows that a summary from `store` lists."""
    for kind in (WorstRows, RegressedRows):
        for row in stored["whole"]["accumulators"].get(kind.key, {"rows": []})["rows"]:
            source, row["row"] = origin_of(row["row"])
            row["source"] = source or row["source"]


def _store_breakdowns(summary: Summary) -> Json:
    def of(breakdown: Breakdown) -> Json:
        return {
            "labels": breakdown.labels,
            "figures": as_json(moments_to_record(breakdown.moments)),
            "accumulators": {
                each.key: as_json(each.to_record()) for each in breakdown.accumulators
            },
        }

    segments = {name: of(column) for name, column in summary.segments.items()}
    return {"whole": of(summary.whole), "segments": segments, "table_rows": summary.table_rows}


def _load_breakdowns(
    stored: _Breakdowns, layout: Layout, pointer: str, *, has_gaps: bool = False
) -> Summary:
    kinds = {kind.key: kind for kind in ACCUMULATORS if kind.record_type}

    def of(record: _Breakdown, column: str | None, place: str) -> Breakdown:
        own = layout.without_baseline() if has_gaps else layout
        groups = read_groups(record["labels"], record["figures"], own, column, place)
        accumulators = []
        for key, each in record["accumulators"].items():
            reading = groups._replace(
                layout=layout, pointer=place + pointer_to("accumulators", key)
            )
            require(
                key in kinds and groups.labels,
                "is nothing that this release keeps",
                reading.pointer,
            )
            checked = validated(kinds[key].record_type, each, reading.pointer)
            accumulators.append(kinds[key].from_record(checked, reading))
        return Breakdown(column, groups.labels, groups.moments, accumulators)

    segments = {
        name: of(record, name, pointer + pointer_to("segments", name))
        for name, record in stored["segments"].items()
    }
    whole = of(stored["whole"], None, f"{pointer}/whole")
    rows = stored.get("table_rows")
    summary = Summary(layout=layout, whole=whole, segments=segments, table_rows=rows)
    require((rows or 0) <= summary.n, "is above the count of cells", f"{pointer}/table_rows")
    check_segments_add_up(summary, pointer)
    return summary
