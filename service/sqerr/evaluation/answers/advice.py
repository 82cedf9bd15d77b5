"""What would settle a comparison that is inconclusive."""

import math
from dataclasses import replace

from sqerr.errors import quoted
from sqerr.evaluation import wording
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.answers import reasons, scope
from sqerr.evaluation.answers.judge import Contest, Judge
from sqerr.evaluation.inference.contrasts import AgainstBaseline
from sqerr.evaluation.inference.dependence import Dependence, distinct_times
from sqerr.evaluation.results import AdjustedComparison, Comparison

_POWER = 0.8
_HOPELESS = 100  # times the data
_FEW_DEGREES_OF_FREEDOM = 3  # below these, intervals are at least 60% wider than with many
_MANY_UNITS = 12


def advice(judge: Judge, model: str, comparison: Comparison | None) -> str | None:
    """Return a sentence or two, or None where there is a verdict."""
    if comparison is None or comparison.verdict != "inconclusive":
        return None
    if doubt := reasons.doubt(judge.dependence, judge.summary):
        return doubt
    if comparison.p_value is None:
        return "A test takes at least two rows, and two of any clusters or times. Add more."
    if wording.is_rounding(comparison):
        return "No more data would settle it: the models are the same but for rounding."
    if found := _on_found_dependence(judge, model):
        return found
    return f"{_on_these_times(judge, model)} {_on_more_data(judge, model, comparison)}".lstrip()


def _verdict_under(dependence: Dependence, judge: Judge, model: str) -> str:
    contest = Contest(model, judge.summary.compared.whole)
    [[fields]] = replace(judge, dependence=dependence).comparisons([contest])
    return str(fields["verdict"])


def _on_these_times(judge: Judge, model: str) -> str:
    """A short panel often settles the verdict for its own times, though not for others."""
    groupings = judge.dependence.groupings
    others = tuple(each for each in groupings if each.kind != "time")
    if not others or others == groupings:
        return ""
    verdict = _verdict_under(replace(judge.dependence, groupings=others), judge, model)
    if verdict == "inconclusive":
        return ""
    return f"It is {verdict} on {scope.these_times(judge.summary)}, and open for other times."


def _on_found_dependence(judge: Judge, model: str) -> str | None:
    dependence = judge.dependence
    if not dependence.found:
        return None
    if len(dependence.found) < len(dependence.groupings):
        return None  # `independent` would undo what was declared, too
    verdict = _verdict_under(Dependence(), judge, model)
    if verdict == "inconclusive":
        return None
    cure = f"give {reasons.declaration(dependence)}, and add more of them"
    widest, *others = dependence.found
    if widest.kind != "labels" or others:
        return (
            f"As independent rows, the verdict would be {verdict}. "
            f"{reasons.finding(dependence)}, which leaves it open. If that is how the rows came, "
            f"{cure}. If they are unrelated, and that is only a feature or their order, give "
            "--independent."
        )
    count = scope.label_count(widest, judge.summary)
    these = f"these {f'{count:,} ' if count else ''}{scope.values_of(widest, judge.summary)}"
    return (
        f"It is {verdict} for {these}, and open for new ones. If the model will meet "
        f"only these, give --independent. If it will meet new ones, {cure}."
    )


def _on_more_data(judge: Judge, model: str, comparison: Comparison) -> str:
    from scipy.special import ndtri

    count, noun, freedom = _units(judge, model)
    p_value = comparison.p_value or 1.0
    risk = 1 - judge.confidence
    if isinstance(comparison, AdjustedComparison) and comparison.adjusted_p_value:
        risk *= p_value / comparison.adjusted_p_value
    if freedom < _FEW_DEGREES_OF_FREEDOM and count >= _MANY_UNITS:
        cause = f"A few of the {count:,.0f} {noun} hold most of the error"
        if noun == "times":
            cause += ", or it persists over many"
        cure = "Evaluate a longer span" if noun == "times" else f"Add more such {noun}"
        return f"{cause}, so they count as few. {cure}, or use weights to make them count alike."
    reach = float(ndtri(1 - risk / 2) + ndtri(_POWER))
    seen = -float(ndtri(p_value / 2))
    if seen**2 * _HOPELESS < reach**2:
        rule = "max_mse_increase" if judge.summary.layout.loss.is_squared else "max_loss_increase"
        return (
            f"If the change is truly {wording.change(comparison)}, it would take over {_HOPELESS} "
            f"times as many {noun} to settle. Far fewer can show that a model is not much "
            f"worse, which is what {rule} asks in evaluate."
        )
    needed = count * (reach / seen) ** 2
    rounded = round(math.ceil(needed), 1 - int(math.log10(needed)))
    text = (
        f"If the change is truly {wording.change(comparison)}, about {rounded:,} {noun} would "
        f"likely settle it. There are {count:,.0f}."
    )
    if noun == "rows" and (columns := reasons.dependent_on(judge.dependence, judge.summary)):
        text += f" New rows help only with new values of {' and '.join(map(quoted, columns))}."
    return text


def _units(judge: Judge, model: str) -> tuple[float, str, float]:
    """How many of the scarcest units there are, what they are, and their degrees of freedom."""
    compared = judge.summary.compared
    contrast = AgainstBaseline(compared.whole, model)
    found = []
    for grouping in judge.dependence.groupings:
        alone = replace(judge.dependence, groupings=(grouping,))
        error = alone.log_ratio_errors(compared, contrast, contrast.row_errors())[0]
        units: tuple[float, str] = (compared.n, "rows")
        if grouping.kind == "cluster":
            sums = compared.whole.get(ClusterSums)
            units = (len(sums.cells.place) if sums else error.units[0]), "clusters"
        elif grouping.kind == "time":
            units = distinct_times(compared), "times"
        found.append((*units, float(error.degrees_of_freedom[0])))
    return min(found, key=lambda each: each[2], default=(compared.n, "rows", math.inf))
