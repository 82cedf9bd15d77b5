"""Give the labels of a stored summary today's spelling, so that they meet those of newer ones."""

from collections.abc import Sequence
from dataclasses import replace

from sqerr.evaluation.listed_rows import ListedRow
from sqerr.evaluation.segment_columns import CROSS_SIGN, is_cross
from sqerr.evaluation.summary import Summary, merge_summaries
from sqerr.evaluation.tally import LabelTexts, Tally
from sqerr.schema.labels import canonical_labels


def respelled(summary: Summary) -> Summary:
    """Return the summary with canonical labels. Those that now are equal are pooled."""
    columns = summary.scored.segments
    spellings = {
        name: _spellings(column.labels, is_crossed=is_cross(name, columns))
        for name, column in columns.items()
    }
    clusters = _spellings(summary.scored.clusters or [], is_crossed=False)
    if not (clusters or any(spellings.values())):
        return summary

    def spell(column: str, label: str | None) -> str | None:
        return spellings.get(column, {}).get(label, label)

    def of_tally(tally: Tally) -> Tally:
        segments = {
            name: replace(column, labels=[spell(name, label) for label in column.labels])
            for name, column in tally.segments.items()
        }
        own = tally.clusters and [clusters.get(label, label) for label in tally.clusters]
        return replace(tally, segments=segments, clusters=own)

    def of_rows(rows: Sequence[ListedRow]) -> list[ListedRow]:
        return [
            row._replace(segments={name: spell(name, text) for name, text in row.segments.items()})
            for row in rows
        ]

    renamed = replace(
        summary,
        scored=of_tally(summary.scored),
        overlap=summary.overlap and of_tally(summary.overlap),
        worst=of_rows(summary.worst),
        regressed=of_rows(summary.regressed),
        sort_keys={
            name: {spell(name, label): key for label, key in keys.items()}
            for name, keys in summary.sort_keys.items()
        },
    )
    return merge_summaries([renamed])


def _spellings(labels: LabelTexts, *, is_crossed: bool) -> dict[str | None, str | None]:
    """Return the new spelling of each label that has one."""
    if not labels:
        return {}
    if is_crossed:
        parts = [(label or "").split(CROSS_SIGN) for label in labels]
        spelled = iter(canonical_labels([part for own in parts for part in own]))
        new: LabelTexts = [CROSS_SIGN.join(next(spelled) or part for part in own) for own in parts]
    else:
        new = canonical_labels(labels)
    return {old: text for old, text in zip(labels, new, strict=True) if old != text}
