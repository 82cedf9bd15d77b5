"""The data and the options of an evaluation."""

from typing import Annotated

from pydantic import Field

from sqerr.core.runs import distinct
from sqerr.errors import problem
from sqerr.evaluation.summary import cell_keys
from sqerr.schema.fields import WHOLE, LabelColumn, LabelColumns, Vector
from sqerr.schema.limits import check_limit
from sqerr.schema.requests import PredictionsRequest, Request

MAX_SEGMENTS = 10_000
MAX_WORST_ROWS = 1_000
NO_LAGS = (
    "lags needs all rows in order, and a summary has none. Use evaluate, or cluster by period."
)

WorstRows = Annotated[
    int, Field(ge=0, le=MAX_WORST_ROWS, description="How many of the worst rows to list."), WHOLE
]


def check_segment_count(count: int) -> None:
    cure = "Use columns with fewer distinct labels."
    check_limit(count, MAX_SEGMENTS, "segments", cure, "/segments")


class EvaluationData(PredictionsRequest):
    baseline: Vector | None = Field(None, description="Another model's predictions, to compare.")
    cluster: LabelColumn | None = Field(None, description="Rows with one label are dependent.")
    segments: LabelColumns | None = Field(None, description="Labels to break the result down by.")
    row_id: LabelColumn | None = Field(None, description="Names the rows in `worst_rows`.")

    def check_cluster_sums(self, most_sums: int) -> None:
        if self.cluster is None:
            return
        sums = clusters = self.cluster.distinct
        for labels in (self.segments or {}).values() if self.baseline is not None else ():
            sums += len(distinct(cell_keys(labels.codes, self.cluster.codes, clusters)))
        what = "clusters and pairs of a segment and a cluster"
        check_limit(sums, most_sums, what, "Send fewer rows, or run in process.", "/cluster")


class EvaluationOptions(Request):
    confidence: float = Field(0.95, gt=0, lt=1, description="Of all intervals and verdicts.")
    worst_rows: WorstRows = 10
    max_mse: float | None = Field(None, ge=0, description="Gate: the MSE is at most this.")
    max_rmse: float | None = Field(None, ge=0, description="Gate: the RMSE is at most this.")
    min_r2: float | None = Field(None, le=1, description="Gate: R² is at least this.")
    require_better: bool = Field(False, description="Gate: the verdict is `better`.")
    max_mse_increase: float | None = Field(
        None,
        ge=-1,
        description="Gate: the difference's interval ends at or below this fraction of the "
        "baseline's MSE.",
    )
    no_worse_segments: bool = Field(
        False, description="Gate: at least one segment was tested, and none is `worse`."
    )

    def check_rules(self, *, has_baseline: bool, has_segments: bool) -> None:
        is_set = {
            "require_better": self.require_better,
            "max_mse_increase": self.max_mse_increase is not None,
            "no_worse_segments": self.no_worse_segments,
        }
        for rule in filter(is_set.get, is_set):
            if not has_baseline or (rule == "no_worse_segments" and not has_segments):
                detail = f"this rule needs {'segments' if has_baseline else 'baseline'}."
                raise problem("conflicting-fields", f"{detail} Add that field.", f"/{rule}")
