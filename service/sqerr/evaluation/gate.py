"""The release gate. It fails closed: what cannot be shown to pass, fails."""

import math
from typing import NamedTuple

from sqerr.errors import quoted
from sqerr.evaluation import wording
from sqerr.evaluation.inference import is_negligible
from sqerr.evaluation.judge import Judge
from sqerr.evaluation.requests import EvaluationOptions, RankingOptions, VerdictOptions
from sqerr.evaluation.results import (
    AdjustedComparison,
    Check,
    Comparison,
    Evaluation,
    Gate,
    RankedModel,
    Ranking,
    Segment,
)
from sqerr.evaluation.summary import Summary


class Outcome(NamedTuple):
    passed: bool
    detail: str


_NOTHING_COMPARED = Outcome(False, "The baseline predicted none of the rows, so none was compared.")
_TOO_FEW = "fewer than two rows, clusters or times"


def of_evaluation(result: Evaluation, rules: EvaluationOptions, judge: Judge) -> Gate | None:
    scores = result.scores
    comparison = result.comparison
    outcomes = {}
    if rules.max_mse is not None:
        outcomes["max_mse"] = _at_most("The MSE", scores.mse, rules.max_mse)
    if rules.max_rmse is not None:
        outcomes["max_rmse"] = _at_most("The RMSE", scores.rmse, rules.max_rmse)
    if rules.min_r2 is not None:
        outcomes["min_r2"] = _r2_at_least(scores.r2, rules.min_r2)
    if rules.require_better:
        outcome = _is_better(comparison, judge)
        outcomes["require_better"] = _with_the_uncompared(outcome, result, result.n)
    if rules.max_mse_increase is not None:
        outcome = _increase_at_most(comparison, rules.max_mse_increase, judge)
        outcomes["max_mse_increase"] = _with_the_uncompared(outcome, result, result.n)
    if rules.no_worse_segments:
        outcomes["no_worse_segments"] = _none_worse(result.segments, comparison, judge)
    return _gate(outcomes, rules, judge.summary)


def of_ranking(result: Ranking, rules: RankingOptions, judge: Judge) -> Gate | None:
    outcomes = {}
    if rules.require_better:
        winner = result.models[0]
        outcome = _is_better(winner.comparison, judge)
        passed, detail = _with_the_uncompared(outcome, winner, result.n)
        best = f"{quoted(result.best)} is the best of {len(result.models)} models."
        outcomes["require_better"] = Outcome(passed, f"{best} {detail}")
    return _gate(outcomes, rules, judge.summary)


def is_plainly_worse(rows: int, mse: float, baseline_mse: float) -> bool:
    """One huge error keeps t near 1, so a test alone would pass a segment however bad it is."""
    return mse > (4 + 60 / rows) * baseline_mse


def _gate(outcomes: dict[str, Outcome], rules: VerdictOptions, summary: Summary) -> Gate | None:
    if rules.min_rows is not None:
        outcomes["min_rows"] = _enough_rows(summary, rules.min_rows)
    if not outcomes:
        return None
    if summary.unscored or summary.unexplained:
        outcomes["complete_predictions"] = _incomplete(summary)
    checks = [Check(rule=rule, **outcome._asdict()) for rule, outcome in outcomes.items()]
    return Gate(passed=all(check.passed for check in checks), checks=checks)


def _enough_rows(summary: Summary, least: int) -> Outcome:
    fewest = summary.compared.n
    counted = f"Rows scored: {summary.n:,}"
    if summary.overlap:
        counted += f", and compared: {fewest:,}"
    relation = "which meets" if fewest >= least else "below"
    return Outcome(fewest >= least, f"{counted}, {relation} the minimum of {least:,}.")


def _incomplete(summary: Summary) -> Outcome:
    if summary.unscored:
        detail = (
            f"There is no prediction, weight, cluster or time for {summary.unscored:,} of the rows "
            "that have a target. Leaving them out could hide the worst errors. Fill those in."
        )
    else:
        detail = (
            f"A summary of format 1 dropped {summary.unexplained:,} of the rows, and does not tell "
            "whether they had a target. They could hide the worst errors. Summarize them again."
        )
    return Outcome(False, detail)


def _at_most(name: str, value: float, bound: float) -> Outcome:
    shown, limit = wording.apart(value, bound)
    relation = "within" if value <= bound else "above"
    return Outcome(value <= bound, f"{name} is {shown}, {relation} the limit of {limit}.")


def _r2_at_least(r2: float | None, bound: float) -> Outcome:
    if r2 is None:
        detail = f"R² is undefined for a constant target, so it cannot reach {bound:g}."
        return Outcome(False, detail)
    shown, limit = wording.apart(r2, bound)
    relation = "which meets" if r2 >= bound else "below"
    return Outcome(r2 >= bound, f"R² is {shown}, {relation} the minimum of {limit}.")


def _is_better(comparison: Comparison | None, judge: Judge) -> Outcome:
    if comparison is None:
        return _NOTHING_COMPARED
    if judge.assumption.is_contradicted:
        return _cannot_be_tested(judge)
    p_value = comparison.p_value
    kind = ""
    if isinstance(comparison, AdjustedComparison):
        p_value = comparison.adjusted_p_value
        kind = "adjusted "
    if p_value is None:
        return Outcome(False, f"The verdict is inconclusive: {_TOO_FEW} were there to test.")
    evidence = f"{wording.change(comparison)} in MSE, {kind}{wording.p_text(p_value)}"
    detail = f"The verdict is {comparison.verdict} ({evidence}){_scope(judge.summary)}."
    if comparison.verdict == "better":
        return Outcome(True, detail)
    if is_negligible(comparison.difference, comparison.baseline_mse):
        return Outcome(False, f"{detail} The MSEs differ by no more than rounding.")
    return Outcome(False, f"{detail} It takes a lower MSE with p below {1 - judge.confidence:.3g}.")


def _increase_at_most(comparison: Comparison | None, fraction: float, judge: Judge) -> Outcome:
    if comparison is None:
        return _NOTHING_COMPARED
    if judge.assumption.is_contradicted:
        return _cannot_be_tested(judge)
    if comparison.interval is None:
        return Outcome(False, f"{_TOO_FEW.capitalize()} give no interval to bound the increase.")
    top = comparison.interval[1]
    allowed = fraction * comparison.baseline_mse
    if not comparison.baseline_mse:
        detail = f"The baseline's MSE is 0, and the candidate's could be {top:.4g}."
        return Outcome(top <= 0, detail)
    shown, limit = wording.apart(100 * top / comparison.baseline_mse, 100 * fraction)
    sign = "+" if top > 0 else ""
    change = f"At worst the MSE changes by {sign}{shown}%{_scope(judge.summary)}"
    relation = "within" if top <= allowed else "above"
    return Outcome(top <= allowed, f"{change}, {relation} the limit of {limit}%.")


def _with_the_uncompared(outcome: Outcome, model: Evaluation | RankedModel, rows: int) -> Outcome:
    """A pass says nothing of the rows that the baseline left out, so its reason shows them."""
    compared = model.comparison
    if not outcome.passed or compared is None or compared.n == rows:
        return outcome
    overall, among_them = wording.apart(model.scores.rmse, math.sqrt(compared.mse))
    detail = f"{outcome.detail} The RMSE is {among_them} on those, and {overall} on all rows."
    return Outcome(True, detail)


def _scope(summary: Summary) -> str:
    if summary.overlap is None:
        return ""
    return f" on the {summary.overlap.n:,} of {summary.n:,} rows that the baseline predicted"


def _cannot_be_tested(judge: Judge) -> Outcome:
    cure = "Summarize the rows again, or set independent if they are unrelated."
    return Outcome(False, f"{judge.assumption.reason} {cure}")


def _none_worse(segments: list[Segment], overall: Comparison | None, judge: Judge) -> Outcome:
    if overall is None:
        return _NOTHING_COMPARED
    tested = sum(bool(each.comparison and each.comparison.interval) for each in segments)
    reasons = _worse_segments(segments, overall, tested)
    if not tested:
        reasons.append(f"None of the {len(segments):,} segments has enough compared rows to test.")
    if not reasons and _is_worse_as_a_segment(overall, tested, judge.confidence):
        reasons.append(
            f"All rows together are worse ({wording.change(overall)} in MSE), so some segments "
            "are, though none has the rows to show it alone."
        )
    passed = not reasons
    if passed:
        reasons.append(f"No segment is worse, of {tested:,} tested with Holm's correction.")
    if 0 < tested < len(segments):
        reasons.append(f"Segments that could not be tested: {len(segments) - tested:,}.")
    return Outcome(passed, " ".join(reasons))


def _is_worse_as_a_segment(overall: Comparison, tested: int, confidence: float) -> bool:
    """The whole counts as one more test, so that the rule fails by chance hardly more often."""
    if overall.verdict != "worse" or overall.p_value is None:
        return False
    return overall.p_value * (tested + 1) < 1 - confidence


def _worse_segments(segments: list[Segment], overall: Comparison, tested: int) -> list[str]:
    """A sentence for each way in which some are worse. It names the worst first."""
    worse = []
    plainly_worse = []
    far_off = []
    for segment in sorted(segments, key=lambda each: -_times_the_baseline(each, overall)):
        if segment.comparison is None:
            if is_plainly_worse(segment.n, segment.mse, overall.baseline_mse):
                far_off.append(segment.name)
        elif segment.comparison.plainly_worse:
            plainly_worse.append(segment.name)
        elif segment.comparison.verdict == "worse":
            worse.append(segment.name)

    reasons = []
    if plainly_worse:
        reasons.append(f"Plainly worse, at many times the baseline's MSE: {_named(plainly_worse)}.")
    if far_off:
        reasons.append(f"With no baseline, and at many times its overall MSE: {_named(far_off)}.")
    if worse:
        among = "more of" if reasons else "of"
        counted = f"{len(worse):,} {among} {tested:,} tested segments"
        reasons.append(f"Worse after Holm's correction in {counted}: {_named(worse)}.")
    return reasons


def _named(segments: list[str]) -> str:
    """Long names keep both their ends, since many differ only in the last letters."""
    names = [name if len(name) <= 80 else f"{name[:40]}...{name[-37:]}" for name in segments[:5]]
    more = f" and {len(segments) - 5:,} more" if len(segments) > 5 else ""
    return ", ".join(map(repr, names)) + more


def _times_the_baseline(segment: Segment, overall: Comparison) -> float:
    mse = (segment.comparison or segment).mse
    baseline_mse = (segment.comparison or overall).baseline_mse
    return mse / baseline_mse if baseline_mse else math.inf
