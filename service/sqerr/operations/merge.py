from typing import Any, ClassVar

from pydantic import Field, ValidationError, field_validator

from sqerr.errors import SqerrError, clipped, problem, problems
from sqerr.evaluation import summary as summaries
from sqerr.evaluation.answer import FromRows, finish
from sqerr.evaluation.requests import NO_LAGS, EvaluationOptions, check_segment_count
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.summary import Summary
from sqerr.evaluation.summary_checks import check_alike, check_summary
from sqerr.evaluation.summary_format import FORMAT, Column, StoredSummary, load, store
from sqerr.operations.base import Operation
from sqerr.operations.summarize import SUMMARIZE
from sqerr.schema.results import note


class MergeRequest(EvaluationOptions):
    declined: ClassVar[dict[str, str]] = {"lags": NO_LAGS}

    summaries: Column[StoredSummary] = Field(min_length=1, description="From summarize or merge.")

    @field_validator("summaries", mode="before")
    @classmethod
    def _known_format(cls, given: Any) -> Any:
        for index, stored in enumerate(given if isinstance(given, list) else ()):
            found = stored.get("format") if isinstance(stored, dict) else None
            if found != FORMAT or isinstance(found, bool):
                detail = f"the format is {clipped(repr(found))}, and this release reads {FORMAT}."
                cure = "Pass the summary field of an answer" if found is None else "Upgrade sqerr"
                raise problem("invalid-summary", f"{detail} {cure}.", f"/summaries/{index}/format")
        return given

    @classmethod
    def _explain(cls, error: ValidationError) -> SqerrError:
        found = super()._explain(error)
        is_inside = found.errors[0].pointer.startswith("/summaries/")
        return problems("invalid-summary", found.errors) if is_inside else found


class MergeResult(Evaluation):
    summary: StoredSummary = Field(description="Of all the parts, to merge further.")


def combine(parts: list[Summary]) -> Summary:
    merged = summaries.merge(parts)
    check_segment_count(sum(len(each.labels) for each in merged.segments.values()))
    return merged


def finish_merged(summary: Summary, options: EvaluationOptions) -> Evaluation:
    options.check_rules(has_baseline=summary.fields.baseline, has_segments=bool(summary.segments))
    if not summary.n:
        raise problem("no-rows", "no part has a usable row. Add one that has.", "/summaries")
    message = "Calibration needs all rows at once, so an evaluation from parts has none."
    notes = [note("needs-all-rows", "decomposition.calibration", message)]
    if len(summary.worst) < min(options.worst_rows, summary.n):
        message = f"A summary kept only {len(summary.worst):,} worst rows, so no more are known."
        notes.append(note("fewer-worst-rows", "worst_rows", message))
    return finish(summary, options, FromRows(notes=notes))


def merge(request: MergeRequest) -> MergeResult:
    """Merge summaries into the answer that evaluate gives for all their rows.

    Moments pool without loss, in any order and as a tree:

        mean = Σ Wᵢ meanᵢ / Σ Wᵢ
        second = Σ Wᵢ (secondᵢ + (meanᵢ − mean)²) / Σ Wᵢ

    The answer agrees with evaluate to 1e-12. Calibration is null, and `lags` is refused, as both
    need all rows at once.
    """
    parts = [load(stored) for stored in request.summaries]
    for index, part in enumerate(parts):
        check_summary(part, request.summaries[index]["n"], f"/summaries/{index}")
        check_alike(parts[0], part, f"/summaries/{index}")
    if sum(part.n + part.dropped for part in parts) > 2**53:
        raise OverflowError("more rows than float64 can count")
    merged = combine(parts)
    return MergeResult(**vars(finish_merged(merged, request)), summary=store(merged))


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
    has_report=True,
)
