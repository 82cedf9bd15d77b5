"""The rule that no segment is worse."""

import math
from collections.abc import Sequence

from pydantic import Field

from sqerr.errors import enumerated
from sqerr.evaluation.gate.comparisons import NOTHING_COMPARED, shared_harm
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.results import Check, Comparison, Segment

_MOST_NAMED = 5


class NoWorseSegments(Rule):
    """Some segment could be tested, and none is worse, by a test or plainly."""

    name = "no_worse_segments"
    field = (
        bool,
        Field(
            False,
            description="Gate: at least one segment was tested, none is `worse` or plainly worse, "
            "and nor are all rows together.",
        ),
    )
    needs = ("baseline", "segments")

    def check(self, evidence: Evidence) -> Check:
        overall, segments = evidence.comparison, evidence.segments
        if overall is None:
            return self.outcome(False, NOTHING_COMPARED)
        compared = [(each, each.comparison) for each in segments if each.comparison]
        tested = sum(comparison.p_value is not None for _, comparison in compared)
        worse = [each for each, comparison in compared if comparison.verdict == "worse"]
        plainly = [each for each, c in compared if c.plainly_worse and c.verdict != "worse"]

        reasons, usual = [], f"the baseline's {evidence.loss}"
        if worse:
            counted = f"{len(worse):,} of {tested:,} tested segments"
            reasons.append(f"Worse in {counted}: {_named(worse, overall)}.")
        if plainly:
            reasons.append(f"Plainly worse, at over twice {usual}: {_named(plainly, overall)}.")
        if evidence.far_off:
            named = _named(evidence.far_off, overall)
            reasons.append(f"At many times {usual}, in rows that it lacks: {named}.")
        if not tested:
            reasons.append(
                f"None of the {len(segments):,} segments has enough compared rows to test."
            )
        # The whole counts as one more test, so that the rule fails by chance hardly more often.
        if not reasons and (reason := evidence.doubt or shared_harm(evidence, tested + 1)):
            reasons.append(reason)
        passed = not reasons
        if passed:
            reasons.append(f"No segment is worse, of {tested:,} tested.")
        if 0 < tested < len(segments):
            untested = f"Segments that could not be tested: {len(segments) - tested:,}."
            reasons.append(untested + " None of them is plainly worse." * passed)
        return self.outcome(passed, " ".join(reasons))


def _named(segments: Sequence[Segment], overall: Comparison) -> str:
    """List the segments, worst first. A long name keeps its end, where many of them differ."""

    def times_the_baseline(segment: Segment) -> float:
        baseline = (segment.comparison or overall).baseline_mean_loss
        return (segment.comparison or segment).mean_loss / baseline if baseline else math.inf

    names = [each.name for each in sorted(segments, key=times_the_baseline, reverse=True)]
    shown = [name if len(name) <= 80 else f"{name[:40]}...{name[-37:]}" for name in names]
    return enumerated(list(map(repr, shown)), _MOST_NAMED)
