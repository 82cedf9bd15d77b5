"""The rules on the comparison with the baseline."""

import math
from abc import abstractmethod

from pydantic import Field

from sqerr.evaluation import wording
from sqerr.evaluation.gate.percentages import Percentage, fraction_of
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.losses import Loss
from sqerr.evaluation.results import AdjustedComparison, Check, Comparison

NOTHING_COMPARED = "The baseline predicted none of the rows, so none was compared."


def shared_harm(evidence: Evidence, tests: int = 1) -> str | None:
    """Return the harm that all groups share, in all rows or in a period, if there is any.

    The test of all rows is one of so many.
    """
    overall = evidence.comparison
    assert overall is not None
    change = f"{wording.change(overall)} in {evidence.loss}"
    is_sure = (overall.p_value or 0.0) * tests < 1 - evidence.confidence
    if overall.verdict == "worse" and is_sure:
        return f"All rows together are worse ({change})."
    if evidence.is_plainly_worse:
        return (
            f"All rows together are plainly worse ({change}): that is too "
            "much to pass, even where the rows are too few or too dependent for a verdict."
        )
    if evidence.worse_from:
        return (
            f"A period that starts at {evidence.worse_from} is plainly worse, at over twice the "
            f"baseline's {evidence.loss}."
        )
    return None


class _OnTheComparison(Rule):
    needs = ("baseline",)

    @abstractmethod
    def _judge(self, comparison: Comparison, loss: str, scope: str) -> Check:
        """`scope` names the compared rows, where those are not all."""

    def check(self, evidence: Evidence) -> Check:
        comparison = evidence.comparison
        if comparison is None or evidence.doubt:
            return self.outcome(False, evidence.doubt or NOTHING_COMPARED)
        if comparison.n == evidence.n:
            return self._judge(comparison, evidence.loss, "")
        scope = f" on the {comparison.n:,} of {evidence.n:,} rows that the baseline predicted"
        check = self._judge(comparison, evidence.loss, scope)
        if check.passed:
            # A pass says nothing of the rows that the baseline left out, so its reason shows them.
            overall, among_them = wording.apart(evidence.scores.rmse, math.sqrt(comparison.mse))
            check.detail += f" The RMSE is {among_them} on those, and {overall} on all rows."
        return check


class RequireBetter(_OnTheComparison):
    """The verdict is `better`."""

    name = "require_better"
    field = (
        bool,
        Field(False, description="Gate: the verdict is `better`. In a ranking, the best model's."),
    )

    def _judge(self, comparison: Comparison, loss: str, scope: str) -> Check:
        p_value, kind = comparison.p_value, ""
        if isinstance(comparison, AdjustedComparison):
            p_value, kind = comparison.adjusted_p_value, "adjusted "
        support = "too few rows, clusters or times to test"
        if wording.is_rounding(comparison):
            support = "which is only rounding"
        elif p_value is not None:
            support = kind + wording.p_text(p_value)
        figures = f"{wording.change(comparison)} in {loss}, {support}"
        detail = f"The verdict is {comparison.verdict} ({figures}){scope}."
        return self.outcome(comparison.verdict == "better", detail)


class MaxLossIncrease(_OnTheComparison):
    """The tested loss is shown to have risen by no more than the limit."""

    name = "max_loss_increase"
    field = (
        Percentage | None,
        Field(
            None,
            description="Gate: the interval of the loss's relative change ends at or below this, "
            'such as "2%" or 0.02.',
        ),
    )

    def _judge(self, comparison: Comparison, loss: str, scope: str) -> Check:
        limit = fraction_of(self.setting)
        if not comparison.baseline_mean_loss:
            is_equal = comparison.verdict == "identical"
            detail = (
                f"The baseline's {loss} is 0, and the candidate's is {comparison.mean_loss:.4g}"
            )
            detail += f"{scope}."
            return self.outcome(is_equal, detail, limit=limit)
        worst = None if comparison.relative_interval is None else comparison.relative_interval[1]
        change = wording.change(comparison)
        if worst is None:
            detail = (
                f"The {loss} changes by {change}{scope}, but the rows are too few or too uneven "
                f"to show that it stays within the limit of {100 * limit:.4g}%."
            )
            return self.outcome(False, detail, limit=limit)
        shown, allowed = wording.apart(100 * worst, 100 * limit)
        detail = f"At worst the {loss} changes by {'+' if worst > 0 else ''}{shown}%{scope}"
        detail += f", {'within' if worst <= limit else 'above'} the limit of {allowed}%."
        if (comparison.relative_change or 0.0) <= limit < worst:
            detail += f" On these rows it changes by {change}, so more rows may pass."
        return self.outcome(worst <= limit, detail, worst, limit)


class MaxMseIncrease(MaxLossIncrease):
    """The same rule, where the tested loss is the squared error."""

    name = "max_mse_increase"
    field = (
        Percentage | None,
        Field(None, description="Gate: `max_loss_increase`, where the loss is `squared`."),
    )

    def why_not(self, loss: Loss) -> str | None:
        if loss.is_squared:
            return None
        return f"the verdict rests on the loss {loss.name}. Give `max_loss_increase`."
