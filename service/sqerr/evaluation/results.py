"""The answers of evaluate, merge and compare."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from pydantic import Field, PrivateAttr

from sqerr.errors import Fault, GateFailedError, quoted
from sqerr.evaluation.decomposition import Decomposition
from sqerr.evaluation.losses import Loss, LossName, Transform
from sqerr.evaluation.sample import Sample
from sqerr.evaluation.scores import Scores
from sqerr.schema import flat
from sqerr.schema.origins import Origin
from sqerr.schema.results import Record, ReportedResult

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]
ClusterMeanRmse = Annotated[
    float | None,
    Field(
        description="The plain mean of the RMSE of each `cluster`, or each cluster and `origin`. "
        "With `history`, the mean RMSSE."
    ),
]
RelativeInterval = Annotated[list[float | None], Field(min_length=2, max_length=2)]
Method = Literal["paired_t", "cluster_jackknife", "diebold_mariano", "panel"]
WidthVerdict = Literal["too_narrow", "too_wide", "inconclusive"]
MeanLoss = Annotated[float, Field(description="The mean of `loss`, which by default is the MSE.")]
ClusterMeanLoss = Annotated[
    float | None,
    Field(
        description="The plain mean of the mean loss of each `cluster`, or cluster and `origin`."
    ),
]
Verdict = Literal["better", "worse", "inconclusive", "identical"]

# A difference this small beside the MSE can come from the rounding of the predictions alone.
NEGLIGIBLE = 2.0**-44
_REPEATED = re.compile(r"each target appears [\d,]+ times\.$")


def is_negligible(difference: float, baseline: float) -> bool:
    """Return whether two mean losses differ, but by no more than rounding."""
    return 0 < abs(difference) < NEGLIGIBLE * baseline


class Check(Record):
    """The outcome of one rule of the gate."""

    rule: str
    passed: bool
    detail: str = Field(description="The reason, in words and figures.")
    value: float | None = Field(description="The figure that the rule holds to its limit.")
    limit: float | None = Field(description="A percentage is given as a fraction.")

    def __bool__(self) -> bool:
        return self.passed


class Gate(Record):
    """The decision on a release, which passes if every check does."""

    passed: bool
    checks: list[Check]

    def __bool__(self) -> bool:
        return self.passed


class GatedResult(ReportedResult):
    """An answer with verdicts, which rules can turn into a pass or a failure."""

    gate: Gate | None = Field(description="Null without rules. A failed gate is still status 200.")
    confidence: float
    method: Method = Field(description="What the intervals and tests assume of the rows.")
    method_reason: str = Field(description="Why that method was used, as a sentence.")
    dependent_on: list[str] = Field(
        description="The columns that the tests took as clusters or time, declared or found."
    )
    holds_for: str = Field(
        description="Which new rows, clusters or times the intervals speak of, as a sentence."
    )
    only_on: str | None = Field(
        description='Such as "on these 4 dates", where the times were too few beside the clusters '
        "to speak of other times."
    )
    advice: str | None = Field(
        description="What would settle an inconclusive comparison with the baseline."
    )
    ordered_columns: list[str] = Field(
        description="The segment columns with an order of their own: bands and periods."
    )
    loss: LossName = Field(description="What the verdicts, slices and ranking rest on.")
    quantile: float | None = Field(description="Of the pinball loss.")
    transform: Transform | None = Field(description="Every figure is of values so transformed.")
    scaled: bool = Field(description="Every figure is of errors divided by their rows' scales.")
    season: int | None = Field(description="The steps of the differences that the scales are from.")

    @property
    def is_by_history(self) -> bool:
        """Return whether the errors are in units of each series' own steps, as in the RMSSE."""
        return self.season is not None and not self.transform

    @property
    def loss_title(self) -> str:
        """Return what text and reports call the mean loss, such as MSE or MASE."""
        return Loss(self.loss, self.quantile).title(is_by_history=self.is_by_history)

    def name_repeats(self, column: str) -> None:
        if _REPEATED.search(self.holds_for):
            self.holds_for = f"{self.holds_for[:-1]}, told apart by {quoted(column)}."

    def __bool__(self) -> bool:
        """Return False where the gate failed, so that `assert result` works."""
        return self.gate is None or self.gate.passed

    def raise_for_gate(self) -> None:
        """Raise `GateFailedError` with the reasons, unless there is a gate and it passed."""
        if self.gate is None:
            reasons = [Fault("", "No rule was given, so there is no gate to pass. Add a rule.")]
        else:
            failed = (check for check in self.gate.checks if not check.passed)
            reasons = [Fault(f"/{check.rule}", check.detail) for check in failed]
        if reasons:
            raise GateFailedError("gate-failed", reasons)


class Comparison(Record):
    """A model against the baseline. The verdict rests on the ratio of their mean losses."""

    n: int = Field(description="The rows that both models predicted. All figures here cover those.")
    mse: float = Field(description="The candidate's.")
    baseline_mse: float
    mean_loss: MeanLoss
    baseline_mean_loss: float
    difference: float = Field(description="Of the mean losses. Negative is better.")
    relative_change: float | None = Field(description="`difference` / `baseline_mean_loss`.")
    relative_interval: RelativeInterval | None = Field(
        description="Of `relative_change`. Never below −1. An end without a bound is null."
    )
    standard_error: float | None = Field(description="Of `difference`.")
    interval: Interval | None = Field(description="Of `difference`.")
    p_value: float | None = Field(description="Two-sided, for a ratio of 1.")
    method: Method
    verdict: Verdict


class AdjustedComparison(Comparison):
    """One of several comparisons, whose verdict allows for their number."""

    adjusted_p_value: float | None = Field(
        description="Holm's, over all tested segments or models. It decides `verdict`."
    )


class SegmentComparison(AdjustedComparison):
    """The comparison within one segment."""

    plainly_worse: bool = Field(
        description="The loss is too far above the baseline's for any dependence between rows to "
        "excuse it. That fails `no_worse_segments`, whatever the verdict.",
    )


class NamedSegment(Record):
    """The rows that have one label in a segment column."""

    column: str
    value: str | None = Field(description="The label. Blank labels are the segment null.")
    n: int

    @property
    def name(self) -> str:
        """Return the column and the label, as text shows them."""
        return f"{self.column} = {'(blank)' if self.value is None else self.value}"


class Segment(NamedSegment):
    """The candidate's errors in one segment."""

    mse: float
    rmse: float
    mae: float | None = Field(description="Null only from summaries of format 1.")
    mean_loss: MeanLoss
    mse_interval: Interval | None
    mean_error: float
    share: float | None = Field(description="Its part of the total weighted squared error.")
    comparison: SegmentComparison | None = Field(
        description="Null where the baseline predicted none of its rows."
    )


class WorstRow(Record):
    """A row that an answer lists, with what it takes to find it again."""

    row: int = Field(description="Its number in the input or in its source, from 0.")
    row_id: str | None
    source: str | None = Field(description="The shard or file.")
    time: float | str | None = Field(description="A number, or an ISO date or timestamp.")
    keys: dict[str, str | None] | None = Field(description="Its value in each key of a join.")
    y_true: float
    y_pred: float
    baseline: float | None
    segments: dict[str, str | None] = Field(description="Its label in each segment column.")
    share: float | None = Field(description="Its part of the total weighted squared error.")


class Span(Record):
    """The errors in one stretch of time."""

    start: float | str = Field(description="Its first time: a number, or an ISO date or timestamp.")
    end: float | str = Field(description="Its last time.")
    n: int
    mse: float
    baseline_mse: float | None = Field(description="Over the rows that the baseline predicted.")
    mean_error: float


class Finding(Record):
    """A slice of the rows in which the model fails."""

    conditions: list[str] = Field(description="Given to `where`, they select the slice's rows.")
    n: int
    ratio: float | None = Field(
        description="Its loss over the baseline's there or, without one, over that of other rows "
        "with predictions of the same size. Null where it has no bound, as against a loss of 0."
    )
    ratio_interval: Interval | None
    adjusted_p_value: float = Field(description="From rows that had no part in the search.")


class SliceSearch(Record):
    """What was searched for slices."""

    features: list[str]
    n: int = Field(description="The rows searched, which of a long stream are a sample.")
    detectable_ratio: float | None = Field(
        description="A slice of a tenth of the rows is likely to be missed below this ratio. Null "
        "where no slice could have been found."
    )


class Change(Record):
    """A step in the MSE or, with a baseline, in the ratio of the two MSEs."""

    time: float | str = Field(description="The first time after the step.")
    ratio: float | None = Field(description="The level after, over that before. Null from 0.")
    p_value: float


class WorstRun(Record):
    """The run of times in which the model did worst. It is a plain figure, and no test."""

    start: float | str = Field(description="Its first time.")
    end: float | str = Field(description="Its last time.")
    ratio: float | None = Field(
        description="Its MSE over that of all other times. With a baseline, each is over the "
        "baseline's. Null where it has no bound."
    )


class RecentDrift(Record):
    """The run of latest times that most surely rose, against the reference's typical time."""

    since: float | str = Field(description="Its first time.")
    relative_change: float = Field(description="Of the MSE of its typical time.")
    relative_interval: RelativeInterval = Field(
        description="Each end is one-sided, and widened for `looks`."
    )
    detectable_change: float | None = Field(
        description="The least rise of the latest time alone that would likely fail `max_drift`."
    )


class Drift(Record):
    """The MSE against that of an earlier period."""

    reference_mse: float
    relative_change: float | None = Field(description="Null where `reference_mse` is 0.")
    relative_interval: RelativeInterval | None = Field(
        description="Widened for `looks`. An end without a bound is null."
    )
    verdict: Verdict
    recent: RecentDrift | None = Field(
        description="Null unless both have `time`, and the reference has 8 times or more."
    )
    plainly_worse: bool = Field(
        description="The MSE has risen too far for any dependence between rows to excuse it. That "
        "fails `max_drift`, whatever the verdict."
    )
    detectable_change: float | None = Field(
        description="The least rise in all these rows that would likely fail `max_drift`, or show "
        "without that rule. Null where none would."
    )


class IntervalCoverage(Record):
    """How many of the targets lie in the model's intervals of one level."""

    level: float = Field(description="The probability that the model states.")
    observed: float = Field(description="The weighted share of the rows.")
    interval: Interval | None = Field(description="Of `observed`.")


class Uncertainty(Record):
    """Whether the candidate's own intervals are as wide as its errors need."""

    verdict: WidthVerdict = Field(
        description="By the interval of `sigma_factor`, or by that of the bounds' coverage."
    )
    sigma_factor: float | None = Field(
        description="The root mean square of error / sigma: the factor that would mend sigma."
    )
    sigma_factor_interval: Interval | None
    coverage: list[IntervalCoverage] = Field(
        description="With `sigma`, at 50%, 80% and 95%. With bounds, at their own level."
    )
    mean_nll: float | None = Field(
        description="With `sigma`: the Gaussian negative log-likelihood."
    )
    mean_width: float | None = Field(description="With bounds: the mean of `upper` − `lower`.")


class Evaluation(GatedResult):
    """The answer of `evaluate`: how good one model is, and whether it beats its baseline."""

    comparison: Comparison | None = Field(description="Null if `baseline` predicted no row.")
    scores: Scores
    cluster_mean_rmse: ClusterMeanRmse
    mean_loss: MeanLoss
    cluster_mean_loss: ClusterMeanLoss
    mse_interval: Interval | None = Field(description="Corrected for skewness. Never below 0.")
    rmse_interval: Interval | None
    uncertainty: Uncertainty | None = Field(description="With `sigma`, or `lower` and `upper`.")
    decomposition: Decomposition
    segments: list[Segment] = Field(
        description="By column. Bands and periods are in their own order, and other labels in "
        "order of first appearance."
    )
    timeline: list[Span] | None = Field(description="With `time`: at most 128 spans, in order.")
    change: Change | None = Field(description="With `time`. Null where no step is shown.")
    detectable_change: float | None = Field(
        description="Where no step is shown: the least `ratio` of a rise halfway through the "
        "timeline that would have been. Null under 12 spans."
    )
    worst_run: WorstRun | None = Field(description="With `time`, where no step is shown.")
    drift: Drift | None = Field(description="With `reference`.")
    findings: list[Finding] | None = Field(
        description="With `features` or `explain`: the slices that fail, the surest first."
    )
    slice_search: SliceSearch | None
    worst_rows: list[WorstRow]
    regressed_rows: list[WorstRow] = Field(
        description="The rows where the candidate lost most against the baseline."
    )

    # Rows for the report's charts. No answer or summary holds them.
    _sample: Sample | None = PrivateAttr(None)

    @property
    def sample(self) -> Sample | None:
        """Return the rows that the report draws, if they were at hand."""
        return self._sample

    def set_where(self, conditions: Sequence[str]) -> None:
        """Record the conditions, also in each slice, which lies within the rows that they chose."""
        super().set_where(conditions)
        for finding in (self.findings or []) if conditions else []:
            from sqerr.schema.labels.conditions import narrowed

            finding.conditions = narrowed(conditions, finding.conditions)

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        for listed in (*self.worst_rows, *self.regressed_rows):
            listed.source, listed.row = origin_of(listed.row)


class RankedModel(Record):
    """One model of a ranking."""

    name: str
    scores: Scores
    cluster_mean_rmse: ClusterMeanRmse
    mean_loss: MeanLoss
    cluster_mean_loss: ClusterMeanLoss
    mse_interval: Interval | None = Field(description="Corrected for skewness. Never below 0.")
    in_best_set: bool
    beaten_by: str | None = Field(description="The best of the models that rule it out.")
    gap: float | None = Field(
        description="Its loss over that of `best`, less 1. Null for `best` and against a loss of 0."
    )
    gap_interval: RelativeInterval | None = Field(
        description="Of `gap`. It does not allow for the number of models."
    )
    comparison: AdjustedComparison | None = Field(description="Against `baseline`.")


class RankedSegment(NamedSegment):
    """Each model's MSE in one segment."""

    mse: dict[str, float] = Field(description="Of each model, by name.")
    mean_loss: dict[str, float] = Field(description="Likewise.")


class Ranking(GatedResult):
    """The answer of `compare`: which model is best, and which cannot be told from it."""

    best: str = Field(description="The model with the lowest mean loss.")
    best_set: list[str] = Field(
        description="The models that cannot be ruled out as the best. A baseline counts among "
        "them, under the name of its column."
    )
    models: list[RankedModel] = Field(description="By rising mean loss.")
    segments: list[RankedSegment] = Field(description="In the order that `evaluate` gives them.")

    def metrics(self) -> dict[str, float]:
        """Return the result's numbers as a flat dict, with each model's as `models.NAME.mse`."""
        found = super().metrics()
        names = flat.metric_names(model.name for model in self.models)
        for model in self.models:
            found |= flat.numbers_of(model, f"models.{names[model.name]}.")
        return found
