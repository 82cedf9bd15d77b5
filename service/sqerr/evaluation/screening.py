"""Which groupings may be clusters or times, and the tests that each is put to.

A model learns its features, but cannot learn subjects that it never saw. So a column that merely
goes with the loss is no sample of subjects: every model's errors must move together within it.
The constants were tuned by trial, on real predictions and simulated ones.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sqerr.evaluation.losses import BASELINE, Losses
from sqerr.evaluation.rows import Grouping
from sqerr.numerics.arrays import Floats, Ints, blocks
from sqerr.numerics.design_effect import DesignEffects, PowerSums
from sqerr.numerics.persistence import FEWEST_TIMES
from sqerr.numerics.runs import Runs, distinct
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
SHORTEST_PERIOD = 16  # a shorter one is more likely a week or a year of months than a panel
_FEWEST_UNNAMED = 16  # of repeated rows or targets
_MOST_MODELS = 6
_COLUMNS_IN_A_PASS = 8  # they share the work on the errors, but each holds its own sums
_RISK_OF_ALL_COLUMNS = 0.05
_NEARLY_ALL = 0.9
_LONG_RUN = 100  # rows with one label, so that rows sorted by it may go on to many more


def errors_of(losses: Losses) -> list[Floats]:
    """Return the errors of a few models and of the baseline, whose squares are the tested loss.

    The last model's fill any gaps in the baseline's.
    """
    names = list(losses.models)
    step = -(-len(names) // _MOST_MODELS)
    errors = [losses.signed_root(name) for name in names[::step]]
    if losses.baseline is None:
        return errors
    own = losses.signed_root(BASELINE)
    is_gap = ~np.isfinite(own)
    return [*errors, np.where(is_gap, errors[-1], own) if is_gap.any() else own]


def usable(losses: Losses) -> Ints:
    """Return the rows that count, among some that have not been validated."""
    with np.errstate(all="ignore"):
        is_usable = np.isfinite(errors_of(losses[:])).all(axis=0)
    return np.flatnonzero(is_usable if losses.weights is None else is_usable & (losses.weights > 0))


class Look(NamedTuple):
    """What the first rows of a table show of one column, with each label as a group."""

    p_values: Floats
    is_kept: bool  # whatever they show
    is_cleared: bool  # no further rows would make it a sample of subjects
    labels: int

    @classmethod
    def at_each(
        cls, columns: Sequence[tuple[Grouping, Ints]], errors: list[Floats], *, has_sigma: bool
    ) -> Iterator["Look"]:
        """Test the groups of each column, which are numbered from 0."""
        for at in blocks(len(columns), _COLUMNS_IN_A_PASS):
            coded = [(codes, int(codes.max()) + 1) for _, codes in columns[at]]
            for column, sums in zip(columns[at], PowerSums.by_each(errors, coded), strict=True):
                yield cls._at(*column, sums[np.flatnonzero(sums.counts)], has_sigma=has_sigma)

    @classmethod
    def _at(cls, grouping: Grouping, codes: Ints, sums: PowerSums, *, has_sigma: bool) -> "Look":
        tests = [each.p_values() for each in effects_of(grouping, sums, has_sigma=has_sigma)]
        is_cleared = False
        if needs_correlation(grouping) and _has_enough_labels(grouping, sums.counts):
            pairs = sums.counts * (sums.counts - 1) / 2
            most = least_correlation(sums, has_sigma=has_sigma) + 3 / math.sqrt(pairs.sum() or 1)
            # A placeholder in many rows holds nearly all the pairs, and says nothing of the rest.
            is_cleared = most < LEAST_CORRELATION and pairs.max() < _NEARLY_ALL * pairs.sum()
        elif needs_correlation(grouping):
            is_cleared = int(np.count_nonzero(np.diff(codes))) > len(codes) / _LONG_RUN
        # An id may repeat only from one summary to the next.
        is_kept = names_an_id(grouping.name)
        return cls(np.concatenate([[], *tests]), is_kept, is_cleared, len(sums.counts))


def worth_reading(looks: Sequence[Look], *, has_more: bool) -> list[bool]:
    """Return which columns show dependence or, where more rows follow, may yet."""
    tests = sum(len(each.p_values) for each in looks)
    risk = min(RISK, _RISK_OF_ALL_COLUMNS / max(tests, 1))
    return [
        each.is_kept or bool((each.p_values < risk).any()) or (has_more and not each.is_cleared)
        for each in looks
    ]


class Repeats(NamedTuple):
    """The targets are stacked copies, as from several seeds: each occurs a multiple of `times`."""

    codes: Ints
    times: int

    @classmethod
    def of(cls, targets: Floats) -> "Repeats | None":
        """Return the repeats, or None if the targets are not stacked copies."""
        if not may_be_stacked(targets):
            return None
        _, codes, counts = np.unique(targets, return_inverse=True, return_counts=True)
        return cls(codes, times) if (times := int(np.gcd.reduce(counts))) > 1 else None

    def are_told_apart_by(self, labels: Ints) -> bool:
        """Return whether these labels tell the copies apart, as a column of seeds would."""
        count = int(labels.max()) + 1
        targets = distinct(self.codes.astype(np.int64) * count + labels) // count
        return 2 * count <= len(labels) and bool(np.bincount(targets).min() >= self.times)


def may_be_stacked(targets: Floats) -> bool:
    """Return whether a few of the targets all occur a multiple of some number of times."""
    divisor = 0
    for target in targets[:: 1 + len(targets) // 16]:
        if (divisor := math.gcd(divisor, np.count_nonzero(targets == target))) == 1:
            return False
    return True


def effects_of(
    grouping: Grouping, sums: PowerSums, dilution: float = 1, *, has_sigma: bool
) -> Iterator[DesignEffects]:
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
        not needs_correlation(grouping)
        or least_correlation(sums, has_sigma=has_sigma) * dilution >= LEAST_CORRELATION
    ):
        yield sums.design_effects()


def needs_correlation(grouping: Grouping) -> bool:
    """Return whether nothing but the errors says that a column's labels are subjects."""
    return grouping.kind == "labels" and not names_an_id(grouping.name)


def least_correlation(sums: PowerSums, *, has_sigma: bool) -> float:
    """Return the correlation within the groups of the model whose errors have the least.

    Where the loss takes a sigma, a model can be wrong about a subject's spread with no bias at all.
    It is then enough that all the losses move together, and the gaps between them too.
    """
    found = sums.correlations
    models = (len(found) + 1) // 3
    return float(max(found[:models].min(), found[models:].min() if has_sigma else -1))


def can_be_clusters(grouping: Grouping, counts: Floats) -> bool:
    """Return whether groups of these sizes are enough, and several have more than one row."""
    return _has_enough_labels(grouping, counts) and int(np.count_nonzero(counts > 1)) >= _FEWEST_IDS


def _has_enough_labels(grouping: Grouping, counts: Floats) -> bool:
    """Labels are counted by entropy, so that one large label does not hide the rest."""
    fewest = _FEWEST_UNNAMED
    if grouping.kind == "labels":
        fewest = _FEWEST_LABELS if needs_correlation(grouping) else _FEWEST_IDS
    shares = counts / counts.sum()
    labels = np.exp(-shares @ np.log(shares))
    return bool(round(labels) >= fewest)
