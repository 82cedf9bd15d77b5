"""The data and the options that evaluate, summarize, merge and compare share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Self, get_args

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from sqerr.errors import pointer_to, problem
from sqerr.evaluation.gate import EvaluationRules, RankingRules
from sqerr.evaluation.layout import OUTPUT
from sqerr.evaluation.loss_options import PointLossOptions, UncertaintyData
from sqerr.evaluation.losses import CANDIDATE, Transform
from sqerr.evaluation.segmenting.bands import (
    Bins,
    Cross,
    check_segment_names,
    may_need_edges,
    segment_columns,
    settle_bins,
)
from sqerr.evaluation.segmenting.columns import Period
from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.runs import distinct
from sqerr.schema.fields import (
    INTERNAL,
    WHOLE,
    Baseline,
    BaselineMatrix,
    BucketColumns,
    ClusterColumn,
    IdColumn,
    KeyColumns,
    NamedPredictions,
    PredictionMatrix,
    ScaleColumn,
    ScaleMatrix,
    SegmentColumns,
    Target,
    TargetMatrix,
    TimeColumn,
    TimeFormat,
    WeightColumn,
    named_columns,
)
from sqerr.schema.labels import Labels
from sqerr.schema.limits import MAX_SEGMENTS, check_limit
from sqerr.schema.numbers import refuse_where
from sqerr.schema.requests import (
    Missing,
    PredictionsRequest,
    Request,
    RowsRequest,
    as_matrix,
    missing_field,
    unlike_shapes,
    weights_field,
)
from sqerr.schema.times import Times

STATED = ("sigma", "baseline_sigma", "lower", "upper")
# A row that only these lack is scored, but not compared.
OF_THE_BASELINE = ("baseline", "baseline_sigma")

MAX_WORST_ROWS = 1_000
MAX_MODELS = 200
# These keep a service's worker within its memory, as benchmarks/resilience.py shows.
MAX_CELLS = 1_000_000  # of several outputs
MAX_SPREAD_BYTES = 80_000_000  # of labels and features, which are copied for each output
MAX_SEGMENT_VALUES = 20_000_000  # rows × segment columns, crosses included
_RUN_IN_PROCESS = "Send fewer rows, or run in process."

WorstRows = Annotated[
    int, Field(ge=0, le=MAX_WORST_ROWS, description="How many of the worst rows to list."), WHOLE
]

Confidence = Annotated[float, Field(gt=0, lt=1, description="Of all intervals and verdicts.")]


def check_segment_count(count: int) -> None:
    """Refuse more segments than an evaluation takes."""
    cure = "Use columns with fewer distinct labels, or put their values into bins."
    check_limit(count, MAX_SEGMENTS, "segments", cure, "/segments")


class RowOptions(Request):
    """What can be said of the rows without a column, also when their summaries are merged."""

    allow_unused_targets: bool = Field(
        False,
        description="A joined table may have targets that no row uses, as with late labels or a "
        "holdout. Otherwise they fail any gate.",
    )
    lags: Annotated[int, Field(ge=0, le=2**53), WHOLE] | None = Field(
        None,
        description="Over how many times dependence reaches, such as twice the forecast horizon. "
        "Without `time`, a row's position is its time.",
    )
    independent: bool = Field(
        False, description="Take rows as independent, whatever their columns or their order show."
    )


def check_independence(*, independent: bool, has_cluster: bool, lags: int | None) -> None:
    """Refuse rows that are declared both independent and dependent."""
    if independent and (has_cluster or lags is not None):
        other = "cluster" if has_cluster else "lags"
        detail = f"`{other}` says that rows depend on each other. Leave out one of the two."
        raise problem("conflicting-fields", detail, "/independent")


class Scaling(RowsRequest):
    """What the scored rows and their history are rescaled by alike."""

    season: Annotated[int, Field(ge=1, le=2**31), WHOLE] | None = Field(
        None,
        description="Over how many steps the differences in `history` are taken, 1 by default. "
        "Beside `scale`, it says that the scales were made so.",
    )
    transform: Transform | None = Field(
        None, description="Of the target and the predictions. With log1p, `rmse` is the RMSLE."
    )

    def check_domain(self, kept: Ints | None) -> None:
        """Refuse a kept row whose scale is not positive, or that has no logarithm."""
        for pointer, column in self.row_fields():
            role = self.role_at(pointer)
            if not isinstance(column, np.ndarray):
                continue
            if role == "scale":
                is_bad = column <= 0
                detail = "a scale must be positive. Leave it blank where there is none."
            elif self.transform and role in ("target", "prediction"):
                is_bad = column <= -1
                detail = "log1p takes only values above -1. Raise it, or leave out `transform`."
            else:
                continue
            if kept is not None and is_bad.any():
                is_bad[~np.isin(np.arange(len(column)), kept)] = False
            refuse_where(is_bad, "out-of-domain", detail, pointer)


class Context(Scaling, RowOptions):
    """What is known of each row beside its target, its weight and the models' predictions."""

    baseline: Baseline | None = Field(
        None,
        description="Another model's predictions, to compare, or one number for every row. "
        "A row that only it lacks is still scored, under `missing` drop.",
    )
    cluster: ClusterColumn | None = Field(None, description="Rows with one label are dependent.")
    time: TimeColumn | None = Field(
        None,
        description="A number, a date or a timestamp. Rows near in time are dependent. "
        "They may come in any order, and share a time.",
    )
    origin: TimeColumn | None = Field(
        None,
        description="When each forecast was made, such as a cutoff. It adds the segment column "
        "`horizon`: the steps from there to `time`. With `history`, each has its own scales.",
    )
    segments: SegmentColumns | None = Field(None, description="Labels to break the result down by.")
    bins: Bins | None = Field(
        None,
        description="Segment name to a count of bands of equal size, a list of edges, or a period. "
        "A band holds its lower edge. A column of measurements gets five bands by default, and "
        "`none` keeps it as labels.",
    )
    cross: Cross | None = Field(
        None, description="Lists of segment names. Each gives a segment for every combination."
    )
    row_id: IdColumn | None = Field(
        None,
        description="Names the rows. Rows with one id are a cluster, if `cluster` is absent. "
        "A join's one key is the default.",
    )
    scale: ScaleColumn | None = Field(
        None,
        description="A positive number for each row, which divides its errors. It must come from "
        "other rows than those that are scored.",
    )
    time_format: TimeFormat = None
    keys: Annotated[KeyColumns | None, INTERNAL] = Field(
        None, description="Further columns by which to find listed rows again. A join fills it in."
    )
    unused_targets: Annotated[int, Field(ge=0, le=2**53), WHOLE, INTERNAL] = Field(
        0,
        description="How many more targets there are, in no row. A join fills it in.",
    )
    buckets: Annotated[BucketColumns | None, INTERNAL] = Field(
        None,
        description="Other columns that may show dependence, each as a number from 0 to 255 that "
        "equal values share. A table fills it in.",
    )
    date_buckets: Annotated[BucketColumns | None, INTERNAL] = Field(
        None,
        description="The same for columns of dates, as whole numbers that rise with the date.",
    )

    label_counts: Annotated[dict[str, Annotated[int, Field(ge=0, le=2**53)]] | None, INTERNAL] = (
        Field(None, description="How many labels each of `buckets` has, where that is known.")
    )

    @property
    def given_fields(self) -> set[str]:
        """Return the names of the data fields that hold something."""
        values = ((name, getattr(self, name)) for name in self.data_fields())
        return {
            name
            for name, each in values
            if each is not None and not (isinstance(each, dict) and not each)
        }

    def without_segments(self) -> Self:
        """Return the same request, for all its rows as one group."""
        return self.model_copy(update={"segments": None, "cross": None, "bins": None})

    @model_validator(mode="before")
    @classmethod
    def _read_dates(cls, fields: Any) -> Any:
        if not (isinstance(fields, dict) and isinstance(pattern := fields.get("time_format"), str)):
            return fields
        from sqerr.schema.labels.dates import check_pattern
        from sqerr.schema.labels.measures import iso_texts

        def in_iso(values: Any, pointer: str) -> Labels:
            return Labels(iso_texts(Labels.of(values, pointer).column, check_pattern(pattern)))

        # Without the pattern, which must not be applied again if the request goes to a service.
        fields = {name: value for name, value in fields.items() if name != "time_format"}
        for name in ("time", "origin"):
            if (times := fields.get(name)) is not None and not isinstance(times, Times):
                fields[name] = in_iso(times, f"/{name}")
        if isinstance(bins := fields.get("bins"), dict) and fields.get("segments") is not None:
            periods = [name for name, rule in bins.items() if rule in get_args(Period)]
            fields["segments"] = {
                name: in_iso(values, pointer_to("segments", name)) if name in periods else values
                for name, values in named_columns(fields["segments"], "/segments").items()
            }
        return fields

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        check_segment_names(self.segments, self.bins, self.cross)
        has_cluster = self.cluster is not None
        check_independence(independent=self.independent, has_cluster=has_cluster, lags=self.lags)
        if self.origin is not None and self.time is None:
            detail = "this needs `time`, for which each forecast was made. Give that too."
            raise problem("conflicting-fields", detail, "/origin")
        if self.season is not None and self.scale is None:
            detail = "this says how to take scales from `history`. Give that too."
            raise problem("conflicting-fields", detail, "/season")
        return self

    def check_segment_labels(self, rows: int) -> None:
        """Refuse too many labels in segment columns. A cross costs as much memory as a column."""
        what = "labels in segment columns and crosses"
        labels = rows * self._segment_columns
        check_limit(labels, MAX_SEGMENT_VALUES, what, _RUN_IN_PROCESS, "/segments")

    def check_cluster_sums(self, limit: int, *, ids_can_cluster: bool) -> None:
        """Refuse too many sums. Each cluster has one, and so has each segment's part of it."""
        clusters, pointer = self.cluster, "/cluster"
        if clusters is None and ids_can_cluster and not self.independent:
            clusters, pointer = self.row_id, "/row_id"
        if clusters is None or len(clusters) * (1 + self._segment_columns) <= limit:
            return
        if self.cluster is None and clusters.distinct == len(clusters):
            return
        cells = clusters.distinct
        what = "clusters" + " and pairs of a segment and a cluster" * bool(self.segments)
        bins = settle_bins([self.segments], self.bins)
        for column in segment_columns(self.segments, bins, self.cross).values():
            keys = column.labels.codes.astype(np.int64) * clusters.distinct + clusters.codes
            cells += len(distinct(keys))
        check_limit(cells, limit, what, _RUN_IN_PROCESS, pointer)

    @property
    def _segment_columns(self) -> int:
        return len(self.segments or ()) + len(self.cross or ())


def settled_options(first: Context, read_all: Callable[[], Iterable[Context]]) -> dict[str, Any]:
    """Return the bins of a stream, as `Reducer.settle` does."""
    if not first.segments:
        return {}
    if may_need_edges(first.segments, first.bins):
        return {"bins": settle_bins((each.segments for each in read_all()), first.bins)}
    return {"bins": dict.fromkeys(first.segments, "none") | (first.bins or {})}


class EvaluationData(UncertaintyData, Context, PredictionsRequest):
    """The rows of one model."""

    y_true: TargetMatrix = Field(
        description="The observed values: a vector, or a column an output. Several outputs are the "
        "segment column `output`, and each cell then counts as a row."
    )
    y_pred: PredictionMatrix = Field(description="The predictions, in the same shape.")
    baseline: BaselineMatrix | None = Context.model_fields["baseline"]  # type: ignore[assignment]
    scale: ScaleMatrix | None = Context.model_fields["scale"]  # type: ignore[assignment]

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        for name in ("y_true", "y_pred", "baseline", "scale", *STATED):
            if (values := getattr(self, name)) is None:
                continue
            if values.ndim == 2 and values.shape[1] == 1:
                vars(self)[name] = values = values[:, 0]
            if values.shape != self.y_true.shape and (name, values.ndim) != ("scale", 1):
                raise unlike_shapes(self.y_true, values, f"/{name}")
        self.check_uncertainty(
            has_baseline=self.baseline is not None, has_transform=bool(self.transform)
        )
        if self.outputs > 1 and OUTPUT in (self.segments or ()):
            detail = "the outputs are a segment column of this name. Rename this one."
            raise problem("conflicting-fields", detail, f"/segments/{OUTPUT}")
        return self

    @property
    def outputs(self) -> int:
        """Return the number of targets in a row."""
        return int(as_matrix(self.y_true).shape[1])

    @property
    def given_fields(self) -> set[str]:
        """Return the names of the data fields that hold something. Outputs are segments."""
        return super().given_fields | ({"segments"} if self.outputs > 1 else set())

    def check_cluster_sums(self, limit: int, *, ids_can_cluster: bool) -> None:
        """With several outputs, each cell is a row, with sums of its own and copies of labels."""
        if self.outputs > 1:
            check_limit(self.y_true.size, MAX_CELLS, "cells", _RUN_IN_PROCESS, "/y_true")
            size = sum(c.column.nbytes for _, c in self.row_fields() if isinstance(c, Labels))
            what = "bytes of labels and features, times the outputs,"
            check_limit(size * self.outputs, MAX_SPREAD_BYTES, what, _RUN_IN_PROCESS, "/y_true")
            sums = self.y_true.size * (1 + self._segment_columns)
            check_limit(
                sums, limit, "cells, times their segment columns", _RUN_IN_PROCESS, "/y_true"
            )
        if self.sigma is not None or self.lower is not None:
            limit //= 4  # each sum then has the figures of the intervals too
        elif self.loss != "squared":
            limit //= 2
        super().check_cluster_sums(limit, ids_can_cluster=ids_can_cluster)

    @property
    def predictions(self) -> Mapping[str, Floats]:
        """Return each model's predictions, by name."""
        return {CANDIDATE: self.y_pred}


class _ManyPredictions(RowsRequest):
    y_true: Target = Field(description="The observed values.")
    models: NamedPredictions = Field(description=f"The predictions of 2 to {MAX_MODELS} models.")
    sample_weight: WeightColumn | None = weights_field()
    missing: Missing = missing_field()


class RankingData(PointLossOptions, Context, _ManyPredictions):
    """The rows of several models."""

    @property
    def predictions(self) -> Mapping[str, Floats]:
        """Return each model's predictions, by name."""
        return self.models

    @model_validator(mode="after")
    def _has_models_to_rank(self) -> Self:
        if len(self.models) < 2:
            detail = "a ranking takes at least two models. For one, use evaluate."
            raise problem("invalid-value", detail, "/models")
        check_limit(len(self.models), MAX_MODELS, "models", "Send fewer.", "/models")
        return self


class RankingOptions(RankingRules):
    """How a summary of several models is judged."""

    confidence: Confidence = 0.95


def _summary_in(given: Any) -> Any:
    """An answer of summarize or merge stands for its summary."""
    if given is None:
        return None
    found = given.get("summary", given) if isinstance(given, dict) else getattr(given, "summary", 0)
    if not isinstance(found, dict) or "format" not in found:
        detail = "this is no summary. Give the answer of summarize or merge for the earlier rows."
        raise problem("invalid-summary", detail, "/reference")
    return found


class EvaluationOptions(EvaluationRules):
    """How a summary of one model is judged."""

    confidence: Confidence = 0.95
    worst_rows: WorstRows = 10
    reference: Annotated[dict[str, Any], BeforeValidator(_summary_in)] | None = Field(
        None, description="The summary of an earlier period, against which `drift` is measured."
    )
    looks: Annotated[int, Field(ge=1, le=10**6), WHOLE] = Field(
        1, description="How many times this gate will be run. They share the drift's risk."
    )

    @model_validator(mode="after")
    def _looks_are_at_a_reference(self) -> Self:
        if self.looks > 1 and self.reference is None:
            detail = "this shares the risk of `drift` alone. Add `reference`, or leave it out."
            raise problem("conflicting-fields", detail, "/looks")
        return self

    @property
    def given_options(self) -> set[str]:
        """Return the options that a rule may need, where they are given."""
        return set() if self.reference is None else {"reference"}
