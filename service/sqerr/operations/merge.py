from dataclasses import replace
from typing import Any

from pydantic import Field

from sqerr.errors import problem
from sqerr.evaluation.answers.drift import check_same_target
from sqerr.evaluation.answers.evaluation import evaluation_of
from sqerr.evaluation.formats import StoredSummary, load, store
from sqerr.evaluation.merging import merge_checked, notes_on_names
from sqerr.evaluation.requests import EvaluationOptions, RowOptions
from sqerr.evaluation.results import Evaluation
from sqerr.operations.base import Operation
from sqerr.operations.summarize import SUMMARIZE
from sqerr.schema.results import note

_UNSEEN = (
    "Summaries hold few of the columns that nobody named, so subjects that recur from one to the "
    "next can go unseen. If any do, summarize with `cluster`. If none do, give `independent`."
)


class MergeRequest(EvaluationOptions, RowOptions):
    declined = dict.fromkeys(
        ["features", "explain", "no_worse_slices"],
        "a summary holds no features to search. Give this to evaluate, with the rows.",
    )

    summaries: list[StoredSummary] = Field(
        min_length=1,
        description="From summarize or merge, in the order of their rows. Older formats open too.",
    )
    names: dict[str, str] | None = Field(
        None, description="What to call each field in text and reports, in place of stored names."
    )


class MergeResult(Evaluation):
    summary: StoredSummary = Field(description="Of all the parts, to merge further.")


def merge(request: MergeRequest) -> MergeResult:
    """Merge summaries into the answer that evaluate gives for all their rows.

    Moments pool without loss, in any order and as a tree:

        mean = Σ Wᵢ meanᵢ / Σ Wᵢ
        second = Σ Wᵢ (secondᵢ + (meanᵢ − mean)²) / Σ Wᵢ

    The answer agrees with evaluate to 1e-12, but calibration is null, as it needs all rows at once.
    Where a test rests on the rows' order alone, it is close to evaluate's, and the order of the
    summaries counts. The same rows twice are refused.
    """
    parts = [load(stored, f"/summaries/{at}") for at, stored in enumerate(request.summaries)]
    merged = merge_checked(parts, request)
    merged = replace(merged, names=merged.names | (request.names or {}))
    for part in parts if request.reference else ():
        check_same_target(part.names | (request.names or {}), request.reference or {})
    request.check_rules(
        merged.layout.fields | ({"segments"} if merged.segments else set()) | request.given_options,
        merged.layout.loss,
    )
    if not merged.n:
        raise problem("no-rows", "no part has a usable row. Add one that has.", "/summaries")
    result = evaluation_of(merged, request)
    result.notes += notes_on_names(parts)
    is_decided = result.comparison and result.comparison.verdict in ("better", "worse")
    if len(parts) > 1 and is_decided and merged.layout.is_screened and not result.dependent_on:
        result.notes.append(note("needs-all-rows", "dependent_on", _UNSEEN))
    return MergeResult.model_construct(**vars(result), summary=store(merged))


def _example() -> dict[str, Any]:
    shards = SUMMARIZE.example_request, {"y_true": [6, 2], "y_pred": [5, 5], "worst_rows": 1}
    parts = [SUMMARIZE.run(SUMMARIZE.request.parse(shard)).summary for shard in shards]
    return {"summaries": parts, "worst_rows": 1, "max_rmse": 2}


MERGE = Operation(
    "merge",
    MergeRequest,
    MergeResult,
    merge,
    example=_example,
    command_example="part*.json --max-rmse 0.3",
    size_cure=(
        "Merge in stages: merge a few neighbouring summaries at a time, then the summary of each "
        "answer, in order. For smaller summaries, give summarize cluster or independent."
    ),
)
