from dataclasses import replace
from typing import Any

from pydantic import Field, ValidationError, field_validator

from sqerr.errors import Fault, SqerrError, clipped, pointer_to, problem, problems
from sqerr.evaluation.answer import finish
from sqerr.evaluation.merging import merge_checked, notes_on_names
from sqerr.evaluation.requests import DependenceOptions, EvaluationOptions
from sqerr.evaluation.results import Evaluation
from sqerr.evaluation.stored import format_1
from sqerr.evaluation.stored.format_2 import FORMAT, Column, StoredSummary
from sqerr.evaluation.stored.reading import load
from sqerr.evaluation.stored.writing import store
from sqerr.operations.base import Operation, refusing_overflow
from sqerr.operations.summarize import SUMMARIZE


class MergeRequest(EvaluationOptions, DependenceOptions):
    summaries: Column[StoredSummary] = Field(
        min_length=1,
        description="From summarize or merge, in the order of their rows. Format 1 opens too.",
    )
    names: dict[str, str] | None = Field(
        None, description="What to call each field in text and reports, in place of stored names."
    )

    @field_validator("summaries", mode="before")
    @classmethod
    def _in_todays_format(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return [cls._migrated(stored, f"/summaries/{index}") for index, stored in enumerate(given)]

    @classmethod
    def _migrated(cls, stored: Any, pointer: str) -> Any:
        found = stored.get("format") if isinstance(stored, dict) else None
        if found is None:
            detail = "is missing, so this is no summary. Pass the summary field of an answer."
            raise problem("invalid-summary", detail, f"{pointer}/format")
        if found not in (1, FORMAT) or isinstance(found, bool):
            detail = f"the format is {clipped(repr(found))}, and this release reads 1 and {FORMAT}."
            is_newer = isinstance(found, int) and found > FORMAT
            cure = "Upgrade sqerr." if is_newer else "Pass the summary on unchanged."
            raise problem("invalid-summary", f"{detail} {cure}", f"{pointer}/format")
        if found == FORMAT:
            return stored
        try:
            old = format_1.validate(stored)
        except ValidationError as error:
            faults = [
                Fault(pointer + pointer_to(*e["loc"]), f"{e['msg']}.") for e in error.errors()
            ]
            raise problems("invalid-summary", faults) from None
        return refusing_overflow(lambda: store(format_1.migrate(old, pointer)))

    @classmethod
    def _explain(cls, error: ValidationError) -> SqerrError:
        found = super()._explain(error)
        is_inside = found.errors[0].pointer.startswith("/summaries/")
        return problems("invalid-summary", found.errors) if is_inside else found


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
    has_segments = bool(merged.scored.segments)
    request.check_rules(has_baseline=merged.layout.has_baseline, has_segments=has_segments)
    if not merged.n:
        raise problem("no-rows", "no part has a usable row. Add one that has.", "/summaries")
    result = finish(merged, request, calibration=None)
    result.notes += notes_on_names(parts)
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
    has_report=True,
)
