"""The layout of format 2. docs/summary-format.md says what each field holds.

Clients in other languages pass summaries on, so each field has one type, and no integer is beyond
what a float64 holds.
"""

from typing import Annotated, Literal, NotRequired, TypeVar

from pydantic import ConfigDict, FailFast, Field, with_config
from typing_extensions import TypedDict

from sqerr.evaluation.dependence.grid import EXACT
from sqerr.evaluation.figures import (
    ABSOLUTE,
    BASELINE,
    BASELINE_SQUARED,
    DIFFERENCE,
    ERROR,
    SQUARED,
    TARGET,
    Figure,
)
from sqerr.schema.fields import WHOLE
from sqerr.schema.times import TimeKind

FORMAT: Literal[2] = 2
STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

KEYS = {
    TARGET: "target",
    ERROR: "error",
    ABSOLUTE: "absolute",
    SQUARED: "squared",
    SQUARED._replace(weight_power=2): "squared_w2",
    SQUARED._replace(weight_power=3): "squared_w3",
    Figure("error", BASELINE): "baseline_error",
    BASELINE_SQUARED: "baseline",
    DIFFERENCE: "difference",
    DIFFERENCE._replace(weight_power=2): "difference_w2",
    DIFFERENCE._replace(weight_power=3): "difference_w3",
}
FIGURES = {key: figure for figure, key in KEYS.items()}

Item = TypeVar("Item")
Column = Annotated[list[Item], FailFast()]
Count = Annotated[int, Field(ge=0, le=2**53), WHOLE]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Correlation = Annotated[float, Field(ge=-1, le=1)]
GridLevel = Annotated[int, Field(ge=EXACT, le=1024), WHOLE]


@with_config(STRICT)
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


@with_config(STRICT)
class StoredCells(TypedDict):
    """`sizes` counts the cells of each label. The other lists have an entry for each cell."""

    sizes: Column[Count]
    place: Column[float]
    share: Column[NotNegative]
    z: dict[str, Column[float]]


@with_config(STRICT)
class StoredBreakdown(TypedDict):
    labels: Column[str | None]
    figures: dict[str, StoredMoments]
    by_cluster: NotRequired[StoredCells]
    by_position: NotRequired[StoredCells]
    by_time: NotRequired[StoredCells]
    time_level: NotRequired[GridLevel]


@with_config(STRICT)
class StoredHashes(TypedDict):
    smallest: Column[Count]
    has_repeats: bool


@with_config(STRICT)
class StoredRowCounts(TypedDict):
    smallest: Column[Count]
    counts: Column[Count]


@with_config(STRICT)
class StoredLevel(TypedDict):
    mean: float
    deviation: NotNegative


@with_config(STRICT)
class StoredNeighbours(TypedDict):
    correlations: dict[str, Column[Correlation]]
    trend: Annotated[Column[float], Field(max_length=2)]
    roughness: dict[str, NotNegative]
    levels: dict[str, StoredLevel]


@with_config(STRICT)
class StoredTimeline(TypedDict):
    level: GridLevel
    first: Column[float]
    last: Column[float]
    figures: dict[str, StoredMoments]


@with_config(STRICT)
class StoredTally(TypedDict):
    whole: StoredBreakdown
    segments: dict[str, StoredBreakdown]
    clusters: NotRequired[Column[str | None]]
    neighbours: NotRequired[StoredNeighbours]
    times: NotRequired[StoredHashes]
    timeline: NotRequired[StoredTimeline]


@with_config(STRICT)
class StoredRow(TypedDict):
    row: Count
    row_id: str | None
    source: str | None
    y_true: float
    y_pred: float
    weight: Positive
    baseline: float | None
    segments: dict[str, str | None]


@with_config(STRICT)
class StoredShard(TypedDict):
    name: str | None
    digest: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    rows: Count
    is_telling: bool


@with_config(STRICT)
class StoredTimeScale(TypedDict):
    kind: TimeKind
    zone: str | None


@with_config(STRICT)
class StoredSummary(TypedDict):
    """Made by summarize or merge. Store it or pass it on unchanged."""

    format: Literal[2]
    fields: Column[Literal["baseline", "sample_weight", "cluster", "time", "row_id"]]
    lags: NotRequired[Count]
    independent: bool
    names: dict[str, str]
    bins: dict[str, str]
    sort_keys: dict[str, Column[str]]
    time_scale: NotRequired[StoredTimeScale]
    n: Count
    dropped: Count
    unscored: Count
    unexplained: Count
    has_format_1_shard: bool
    shards: Column[StoredShard]
    ids: NotRequired[StoredHashes]
    row_counts: NotRequired[StoredRowCounts]
    scored: StoredTally
    overlap: NotRequired[StoredTally]
    worst_limit: Count
    worst_rows: Column[StoredRow]
    regressed_rows: Column[StoredRow]
