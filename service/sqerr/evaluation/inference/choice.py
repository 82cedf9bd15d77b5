"""Choose the groupings that an evaluation allows for: those declared, and those the rows show."""

from dataclasses import replace

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation.accumulators.hash_sample import DistinctIds
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.screen import POSITION, Screen
from sqerr.evaluation.inference.contrasts import AgainstBaseline, Contrast, ModelPairs
from sqerr.evaluation.inference.dependence import Dependence, cells_of, distinct_times
from sqerr.evaluation.inference.standard_error import quotient
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Summary
from sqerr.numerics.persistence import FEWEST_TIMES

_MOST_GROUPINGS = 3
# Of groupings that show the same dependence, a column names it best, unless it shows far less.
_PLAINNESS = {"labels": 4, "dates": 4, "copies": 3.5, "targets": 3, "position": 2, "period": 1}
_FAR_WIDER = 1.5  # times the variance by a declared grouping that shows the same dependence


def dependence_of(summary: Summary) -> Dependence:
    """Return what was declared, with whatever else the rows show."""
    dependence = _with_found(_declared(summary), summary)
    time = Grouping("time")
    is_beside_clusters = time in dependence.groupings and len(dependence.groupings) > 1
    if is_beside_clusters and distinct_times(summary) < FEWEST_TIMES:
        # So few times would leave any verdict open. It holds for these times instead.
        others = tuple(each for each in dependence.groupings if each != time)
        return replace(dependence, groupings=others)
    return dependence


def _declared(summary: Summary) -> Dependence:
    layout = summary.layout
    if layout.is_independent:
        return Dependence()
    declared = [Grouping("cluster")] if layout.has_cluster else []
    unmet = None
    if (ids := summary.whole.get(DistinctIds)) and ids.has_repeats:
        if cells_of(summary, summary.whole, Grouping("row_id"), None):
            declared.append(Grouping("row_id"))
        else:
            unmet = Grouping("row_id")
    if layout.is_serial:
        _check_lags(summary)
        declared.append(Grouping("time" if layout.has_time else "position"))
    return Dependence(tuple(declared), layout.lags, unmet=unmet)


def _with_found(declared: Dependence, summary: Summary) -> Dependence:
    """Add the found grouping that widens the intervals most, and others not nested with it."""
    screen = summary.whole.get(Screen)
    if screen is None or declared.unmet or not summary.layout.is_screened:
        return declared
    found = screen.findings(summary.n)
    found.pop(Grouping("row_id"), None)
    if Grouping("row_id") in declared.groupings:  # the ids explain whatever repeats
        found = {each: effects for each, effects in found.items() if each.name}
    if not found:
        return declared
    if POSITION in found and not summary.whole.get(PositionSums):
        return Dependence(unmet=POSITION)
    chosen = list(declared.groupings)
    widths = {
        each: _width(replace(declared, groupings=(each,), found=found), summary)
        for each in (*chosen, *found)
    }
    for other in sorted(found, key=lambda each: (-widths[each] * _PLAINNESS[each.kind], each)):
        is_new = all(
            not screen.are_nested(each, other)
            or (each not in found and widths[other] > _FAR_WIDER * widths[each])
            for each in chosen
        )
        if not chosen or (is_new and widths[other] > 1 and len(chosen) < _MOST_GROUPINGS):
            chosen.append(other)
    used = {each: found[each] for each in chosen if each in found}
    return replace(declared, groupings=tuple(chosen), found=used)


def _width(dependence: Dependence, summary: Summary) -> float:
    """Return how many times wider than those of independent rows the main variances are."""
    models = list(summary.layout.models)
    compared = summary.compared
    contrast: Contrast
    if summary.layout.has_baseline and compared.n:
        contrast = AgainstBaseline(compared.whole, models[0])
    elif len(models) > 1:
        numbers = np.arange(min(len(models), 6))
        contrast = ModelPairs(summary.whole, models, numbers[:-1], numbers[1:])
    else:
        loss = summary.layout.loss.of(models[0])
        wide, plain = dependence.errors_of_mean(summary, summary.whole, loss)
        return float(quotient(wide.value, plain.value).max() ** 2)
    rows = contrast.row_errors()
    wide = dependence.log_ratio_errors(summary, contrast, rows)[0]
    return float(quotient(wide.value, rows.log_ratio).max() ** 2) if rows else 0.0


def _check_lags(summary: Summary) -> None:
    lags = summary.layout.lags
    times = distinct_times(summary)
    if lags and lags >= times:
        what = "distinct times" if summary.layout.has_time else "rows"
        detail = f"must be below the {times:,.0f} {what}. Use twice the forecast horizon."
        raise problem("conflicting-fields", detail, "/lags")
