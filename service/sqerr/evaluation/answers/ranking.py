"""Finish a summary of several models into their ranking."""

from collections.abc import Iterator

import numpy as np

from sqerr.errors import quoted
from sqerr.evaluation.answers import notes, reasons
from sqerr.evaluation.answers.advice import advice
from sqerr.evaluation.answers.judge import Contest, Fields, Judge
from sqerr.evaluation.inference.contrasts import ModelPairs
from sqerr.evaluation.inference.ratio import ratio_tests
from sqerr.evaluation.losses import Statistic
from sqerr.evaluation.requests import RankingOptions
from sqerr.evaluation.results import NEGLIGIBLE, Ranking
from sqerr.evaluation.summary import Summary
from sqerr.numerics.arrays import blocks

_MOST_CELLS = 1_000_000  # of all the pairs that are tested at once


def ranking_of(summary: Summary, options: RankingOptions) -> Ranking:
    """Return the answer of compare."""
    judge = Judge.of(summary, options.confidence)
    scores = {name: judge.scores(name) for name in summary.layout.models}
    comparisons: dict[str, Fields] = {}
    if judge.can_compare:
        found = judge.comparisons([Contest(name, summary.compared.whole) for name in scores])
        comparisons = {name: fields for name, [fields] in zip(scores, found, strict=True)}

    names = sorted(scores, key=lambda name: scores[name].mse)
    beaten_by = _beaten_by(judge, names)
    models = [
        {
            "name": name,
            "scores": scores[name],
            "cluster_mean_rmse": judge.cluster_mean_rmse(name),
            "mse_interval": judge.mse_intervals(name, summary.whole)[0],
            "in_best_set": name not in beaten_by,
            "beaten_by": beaten_by.get(name),
            "comparison": comparisons.get(name),
        }
        for name in names
    ]
    fields = {
        "best": names[0],
        "best_set": [name for name in names if name not in beaten_by],
        "models": models,
        "segments": list(_segments(summary, names)),
    }
    result = Ranking.model_validate(judge.common_fields() | fields)
    best = result.models[0]
    result.advice = advice(judge, best.name, best.comparison)
    evidence = judge.evidence(best.name, best.scores, best.comparison)
    result.gate = options.gate(evidence, reasons.gap(summary))
    for check in result.gate.checks if result.gate else []:
        if check.rule == "require_better":
            check.detail = f"{quoted(best.name)} has the lowest MSE. {check.detail}"
    result.notes = list(notes.of_ranking(result, judge))
    return result


def _beaten_by(judge: Judge, names: list[str]) -> dict[str, str]:
    """For each model that others beat, the best of those. `names` are in order of rising MSE.

    The tests are one-sided, with Bonferroni's allowance for each model's K − 1 rivals.
    """
    summary = judge.summary
    level = (1 - judge.confidence) / (len(names) - 1)
    ahead, behind = np.triu_indices(len(names), 1)
    rival = np.full(len(names), -1)
    for at in blocks(len(ahead), max(_MOST_CELLS // judge.dependence.most_cells(summary), 1)):
        is_open = rival[behind[at]] < 0
        if not is_open.any():
            continue
        first, second = behind[at][is_open], ahead[at][is_open]
        pairs = ModelPairs(summary.whole, names, first, second)
        p_value = ratio_tests(summary, pairs, judge.dependence, judge.confidence).p_value
        is_beaten = (p_value / 2 < level) & (pairs.difference > NEGLIGIBLE * pairs.baseline)
        beaten, earliest = np.unique(first[is_beaten], return_index=True)
        rival[beaten] = second[is_beaten][earliest]
    return {name: names[at] for name, at in zip(names, rival.tolist(), strict=True) if at >= 0}


def _segments(summary: Summary, names: list[str]) -> Iterator[Fields]:
    for column_name, column in summary.segments.items():
        counts = column.counts.tolist()
        mses = np.array([column.moments[Statistic("squared", name)].mean for name in names]).T
        for at in column.listed_order():
            yield {
                "column": column_name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": dict(zip(names, mses[at].tolist(), strict=True)),
            }
