"""The release gate. It fails closed: what cannot be shown to pass, fails."""

from sqerr.errors import listed
from sqerr.evaluation import wording
from sqerr.evaluation.requests import EvaluationOptions
from sqerr.evaluation.results import Check, Comparison, Evaluation, Gate, Segment

Outcome = tuple[bool, str]


def decide(result: Evaluation, rules: EvaluationOptions, unpredicted: int) -> Gate | None:
    scores, comparison = result.scores, result.comparison
    outcomes: dict[str, Outcome] = {}
    if rules.max_mse is not None:
        outcomes["max_mse"] = _at_most("The MSE", scores.mse, rules.max_mse)
    if rules.max_rmse is not None:
        outcomes["max_rmse"] = _at_most("The RMSE", scores.rmse, rules.max_rmse)
    if rules.min_r2 is not None:
        outcomes["min_r2"] = _r2_at_least(scores.r2, rules.min_r2)
    if rules.require_better:
        assert comparison
        outcomes["require_better"] = _is_better(comparison, result.confidence)
    if rules.max_mse_increase is not None:
        assert comparison
        outcomes["max_mse_increase"] = _increase_at_most(comparison, rules.max_mse_increase)
    if rules.no_worse_segments:
        outcomes["no_worse_segments"] = _none_worse(result.segments)
    if not outcomes:
        return None
    if unpredicted:
        outcomes["complete_predictions"] = (
            False,
            f"The candidate has no prediction for {unpredicted:,} of the rows. Leaving them out "
            "could hide its worst errors. Predict every row.",
        )
    checks = [Check(rule=rule, passed=ok, detail=why) for rule, (ok, why) in outcomes.items()]
    return Gate(passed=all(check.passed for check in checks), checks=checks)


def _at_most(name: str, value: float, bound: float) -> Outcome:
    shown, limit = wording.apart(value, bound)
    relation = "within" if value <= bound else "above"
    return value <= bound, f"{name} is {shown}, {relation} the limit of {limit}."


def _r2_at_least(r2: float | None, bound: float) -> Outcome:
    if r2 is None:
        return False, f"R² is undefined for a constant target, so it cannot reach {bound:g}."
    shown, limit = wording.apart(r2, bound)
    relation = "which meets" if r2 >= bound else "below"
    return r2 >= bound, f"R² is {shown}, {relation} the minimum of {limit}."


def _is_better(comparison: Comparison, confidence: float) -> Outcome:
    if comparison.p_value is None:
        return (
            False,
            "The verdict is inconclusive: fewer than two rows or clusters were there to test.",
        )
    evidence = f"{wording.change(comparison)} in MSE, {wording.p_text(comparison.p_value)}"
    detail = f"The verdict is {comparison.verdict} ({evidence})."
    if comparison.verdict == "better":
        return True, detail
    return False, f"{detail} It takes a lower MSE with p below {1 - confidence:.3g}."


def _increase_at_most(comparison: Comparison, fraction: float) -> Outcome:
    if comparison.interval is None:
        return False, "Fewer than two rows or clusters give no interval to bound the increase with."
    top, allowed = comparison.interval[1], fraction * comparison.baseline_mse
    if not comparison.baseline_mse:
        return top <= 0, f"The baseline's MSE is 0, and the candidate's could be {top:.4g}."
    shown, limit = wording.apart(100 * top / comparison.baseline_mse, 100 * fraction)
    relation = "within" if top <= allowed else "above"
    detail = (
        f"At worst the MSE changes by {'+' * (top > 0)}{shown}%, {relation} the limit of {limit}%."
    )
    return top <= allowed, detail


def _none_worse(segments: list[Segment]) -> Outcome:
    tested = [(s, s.comparison) for s in segments if s.comparison and s.comparison.interval]
    if not tested:
        return False, f"None of the {len(segments):,} segments has two rows or clusters to test."
    worse = [segment.name for segment, comparison in tested if comparison.verdict == "worse"]
    if not worse:
        return True, f"No segment is worse, of {len(tested):,} tested with Holm's correction."
    counted = f"{len(worse):,} of {len(tested):,} tested segments"
    return False, f"Worse after Holm's correction in {counted}: {listed(worse, 5)}."
