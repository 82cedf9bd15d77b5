"""Which groupings may be clusters or times, and the tests that each is put to.

A model learns its features, but cannot learn subjects that it never saw. So a column that merely
goes with the loss is no sample of subjects: every model's errors must move together within it.
The constants were tuned by trial, on real predictions and simulated ones.
"""

from collections.abc import Iterator

import numpy as np

from sqerr.evaluation.rows import Grouping
from sqerr.numerics.arrays import Floats
from sqerr.numerics.design_effect import DesignEffects, PowerSums
from sqerr.numerics.persistence import FEWEST_TIMES
from sqerr.numerics.runs import Runs
from sqerr.schema.buckets import names_an_id

# That one test finds dependence in independent rows, of which a table gets a dozen or two. It does
# not depend on their number, so that columns which were left at home change no verdict.
RISK = 0.003
# In real tables it was 0.1 to 0.8 for schools, workers, series and days. Most features had less.
LEAST_CORRELATION = 0.05
NEIGHBOURS = 4
_STRETCHES = 20
_FEWEST_IDS = 4
_FEWEST_LABELS = 8  # fewer are more likely regions or weekdays than a sample of subjects
_FEWEST_UNNAMED = 16  # of repeated rows or targets


def effects_of(grouping: Grouping, sums: PowerSums, dilution: float = 1) -> Iterator[DesignEffects]:
    """Yield the tests of a grouping, from narrow to wide, or none if it cannot be dependence.

    `sums` are of its groups that have rows, in order. Each holds about `dilution` labels.
    """
    if grouping.is_serial:
        ranks = np.arange(count := len(sums.counts))
        cuts = [ranks] * (grouping.kind == "dates") + [
            ranks // NEIGHBOURS,
            ranks * _STRETCHES // count,
        ]
        for bins in cuts if count >= FEWEST_TIMES else ():
            yield sums.joined(Runs.of_sorted(bins).starts).design_effects()
    elif can_be_clusters(grouping, sums.counts) and (
        not needs_correlation(grouping) or least_correlation(sums) * dilution >= LEAST_CORRELATION
    ):
        yield sums.design_effects()


def needs_correlation(grouping: Grouping) -> bool:
    """Return whether nothing but the errors says that a column's labels are subjects."""
    return grouping.kind == "labels" and not names_an_id(grouping.name)


def least_correlation(sums: PowerSums) -> float:
    """Return the correlation within the groups of the model whose errors have the least."""
    return float(sums.correlations().min())


def can_be_clusters(grouping: Grouping, counts: Floats) -> bool:
    """Labels are counted by entropy, so that one large label does not hide the rest."""
    fewest = _FEWEST_UNNAMED
    if grouping.kind == "labels":
        fewest = _FEWEST_LABELS if needs_correlation(grouping) else _FEWEST_IDS
    shares = counts / counts.sum()
    labels = np.exp(-shares @ np.log(shares))
    return bool(round(labels) >= fewest and np.count_nonzero(counts > 1) >= _FEWEST_IDS)
