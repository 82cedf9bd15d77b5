"""Where a model fails: the slices that a search of the features confirms."""

import math
from typing import TYPE_CHECKING

import numpy as np

from sqerr.evaluation.answers.judge import Judge
from sqerr.evaluation.losses import BASELINE, CANDIDATE
from sqerr.evaluation.results import Finding, SliceSearch
from sqerr.evaluation.searched_rows import SearchedRows
from sqerr.numerics.arrays import Ints, with_checkpoints
from sqerr.numerics.runs import take
from sqerr.numerics.slices import Errors, find_slices

if TYPE_CHECKING:
    from sqerr.evaluation.features import FeatureColumn


def findings(judge: Judge, searched: SearchedRows) -> tuple[list[Finding], SliceSearch]:
    """Return the findings, whose counts are of the searched rows, and what was searched."""
    from sqerr.evaluation.features import count_rows

    losses = searched.losses
    y_pred = losses.models[CANDIDATE]
    columns = searchable(searched)
    baseline_loss = losses.values(losses.loss.of(BASELINE)) if judge.can_compare else None
    rows: Ints | slice = slice(None)
    if baseline_loss is not None and judge.summary.overlap:
        rows = np.flatnonzero(~np.isnan(baseline_loss))
    weights = np.ones(len(losses)) if losses.weights is None else losses.weights
    loss, sizes = losses.values(losses.loss.of(CANDIDATE))[rows], losses.rescaled(y_pred)[rows]
    dependence = judge.dependence
    units = {each: searched.units(each, rows, dependence.lags) for each in dependence.groupings}
    # The rows of one time depend on no other.
    units = {each: codes for each, codes in units.items() if each.kind != "time" or codes.any()}
    search = find_slices(
        Errors(
            loss,
            take(baseline_loss, rows),
            sizes,
            weights[rows],
            losses.rescaled(losses.y_true)[rows],
        ),
        [each.feature._replace(values=each.feature.values[rows]) for each in columns],
        declared=[codes for each, codes in units.items() if each not in dependence.found],
        suspected=[codes for each, codes in units.items() if each in dependence.found],
        confidence=judge.confidence,
    )

    found = []
    for splits, ratio, interval, p_value in search.slices:
        conditions = [columns[split.feature].condition(split) for split in splits]
        is_bounded = math.isfinite(interval[1])
        finding = Finding(
            conditions=conditions,
            n=count_rows(conditions, searched.features),
            ratio=ratio if is_bounded else None,
            ratio_interval=list(interval) if is_bounded else None,
            adjusted_p_value=p_value,
        )
        found.append(finding)
    names = [each.name for each in columns]
    return found, SliceSearch(
        features=names, n=len(losses), detectable_ratio=search.detectable_ratio
    )


def searchable(searched: SearchedRows) -> list["FeatureColumn"]:
    """Return the features, without ids and those that only repeat an outcome."""
    from sqerr.evaluation.features import FeatureColumn

    losses = searched.losses
    y_pred = losses.models[CANDIDATE]
    predictions = [y_pred] if losses.baseline is None else [y_pred, losses.baseline]
    errors = [losses.y_true - each for each in predictions]
    errors += [each / losses.y_true for each in errors]
    outcomes = [losses.y_true, *errors, *map(np.abs, errors)]
    copied = [*predictions, *outcomes, -errors[0], errors[0] ** 2]
    return [
        column
        for name, labels in with_checkpoints(searched.features.items())
        if (column := FeatureColumn.of(name, labels))
        and not column.is_one_of(copied)
        and not (searched.skips_ids and (column.is_id or column.follows_one_of(outcomes, y_pred)))
    ]
