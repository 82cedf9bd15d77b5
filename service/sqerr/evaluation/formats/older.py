"""What the readers of formats 1 and 2 share: today's labels and places for their sums."""

from dataclasses import replace

import numpy as np

from sqerr.evaluation.accumulators.cells import Cells
from sqerr.evaluation.accumulators.clusters import ClusterSums
from sqerr.evaluation.accumulators.screen import POSITION, MeasuredEffects, Screen
from sqerr.evaluation.layout import Layout
from sqerr.evaluation.rows import places_of
from sqerr.evaluation.segmenting.columns import CROSS_SIGN
from sqerr.numerics.design_effect import DesignEffects
from sqerr.schema.labels import Labels, canonical_labels


def respelled(labels: list[str | None], *, is_crossed: bool = False) -> list[str | None]:
    """Return the labels in today's spelling. Merging pools those that are now equal."""
    if not is_crossed:
        return canonical_labels(labels)
    parts = [(label or "").split(CROSS_SIGN) for label in labels]
    spelled = iter(canonical_labels([part for own in parts for part in own]))
    return [CROSS_SIGN.join(next(spelled) or part for part in own) for own in parts]


def cluster_sums(cells: Cells, clusters: list[str | None]) -> ClusterSums:
    """Return the sums of cells whose places are positions in `clusters`."""
    labels = Labels.of(clusters, "")
    codes, places, _ = places_of(labels, labels.codes[cells.place])
    return ClusterSums(replace(cells, place=places[codes]).in_order())


def same_effect(
    effect: float, degrees_of_freedom: float, rows: int, layout: Layout
) -> MeasuredEffects:
    """Return the outcome of a test in which every series has this design effect."""
    series = np.ones(5 if layout.has_baseline else 2)
    return MeasuredEffects(
        DesignEffects(max(effect, 0) * series, degrees_of_freedom * series), rows
    )


def screen_of_correlation(correlation: float, rows: int, layout: Layout) -> Screen:
    """Return the evidence of a correlation r between rows, whose standard error is 1 / √n.

    A design effect of 1 + r on 2n degrees of freedom is as many standard errors above 1.
    """
    return Screen(outcomes={POSITION: same_effect(1 + correlation, 2 * rows, rows, layout)})
