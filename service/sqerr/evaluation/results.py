"""The answer of an evaluation."""

from typing import Annotated, Literal

from pydantic import Field, PrivateAttr

from sqerr.evaluation.decomposition import Decomposition
from sqerr.evaluation.inference import Verdict
from sqerr.evaluation.sample import Sample
from sqerr.evaluation.scores import Scores
from sqerr.schema.results import Record, Result

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]
Method = Literal["paired_t", "cluster_jackknife", "diebold_mariano"]


class WorstRow(Record):
    row: int = Field(description="Its number in the input or in its source, from 0.")
    row_id: str | None
    source: str | None = Field(description="The shard or file.")
    y_true: float
    y_pred: float
    share: float | None = Field(description="Its part of the total weighted squared error.")


class Comparison(Record):
    baseline_mse: float
    difference: float = Field(description="Candidate − baseline. Negative is better.")
    relative_change: float | None = Field(description="`difference` / `baseline_mse`.")
    standard_error: float | None
    interval: Interval | None = Field(description="Of `difference`.")
    p_value: float | None = Field(description="Two-sided.")
    method: Method
    verdict: Verdict


class SegmentComparison(Comparison):
    adjusted_p_value: float | None = Field(
        description="Holm's, over all tested segments. It decides `verdict`."
    )


class Segment(Record):
    column: str
    value: str | None = Field(description="The label. Blank labels are the segment null.")
    n: int
    mse: float
    mean_error: float
    share: float | None = Field(description="Its part of the total weighted squared error.")
    comparison: SegmentComparison | None

    @property
    def name(self) -> str:
        return f"{self.column} = {'(blank)' if self.value is None else self.value}"


class Check(Record):
    rule: str
    passed: bool
    detail: str = Field(description="The reason, in words and figures.")


class Gate(Record):
    passed: bool
    checks: list[Check]


class Evaluation(Result):
    gate: Gate | None = Field(description="Null without rules. A failed gate is still status 200.")
    comparison: Comparison | None = Field(description="Null without `baseline`.")
    scores: Scores
    confidence: float
    method: Method = Field(description="What the intervals and tests assume of the rows.")
    mse_interval: Interval | None = Field(description="Corrected for skewness. Never below 0.")
    rmse_interval: Interval | None
    decomposition: Decomposition
    segments: list[Segment] = Field(description="By column, in order of first appearance.")
    worst_rows: list[WorstRow]

    # Rows for the report's charts. No answer or summary holds them.
    _sample: Sample | None = PrivateAttr(None)

    @property
    def sample(self) -> Sample | None:
        return self._sample
