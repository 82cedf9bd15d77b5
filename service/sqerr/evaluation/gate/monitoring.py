"""The rules on slices and on drift."""

from pydantic import Field

from sqerr.errors import quoted
from sqerr.evaluation import wording
from sqerr.evaluation.gate.comparisons import NOTHING_COMPARED, shared_harm
from sqerr.evaluation.gate.percentages import Percentage, fraction_of
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.losses import Loss
from sqerr.evaluation.results import Check, Drift

# A search that would miss a tenth of the rows at this ratio has shown nothing.
_MOST_MISSED = 4


class NoWorseSlices(Rule):
    """A slice could have been found, and none was."""

    name = "no_worse_slices"
    field = (
        bool,
        Field(
            False,
            description="Gate: the rows suffice to search, no slice is found to be worse than the "
            "baseline, and nor are all rows together. Without `features`, it turns on `explain`.",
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
        if reason := evidence.doubt or shared_harm(evidence):
            return self.outcome(False, reason)
        # Nor does it see the outputs, or any segment that is not among the features.
        for each in evidence.segments:
            if each.comparison and each.comparison.plainly_worse:
                detail = f"The segment {quoted(each.name)} is plainly worse, at over twice the "
                return self.outcome(False, f"{detail}baseline's {evidence.loss}.")
        if (ratio := search.detectable_ratio) is None:
            return self.outcome(False, wording.why_unsearched(search))
        if ratio > _MOST_MISSED:
            detail = (
                f"The search could have missed a tenth of the rows at {_MOST_MISSED} times the "
                f"baseline's {evidence.loss}, as the rows, clusters or times are too few or too "
                "uneven. Add more, or name the suspects as segments, with no_worse_segments."
            )
            return self.outcome(False, detail, ratio, _MOST_MISSED)
        detail = f"No slice was found to be worse. A tenth of the rows at {ratio:.2g} times the "
        detail += f"baseline's {evidence.loss} would likely have been."
        return self.outcome(True, detail, ratio, _MOST_MISSED)


class MaxDrift(Rule):
    """The MSE is not shown to have risen by more than the limit. An alarm needs evidence."""

    name = "max_drift"
    field = (
        Percentage | None,
        Field(
            None,
            description="Gate: fails where the MSE, or that of the latest times, has surely risen "
            'by more than this, such as "10%" or 0.1.',
        ),
    )
    needs = ("reference",)

    def why_not(self, loss: Loss) -> str | None:
        if loss.quantile is None:
            return None
        return (
            "this watches the MSE, which can fall when a quantile forecast breaks. Give a "
            "`baseline`, and gate on `max_loss_increase`."
        )

    def check(self, evidence: Evidence) -> Check:
        drift, limit = evidence.drift, fraction_of(self.setting)
        assert drift is not None
        if drift.relative_change is None:
            detail = f"The reference's MSE is 0, and this one is {evidence.scores.mse:.4g}."
            return self.outcome(not evidence.scores.mse, detail, limit=limit)
        # Each measure, with the low end of its interval.
        measures = {"the MSE": (drift.relative_interval or [-1.0])[0] or 0.0}
        if recent := drift.recent:
            since = f"the typical MSE since {wording.time(recent.since)}"
            measures[since] = recent.relative_interval[0] or 0.0
        name, least = max(measures.items(), key=lambda each: each[1])
        shown, allowed = wording.apart(100 * least, 100 * limit)
        if least > limit:
            detail = f"At best {name} drifted by {'+' if least > 0 else ''}{shown}%"
            return self.outcome(False, f"{detail}, above the limit of {allowed}%.", least, limit)
        if drift.plainly_worse:
            detail = (
                f"The MSE drifted by {wording.percent(drift.relative_change)}. In all these rows, "
                f"or in each of the latest times, it is plainly above the limit of {allowed}%."
            )
            return self.outcome(False, detail, drift.relative_change, limit)
        if drift.detectable_change is None:
            detail = "The rows of the reference are too few to show any drift. Give a larger one."
            return self.outcome(False, detail, limit=limit)
        detail = f"The MSE is not shown to have drifted above the limit of {allowed}%."
        return self.outcome(True, f"{detail} {_would_have_shown(drift)}", least, limit)


def _would_have_shown(drift: Drift) -> str:
    text = f"It would likely have been at {wording.percent(drift.detectable_change or 0)}"
    latest = drift.recent and drift.recent.detectable_change
    if latest and latest > 1.01 * (drift.detectable_change or 0):
        text += f" in all these rows, or at {wording.percent(latest)} in the latest time alone"
    return f"{text}."
