"""Slices of the rows in which a model fails. See docs/findings-method.md.

One half of the rows proposes a few slices and the other half tests them, so the p-values owe
nothing to the search. The constants were chosen by simulation.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Bools, Floats, Ints, unit_scaled, with_checkpoints
from sqerr.numerics.fingerprints import hash_rows
from sqerr.numerics.splits import FEWEST_ROWS, Bins, Feature, Split

_MOST_SLICES = 4
_MOST_SPLITS = 3
_FEWEST_UNITS = 4
_TIME_BLOCKS = 32
_LEAST_RATIO = 1.1
_LEAST_GAIN = 2.5  # in standard errors, for a further split
_FOUND_AT = 4.0  # standard errors, at which a slice is found about half of the time
_SLIGHT_DESIGN_EFFECT = 1.5


class Errors(NamedTuple):
    """Each row's squared error, and what it is held against."""

    loss: Floats
    baseline_loss: Floats | None
    predictions: Floats
    weights: Floats

    def among(self, rows: Ints) -> "Errors":
        """Return these rows. Without a baseline, a loss becomes a multiple of the usual one."""
        loss, predictions, weights = self.loss[rows], self.predictions[rows], self.weights[rows]
        weights = unit_scaled(weights)
        if self.baseline_loss is None:
            loss = _over_the_usual(unit_scaled(loss), unit_scaled(predictions), weights)
            return Errors(loss, None, predictions, weights)
        loss, baseline_loss = unit_scaled(np.array([loss, self.baseline_loss[rows]]))
        return Errors(loss, baseline_loss, predictions, weights)

    def excess(self) -> Floats:
        """Return the weighted loss beyond what all rows suggest, with its extremes cut."""
        values = self.loss
        if (base := self.baseline_loss) is not None:
            values = values - base * (self.weights @ values / (self.weights @ base or math.inf))
        low, high = np.quantile(values, [0.005, 0.995])
        values = np.clip(values, low, high) if low < high else values
        return np.asarray(self.weights * (values - np.average(values, weights=self.weights)))


class Slice(NamedTuple):
    """A confirmed slice. Its figures come from the rows that tested it."""

    splits: list[Split]
    ratio: float
    interval: tuple[float, float]
    p_value: float


class Search(NamedTuple):
    """The slices, the surest first, and the ratio that a tenth of the rows needs to be found."""

    slices: list[Slice]
    detectable_ratio: float | None  # None where nothing could have been found


def time_blocks(times: Floats, lags: int = 0) -> Ints:
    """Return each row's block of neighbouring times. No block is shorter than the lags."""
    distinct, ranks = np.unique(times, return_inverse=True)
    return ranks * min(_TIME_BLOCKS, len(distinct) // max(lags, 1)) // len(distinct)


def find_slices(
    errors: Errors,
    features: Sequence[Feature],
    declared: Sequence[Ints] = (),
    suspected: Sequence[Ints] = (),
    confidence: float = 0.95,
) -> Search:
    """Return the slices in which the MSE is higher than the baseline's, or else than elsewhere.

    Each grouping numbers the rows' clusters or blocks of time from 0. A bad slice itself looks like
    dependence, so `suspected` groupings count unless the slices found without them explain it.
    """
    found = _search(errors, features, declared, confidence)
    if not suspected:
        return found
    covered = [_rows_in(each.splits, features, slice(None)) for each in found.slices]
    if covered and len(rest := np.flatnonzero(~np.any(covered, axis=0))) >= len(errors.loss) / 2:
        excess = errors.among(rest).excess()
        sums = (np.bincount(units[rest], excess) for units in suspected)
        if all(each @ each <= _SLIGHT_DESIGN_EFFECT * (excess @ excess) for each in sums):
            return found
    return _search(errors, features, [*declared, *suspected], confidence)


def _search(
    errors: Errors, features: Sequence[Feature], groupings: Sequence[Ints], confidence: float
) -> Search:
    from scipy.special import stdtr, stdtrit

    # The halves of a panel share neither a cluster nor a time, so each has a quarter of the rows.
    sides = [units % 2 == 0 for units in groupings]
    sides = sides or [hash_rows([np.arange(len(errors.loss), dtype=np.uint64)]) % 2 == 0]
    first, second = np.flatnonzero(np.all(sides, axis=0)), np.flatnonzero(~np.any(sides, axis=0))
    if min(len(first), len(second)) < 2 * FEWEST_ROWS or not features:
        return Search([], None)
    bins = [Bins.of(at, each, first, second) for at, each in enumerate(with_checkpoints(features))]
    proposed = list(_proposals(errors.among(first).excess(), bins))

    tested = errors.among(second)
    all_units = [units[second] for units in groupings] or [np.arange(len(second))]
    slices = []
    is_fresh = everywhere = np.ones(len(second), np.bool_)
    for splits in proposed:
        inside = _rows_in(splits, features, second)
        # A later slice must also hold without the rows of the earlier ones.
        scopes = [everywhere] if is_fresh.all() else [everywhere, is_fresh]
        tests = [_log_ratio(tested, inside & s, ~inside & s, u) for s in scopes for u in all_units]
        is_fresh = is_fresh & ~inside
        log_ratio, error, freedom = np.array(tests).T
        p_value = 2 * len(proposed) * stdtr(freedom, -log_ratio / error).max()
        if p_value < 1 - confidence and log_ratio[0] >= math.log(_LEAST_RATIO):
            quantile = -stdtrit(freedom, (1 - confidence) / 2 / len(proposed))
            reach = (quantile * error)[: len(all_units)].max()
            ratio, low, high = np.exp(log_ratio[0] + np.array([0, -reach, reach])).tolist()
            slices.append(Slice(splits, ratio, (low, high), float(p_value)))
    slices.sort(key=lambda each: each.p_value)
    return Search(slices, _detectable_ratio(tested, all_units))


def _proposals(excess: Floats, bins: Sequence[Bins]) -> Iterator[list[Split]]:
    """Narrow a slice while that clearly helps, set its rows aside, and start again."""
    left = np.arange(len(excess))
    for _ in range(_MOST_SLICES):
        rows, values, score = left, excess[left] - excess[left].mean(), 0.0
        splits: dict[tuple[int, str], Split] = {}  # a later bound replaces a looser one
        for _ in range(_MOST_SPLITS):
            best = None
            for each in with_checkpoints(bins):
                count, total = each.sums(rows, values)
                rest = len(left) - count
                fits = (count >= FEWEST_ROWS) & (count <= 1.1 * rest) & (count < len(rows))
                scores = fits * total / np.sqrt(np.maximum(count * rest, 1))
                if scores.max() > score:
                    best, score = (each, int(scores.argmax())), scores.max()
            if best is None:
                break
            each, at = best
            is_kept = each.members[at][each.codes[rows]]
            error = values.std() * math.sqrt(1 / is_kept.sum() + 1 / (~is_kept).sum())
            if values[is_kept].mean() - values[~is_kept].mean() <= _LEAST_GAIN * error:
                break
            splits[each.splits[at][:2]] = each.splits[at]
            rows, values = rows[is_kept], values[is_kept]
        if not splits:
            return
        yield list(splits.values())
        left = np.delete(left, left.searchsorted(rows))


def _rows_in(splits: Sequence[Split], features: Sequence[Feature], rows: Ints | slice) -> Bools:
    found: Bools = np.all([s.holds(features[s.feature].values[rows]) for s in splits], axis=0)
    return found


def _log_ratio(
    errors: Errors, inside: Bools, outside: Bools | None, units: Ints
) -> tuple[float, float, float]:
    """Return a slice's log ratio, the jackknife's standard error, and its degrees of freedom."""

    def by_unit(rows: Bools, loss: Floats | float) -> Floats:
        return np.bincount(units, errors.weights * rows * loss).astype(np.float64, copy=False)

    weights = [by_unit(inside, 1.0)]
    above, below = [by_unit(inside, errors.loss)], weights[:1]
    if errors.baseline_loss is not None:
        below = [by_unit(inside, errors.baseline_loss)]
    elif outside is not None:
        weights.append(by_unit(outside, 1.0))
        above.append(weights[1])
        below.append(by_unit(outside, errors.loss))
    count = min(each.sum() ** 2 / max(each @ each, SMALLEST) for each in weights)
    if count < _FEWEST_UNITS:
        return 0.0, math.inf, 1.0
    signs = np.repeat([1.0, -1.0], len(above))
    sums = np.array([*above, *below])
    totals = sums.sum(axis=1)
    left_out = np.maximum(1 - sums / np.maximum(totals, SMALLEST)[:, None], SMALLEST)
    moved = signs @ np.log(left_out)
    error = max(math.sqrt(moved @ moved * (1 - 1 / count)), 1e-12)
    return float(signs @ np.log(totals)) if totals[0] else 0.0, error, count - 1


def _detectable_ratio(errors: Errors, all_units: Sequence[Ints]) -> float | None:
    everywhere = np.ones(len(errors.loss), np.bool_)
    error = max(_log_ratio(errors, everywhere, None, units)[1] for units in all_units)
    log_ratio = _FOUND_AT * error * math.sqrt(10)
    return max(math.exp(min(log_ratio, 20)), _LEAST_RATIO) if error < math.inf else None


def _over_the_usual(loss: Floats, predictions: Floats, weights: Floats) -> Floats:
    """The usual error joins the RMSEs of bands of predictions, and is proportional past them."""
    bands = int(np.clip(math.sqrt(len(loss)) / 3, 2, 64))
    codes = np.quantile(predictions, np.arange(1, bands) / bands).searchsorted(predictions)
    total, *sums = (np.bincount(codes, weights * each) for each in (1.0, predictions, loss))
    centres, mses = (each[total > 0] / total[total > 0] for each in sums)
    usual = np.interp(predictions, centres, np.sqrt(mses))
    usual *= np.maximum(np.abs(predictions) / (np.abs(centres).max() or math.inf), 1)
    return np.asarray(loss / np.where(usual > 0, usual, math.inf) ** 2)
