"""The answer of an evaluation."""

from typing import Annotated, Literal

from pydantic import Field

from sqerr.core.evaluation.inference import Verdict
from sqerr.operations.decompose import Decomposition
from sqerr.operations.score import Scores
from sqerr.schema.models import Part, Result

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]
Method = Literal["paired_t", "cluster_jackknife", "diebold_mariano"]


class WorstRow(Part):
    row: int = Field(description="Its number in the input or in its source, from 0.")
    row_id: str | None
    source: str | None = Field(description="The shard or file.")
    y_true: float
    y_pred: float
    share: float | None = Field(description="Its part of the total weighted squared error.")


class Comparison(Part):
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


class Segment(Part):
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


class Check(Part):
    rule: str
    passed: bool
    detail: str = Field(description="The reason, in words and figures.")


class Gate(Part):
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
