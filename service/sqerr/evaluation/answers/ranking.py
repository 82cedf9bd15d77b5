"""Finish a summary of several models into their ranking."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from sqerr.errors import quoted
from sqerr.evaluation.answers import notes, reasons
from sqerr.evaluation.answers.advice import advice
from sqerr.evaluation.answers.judge import Contest, Fields, Judge
from sqerr.evaluation.inference.contrasts import ModelPairs
from sqerr.evaluation.inference.ratio import may_differ, ratio_tests
from sqerr.evaluation.losses import Loss
from sqerr.evaluation.requests import RankingOptions
from sqerr.evaluation.results import NEGLIGIBLE, Ranking, is_negligible
from sqerr.evaluation.summary import Summary
from sqerr.numerics.arrays import blocks

_MOST_CELLS = 65_536  # of all the pairs that are tested at once, so that they stay in cache


def ranking_of(summary: Summary, options: RankingOptions) -> Ranking:
    """Return the answer of compare."""
    judge = Judge.of(summary, options.confidence)
    scores = {name: judge.scores(name) for name in summary.layout.models}
    comparisons: dict[str, Fields] = {}
    if judge.can_compare:
        found = judge.comparisons([Contest(name, summary.compared.whole) for name in scores])
        comparisons = {name: fields for name, [fields] in zip(scores, found, strict=True)}

    losses = {name: judge.loss_fields(name) for name in scores}
    names = sorted(scores, key=lambda name: losses[name]["mean_loss"])
    baseline = _baseline_name(summary, comparisons)
    contestants = sorted([*names, baseline], key=_place(losses, comparisons)) if baseline else names
    beaten_by = _beaten_by(judge, names, contestants, comparisons)
    gaps = _gaps(judge, names)
    models = [
        {
            "name": name,
            "scores": scores[name],
            "cluster_mean_rmse": judge.cluster_mean_rmse(name),
            **losses[name],
            "mse_interval": judge.mse_intervals(name, summary.whole)[0],
            "in_best_set": name not in beaten_by,
            "beaten_by": beaten_by.get(name),
            **gaps[name],
            "comparison": comparisons.get(name),
        }
        for name in names
    ]
    fields = {
        "best": names[0],
        "best_set": [name for name in contestants if name not in beaten_by],
        "models": models,
        "segments": list(_segments(summary, names)),
    }
    result = Ranking.model_validate(judge.common_fields(names[0]) | fields)
    best = result.models[0]
    result.advice = advice(judge, best.name, best.comparison)
    evidence = judge.evidence(best.name, best.scores, best.comparison)
    result.gate = options.gate(evidence, reasons.gap(summary))
    for check in result.gate.checks if result.gate else []:
        if check.rule == "require_better":
            check.detail = f"{quoted(best.name)} has the lowest {result.loss_title}. {check.detail}"
    result.notes = list(notes.of_ranking(result, judge))
    return result


def _baseline_name(summary: Summary, comparisons: Mapping[str, Fields]) -> str | None:
    """Return the baseline's name among the models, unless there is none or it is one of them."""
    if not comparisons or any(each["verdict"] == "identical" for each in comparisons.values()):
        return None
    name = summary.names.get("baseline", "baseline")
    while name in comparisons:
        name += " (baseline)"
    return name


def _place(
    losses: Mapping[str, Fields], comparisons: Mapping[str, Fields]
) -> Callable[[str], float]:
    baseline = next(iter(comparisons.values()))["baseline_mean_loss"]
    return lambda name: losses[name]["mean_loss"] if name in losses else baseline


def _gaps(judge: Judge, names: list[str]) -> dict[str, Fields]:
    """Return each model's loss against that of the first, with its interval."""
    found: dict[str, Fields] = {name: {"gap": None, "gap_interval": None} for name in names}
    for at in blocks(len(names) - 1, _pairs_at_once(judge)):
        others = np.arange(1, len(names))[at]
        pairs = ModelPairs(judge.summary.whole, names, others, 0 * others)
        tests = ratio_tests(judge.summary, pairs, judge.dependence, judge.confidence)
        table = np.array([pairs.relative_change, tests.low, tests.high, tests.p_value]).T.tolist()
        for number, (gap, low, high, p_value) in zip(others, table, strict=True):
            if pairs.baseline[0]:
                ends = None if math.isnan(p_value) else [low, high if high < math.inf else None]
                found[names[number]] = {"gap": gap, "gap_interval": ends}
    return found


def _pairs_at_once(judge: Judge) -> int:
    return max(_MOST_CELLS // judge.dependence.most_cells(judge.summary), 1)


def _beaten_by(
    judge: Judge, names: list[str], contestants: list[str], comparisons: Mapping[str, Fields]
) -> dict[str, str]:
    """Return the best of those that beat each contestant: the models, and any baseline.

    Both lists are in order of rising loss. The tests are one-sided, with Bonferroni's allowance for
    each one's rivals.
    """
    level = (1 - judge.confidence) / (len(contestants) - 1)
    beaten_by = _beaten_by_a_model(judge, names, level)
    for baseline in {*contestants} - {*names}:
        for name in names:
            own = comparisons[name]
            is_sure = own["p_value"] is not None and own["p_value"] / 2 < level
            if is_sure and not is_negligible(own["difference"], own["baseline_mean_loss"]):
                loser, winner = (name, baseline) if own["difference"] > 0 else (baseline, name)
                beaten_by[loser] = min(winner, beaten_by.get(loser, winner), key=contestants.index)
    return beaten_by


def _beaten_by_a_model(judge: Judge, names: list[str], level: float) -> dict[str, str]:
    summary = judge.summary
    ahead, behind = np.triu(may_differ(summary, names, judge.dependence, level), 1).nonzero()
    rival = np.full(len(names), -1)
    for at in blocks(len(ahead), _pairs_at_once(judge)):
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
        mses, losses = (
            np.array([column.moments[loss.of(name)].mean for name in names]).T
            for loss in (Loss(), summary.layout.loss)
        )
        for at in column.listed_order():
            yield {
                "column": column_name,
                "value": column.labels[at],
                "n": counts[at],
                "mse": dict(zip(names, mses[at].tolist(), strict=True)),
                "mean_loss": dict(zip(names, losses[at].tolist(), strict=True)),
            }
