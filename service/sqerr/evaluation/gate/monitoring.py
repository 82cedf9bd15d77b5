"""The rules on slices and on drift."""

from pydantic import Field

from sqerr.evaluation import wording
from sqerr.evaluation.gate.comparisons import NOTHING_COMPARED
from sqerr.evaluation.gate.percentages import Percentage, fraction_of
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.results import Check


class NoWorseSlices(Rule):
    """A slice could have been found, and none was."""

    name = "no_worse_slices"
    field = (
        bool,
        Field(
            False,
            description="Gate: no slice is found to be worse than the baseline, and nor are all "
            "rows together. Without `features`, it turns on `explain`.",
        ),
    )
    needs = ("baseline",)

    def check(self, evidence: Evidence) -> Check:
        overall, search = evidence.comparison, evidence.slice_search
        if overall is None or search is None:
            return self.outcome(False, NOTHING_COMPARED)
        if found := evidence.findings:
            where = wording.conditions(found[0].conditions)
            return self.outcome(
                False, f"Slices that are worse: {len(found)}. The surest is {where}."
            )
        # The search looks for rows that differ from the rest, so it misses a loss that all share.
        if overall.verdict == "worse":
            detail = f"All rows together are worse ({wording.change(overall)} in MSE)."
            return self.outcome(False, detail)
        if search.detectable_ratio is None:
            return self.outcome(False, wording.why_unsearched(search))
        return self.outcome(True, "No slice was found to be worse.")


class MaxDrift(Rule):
    """The MSE is not shown to have risen by more than the limit. An alarm needs evidence."""

    name = "max_drift"
    field = (
        Percentage | None,
        Field(
            None,
            description="Gate: fails only where all of the drift's interval lies above this, such "
            'as "10%" or 0.1.',
        ),
    )
    needs = ("reference",)

    def check(self, evidence: Evidence) -> Check:
        drift, limit = evidence.drift, fraction_of(self.setting)
        assert drift is not None
        if drift.relative_change is None:
            detail = f"The reference's MSE is 0, and this one is {evidence.scores.mse:.4g}."
            return self.outcome(drift.verdict != "worse", detail, limit=limit)
        if drift.relative_interval is None:
            return self.outcome(True, "The rows are too few to show any drift.", limit=limit)
        least = drift.relative_interval[0] or 0.0
        shown, allowed = wording.apart(100 * least, 100 * limit)
        detail = f"At best the MSE drifted by {'+' if least > 0 else ''}{shown}%, above the limit"
        if least <= limit:
            detail = "The MSE is not shown to have drifted above the limit"
        return self.outcome(least <= limit, f"{detail} of {allowed}%.", least, limit)
