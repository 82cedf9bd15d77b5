"""An evaluation for the terminal. The verdict comes first."""

from typing import Any

from sqerr.evaluation import wording
from sqerr.evaluation.results import Evaluation, Segment
from sqerr.present import sentences
from sqerr.present.terminal import MOST_ROWS, cell, more_line, table, wrapped


def evaluation_lines(result: Evaluation) -> list[str]:
    lines = [
        sentences.verdict_sentence(result),
        *wrapped(sentences.evidence_sentence(result) or ""),
    ]
    if result.gate is not None:
        lines += wrapped(sentences.gate_sentence(result) or "")
        width = max(len(check.rule) for check in result.gate.checks)
        for check in result.gate.checks:
            lead = f"  {'pass' if check.passed else 'FAIL'}  {check.rule:{width}}  "
            lines += wrapped(check.detail, lead, " " * len(lead))
    lines += ["", *table(_figures(result))]
    if result.segments:
        shown = sentences.most_telling(result.segments, MOST_ROWS)
        header = ["segment", "n", "mse", "mean_error", "share"]
        header += ["change", "adjusted_p", "verdict"] if result.comparison else []
        lines += ["", *table([_segment(segment) for segment in shown], header)]
        lines += more_line(len(result.segments) - len(shown))
    if worst := [vars(row) | {"share": _share(row.share)} for row in result.worst_rows]:
        header = [key for key in worst[0] if any(row[key] is not None for row in worst)]
        rows = [[row[key] for key in header] for row in worst]
        lines += ["", *table(rows, ["worst row", *header[1:]])]
    return lines


def _figures(result: Evaluation) -> list[tuple[str, str]]:
    def within(value: float, interval: list[float] | None) -> str:
        ends = " to ".join(map(cell, interval or ()))
        return cell(value) + (f"  ({wording.level(result.confidence)}: {ends})" if ends else "")

    scores, comparison = result.scores, result.comparison
    rows = [
        ("n", cell(result.n) + (f"  ({result.dropped:,} dropped)" if result.dropped else "")),
        ("mse", within(scores.mse, result.mse_interval)),
        ("rmse", within(scores.rmse, result.rmse_interval)),
        *((name, cell(getattr(scores, name))) for name in ("mae", "mean_error", "r2")),
    ]
    if comparison:
        rows.append(("baseline_mse", cell(comparison.baseline_mse)))
        rows.append(("difference", within(comparison.difference, comparison.interval)))
    return [*rows, ("method", sentences.ASSUMPTIONS[result.method])]


def _segment(segment: Segment) -> list[Any]:
    row = [segment.name, segment.n, segment.mse, segment.mean_error, _share(segment.share)]
    if comparison := segment.comparison:
        p_value = comparison.adjusted_p_value
        row += [wording.change(comparison), p_value and float(f"{p_value:.3g}"), comparison.verdict]
    return row


def _share(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"
