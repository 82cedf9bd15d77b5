"""Finish a summary of several models into their ranking."""

from collections.abc import Iterator

import numpy as np

from sqerr.evaluation import cautions, gate, inference
from sqerr.evaluation.dependence.spread import Pairs
from sqerr.evaluation.figures import Figure
from sqerr.evaluation.judge import Contest, Fields, Judge
from sqerr.evaluation.requests import RankingOptions
from sqerr.evaluation.results import Ranking
from sqerr.evaluation.summary import Summary
from sqerr.numerics.moments import concatenate


def finish(summary: Summary, options: RankingOptions) -> Ranking:
    judge = Judge(summary, options.confidence)
    whole = summary.scored.whole
    scores = {name: judge.scores(name) for name in summary.layout.models}
    comparisons: dict[str, Fields] = {}
    if judge.can_compare:
        found = judge.comparisons([Contest(name, summary.compared.whole) for name in scores])
        comparisons = {name: fields for name, [fields] in zip(scores, found, strict=True)}

    names = sorted(scores, key=lambda name: scores[name].mse)
    best_set = _best_set(judge, names)
    models = [
        {
            "name": name,
            "scores": scores[name],
            "mse_interval": judge.mse_intervals(name, whole)[0],
            "in_best_set": name in best_set,
            "comparison": comparisons.get(name),
        }
        for name in names
    ]
    fields = {
        "best": names[0],
        "best_set": best_set,
        "models": models,
        "segments": list(_segments(summary, names)),
    }
    result = Ranking.model_validate(judge.common_fields() | fields)
    result.gate = gate.of_ranking(result, options, judge)
    result.notes = list(cautions.of_ranking(result, judge))
    return result


def _best_set(judge: Judge, names: list[str]) -> list[str]:
    """The models that no other beats, with Bonferroni's allowance for each one's K − 1 rivals.

    `names` are in order of rising MSE.
    """
    tally = judge.summary.scored
    figures = [Figure("squared", name) for name in names]
    moments = concatenate([tally.whole.figures[figure] for figure in figures])
    behind, ahead = np.tril_indices(len(names), -1)
    excess = moments[behind].mean_minus(moments[ahead])
    spreads = judge.assumption.spreads(tally, tally.whole, Pairs(figures, behind, ahead))
    one_sided = inference.t_tests(excess, spreads, judge.confidence, mind_skew=False).p_value / 2
    is_beaten = one_sided < (1 - judge.confidence) / (len(names) - 1)
    is_beaten &= excess > inference.NEGLIGIBLE * moments.mean[ahead]
    beaten = set(behind[is_beaten].tolist())
    return [name for rank, name in enumerate(names) if rank not in beaten]


def _segments(summary: Summary, names: list[str]) -> Iterator[Fields]:
    for column_name, column in summary.scored.segments.items():
        counts = column.counts.tolist()
        mses = np.array([column.figures[Figure("squared", name)].mean for name in names]).T
        for at in summary.listed_order(column_name):
            yield {
                "column": column_name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": dict(zip(names, mses[at].tolist(), strict=True)),
            }
