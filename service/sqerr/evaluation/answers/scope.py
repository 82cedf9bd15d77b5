"""What an answer holds for: the new rows, clusters or times that its intervals speak of."""

from sqerr.errors import quoted
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.accumulators.hash_sample import DistinctTimes
from sqerr.evaluation.accumulators.screen import TARGETS, Screen
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.grid import EXACT
from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.dependence import Dependence, cells_of, distinct_times
from sqerr.evaluation.losses import BASELINE_SQUARED
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Summary
from sqerr.numerics.persistence import FEWEST_TIMES

_UNNAMED = {
    "position": "rows that go on as these do",
    "period": "new series like those that take turns in these rows",
    "copies": "new rows like these, of which copies count once",
}


def holds_for(dependence: Dependence, summary: Summary, model: str) -> str:
    """Return one sentence."""
    units = [new_units(each, summary) for each in dependence.groupings]
    text = f"The answer holds for {', and '.join(units) or 'new rows like these'}"
    if times := only_on(dependence, summary):
        text += f", but only {times}"
    if steady := _steady_lead(dependence, summary, model):
        text += (
            f"{'. The' if len(units) > 1 else ', and the'} {summary.layout.loss_title} is {steady}"
        )
    screen = summary.whole.get(Screen)
    if screen and TARGETS in dependence.groupings:
        text += f": each target appears {screen.repeats:,} times"
    return f"{text}."


def only_on(dependence: Dependence, summary: Summary) -> str | None:
    """Return the declared times as a phrase, if they were too few to count as time."""
    if not summary.layout.has_time or not summary.layout.is_serial or dependence.unmet:
        return None
    return None if Grouping("time") in dependence.groupings else f"on {these_times(summary)}"


def new_units(grouping: Grouping, summary: Summary) -> str:
    """Return the further units that a test by this grouping speaks of."""
    match grouping.kind:
        case "cluster" | "labels" | "row_id":
            if grouping.kind == "row_id" and "row_id" not in summary.layout.fields:
                return "new rows like these"
            count = label_count(grouping, summary)
            return f"new {values_of(grouping, summary)} like these{f' {count:,}' if count else ''}"
        case "time":
            return f"other times like {these_times(summary)}"
        case "dates":
            return f"other times like those in {quoted(grouping.name)}"
        case "targets":
            return "new targets like these"
    return _UNNAMED[grouping.kind]


def values_of(grouping: Grouping, summary: Summary) -> str:
    """Return what to call the labels of a grouping."""
    name = grouping.name or summary.names.get(grouping.kind, grouping.kind)
    return "clusters" if name == "cluster" else f"values of {quoted(name)}"


def label_count(grouping: Grouping, summary: Summary) -> int | None:
    """Return how many labels a grouping has, where that is known exactly."""
    if grouping.kind == "cluster" and (sums := summary.whole.get(ClusterSums)):
        return len(sums.cells.place)
    if grouping.name in summary.segments:
        return len(summary.segments[grouping.name].labels)
    return summary.label_counts.get(grouping.name)


def these_times(summary: Summary) -> str:
    """Return the rows' times as a phrase, with their number where that is known exactly."""
    sample, count = summary.whole.get(DistinctTimes), round(distinct_times(summary))
    noun = "date" if sample and sample.scale.kind == "date" else "time"
    if count == 1:
        return f"this {noun}"
    sums = summary.whole.get(TimeSums)
    return f"these {count:,} {noun}s" if sums and sums.level == EXACT else f"these {noun}s"


def _steady_lead(dependence: Dependence, summary: Summary, model: str) -> str | None:
    """A steady trend in the gap looks like a random walk, so the test alone can understate it."""
    whole = summary.compared.whole
    serial = next((each for each in dependence.groupings if each.is_serial), None)
    if serial is None or BASELINE_SQUARED not in whole.moments or not summary.compared.n:
        return None
    cells = cells_of(summary.compared, whole, serial, dependence.lags)
    contrast = AgainstBaseline(whole, model)
    if cells is None or len(cells.place) < FEWEST_TIMES:
        return None
    gaps = contrast.difference * cells.share + cells.z[contrast.statistic]
    side = "lower" if (gaps < 0).all() else "higher" if (gaps > 0).all() else None
    return side and f"{side} in all {len(gaps)} stretches of time"
