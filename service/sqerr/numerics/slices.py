"""Slices of the rows in which a model fails. See docs/reference/findings.md.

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
_WIDE_SHARE = 0.55
_FEWEST_UNITS = 3.5  # four that are nearly even
_TIME_BLOCKS = 32
_LEAST_RATIO = 1.1
_ALIKE = 1.25
_LEAST_GAIN = 2.5  # in standard errors, for a further split
_FOUND_BEYOND = 1.5  # standard errors past the test's bar, for a slice found half of the time
_SLIGHT_DESIGN_EFFECT = 1.5
_EASILY_FOUND = 2  # below this ratio, a closer look is not worth its time


class Errors(NamedTuple):
    """Each row's squared error, and what it is held against."""

    loss: Floats
    baseline_loss: Floats | None
    predictions: Floats
    weights: Floats
    targets: Floats

    def among(self, rows: Ints) -> "Errors":
        """Return these rows. Without a baseline, a loss becomes a multiple of the usual one."""
        loss, predictions, weights = self.loss[rows], self.predictions[rows], self.weights[rows]
        weights, targets = unit_scaled(weights), self.targets[rows]
        if self.baseline_loss is None:
            loss = _over_the_usual(unit_scaled(loss), _sizes(predictions, targets), weights)
            return Errors(loss, None, predictions, weights, targets)
        loss, baseline_loss = unit_scaled(np.array([loss, self.baseline_loss[rows]]))
        return Errors(loss, baseline_loss, predictions, weights, targets)

    def excess(self) -> Floats:
        """Return the weighted loss beyond what all rows suggest, with its extremes cut."""
        values = self.loss
        if (base := self.baseline_loss) is not None:
            values = values - base * (self.weights @ values / (self.weights @ base or math.inf))
        low, high = np.quantile(values, [0.005, 0.995])
        values = np.clip(values, low, high) if low < high else values
        return self._centred(values)

    def clues(self) -> list[Floats]:
        """Return what to search. The contrast shows a bad slice whose errors are all small."""
        if (base := self.baseline_loss) is None:
            return [self.excess()]
        return [self.excess(), self._centred((self.loss - base) / (self.loss + base + SMALLEST))]

    def _centred(self, values: Floats) -> Floats:
        return np.asarray(self.weights * (values - np.average(values, weights=self.weights)))


class Slice(NamedTuple):
    """A confirmed slice. Its figures come from the rows that tested it."""

    splits: list[Split]
    ratio: float
    interval: tuple[float, float]
    p_value: float

    def is_told_by(self, other: "Slice") -> bool:
        """Return whether this is only a part of the other, with about the same ratio."""
        is_alike = other.ratio / _ALIKE <= self.ratio <= other.ratio * _ALIKE
        return is_alike and {*other.splits} < {*self.splits}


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
    rows = np.arange(len(errors.loss))
    covered = [_rows_in(each.splits, features, rows) for each in found.slices]
    if covered and len(rest := np.flatnonzero(~np.any(covered, axis=0))) >= len(rows) / 2:
        excess = errors.among(rest).excess()
        sums = (np.bincount(units[rest], excess) for units in suspected)
        if all(each @ each <= _SLIGHT_DESIGN_EFFECT * (excess @ excess) for each in sums):
            return found
    return _search(errors, features, [*declared, *suspected], confidence)


def _search(
    errors: Errors, features: Sequence[Feature], groupings: Sequence[Ints], confidence: float
) -> Search:
    # The halves of a panel share neither a cluster nor a time, so each has a quarter of the rows.
    sides = [units % 2 == 0 for units in groupings]
    sides = sides or [hash_rows([np.arange(len(errors.loss), dtype=np.uint64)]) % 2 == 0]
    first, second = np.flatnonzero(np.all(sides, axis=0)), np.flatnonzero(~np.any(sides, axis=0))
    if min(len(first), len(second)) < 2 * FEWEST_ROWS or not features:
        return Search([], None)
    bins = [Bins.of(at, each, first, second) for at, each in enumerate(with_checkpoints(features))]
    proposed = list(_proposals(errors.among(first).clues(), bins))

    all_units = [units[second] for units in groupings] or [np.arange(len(second))]
    half = _TestingHalf(errors.among(second), features, second, all_units)
    slices, risk = [], (1 - confidence) / max(len(proposed), 1)
    is_fresh = np.ones(len(second), np.bool_)
    for splits in proposed:
        inside = half.rows_in(splits)
        tests = [half.test(inside, ~inside)]
        # A later slice must also hold without the rows of the earlier ones.
        if not is_fresh.all() and len(proposed) * tests[0].p_value < 1 - confidence:
            fresh = half.judged_by(errors, is_fresh)
            tests.append(fresh.test(inside & is_fresh, ~inside & is_fresh))
        if errors.baseline_loss is None and inside.mean() > _WIDE_SHARE:
            tests.append(half.with_plain_losses(errors).test(inside, ~inside))
        is_fresh = is_fresh & ~inside
        p_value = len(proposed) * max(each.p_value for each in tests)
        if p_value >= 1 - confidence or tests[0].log_ratio < math.log(_LEAST_RATIO):
            continue
        if needed := half.needed(splits, risk):
            inside = half.rows_in(needed)
            is_fresh &= ~inside
            test = half.test(inside, ~inside)
            reach = test.reach(risk)
            ratio, low, high = np.exp(test.log_ratio + np.array([0, -reach, reach])).tolist()
            slices.append(Slice(needed, ratio, (low, high), p_value))
    slices = [each for each in slices if not any(each.is_told_by(other) for other in slices)]
    slices.sort(key=lambda each: each.p_value)
    return Search(slices, half.detectable_ratio(is_by_row=not groupings))


class _Test(NamedTuple):
    """A log ratio, with its standard error and degrees of freedom by each grouping."""

    log_ratio: float
    errors: Floats
    freedoms: Floats

    @property
    def p_value(self) -> float:
        from scipy.special import stdtr

        return float(2 * stdtr(self.freedoms, -self.log_ratio / self.errors).max())

    def reach(self, risk: float) -> float:
        from scipy.special import stdtrit

        return float((-stdtrit(self.freedoms, risk / 2) * self.errors).max())


class _TestingHalf(NamedTuple):
    """The rows that had no part in the search."""

    errors: Errors
    features: Sequence[Feature]
    rows: Ints
    all_units: Sequence[Ints]

    def rows_in(self, splits: Sequence[Split]) -> Bools:
        return _rows_in(splits, self.features, self.rows)

    def judged_by(self, errors: Errors, is_kept: Bools) -> "_TestingHalf":
        """Return it with the usual loss of these rows alone, which a bad slice would distort."""
        if errors.baseline_loss is not None or not is_kept.any():
            return self
        loss = np.zeros(len(self.rows))
        loss[is_kept] = errors.among(self.rows[is_kept]).loss
        return self._replace(errors=self.errors._replace(loss=loss))

    def with_plain_losses(self, errors: Errors) -> "_TestingHalf":
        """Return it with no usual loss, by which a few wild rows would excuse those near them."""
        return self._replace(errors=self.errors._replace(loss=unit_scaled(errors.loss[self.rows])))

    def test(self, inside: Bools, outside: Bools | None) -> _Test:
        tests = [_log_ratio(self.errors, inside, outside, units) for units in self.all_units]
        log_ratios, errors, freedoms = np.array(tests).T
        return _Test(float(log_ratios[0]), errors, freedoms)

    def needed(self, splits: list[Split], risk: float) -> list[Split]:
        """Return the splits, less each that only leaves out rows which fail about as badly."""
        for split in splits[::-1]:
            others = [each for each in splits if each is not split]
            inside, wider = self.rows_in(splits), self.rows_in(others)
            own, rest = self.test(inside, ~wider), self.test(wider & ~inside, ~wider)
            chance = math.hypot(own.reach(risk), rest.reach(risk))
            is_alike = own.log_ratio - rest.log_ratio < min(chance, own.log_ratio / 2)
            if is_alike and self.test(wider, ~wider).p_value < risk:
                splits = others
        return splits

    def detectable_ratio(self, *, is_by_row: bool) -> float | None:
        """A slice may be whole clusters or times, so the error of all of them is scaled to a tenth.

        Single rows are tried in real tenths, since one wild row need not lie in the slice.
        """

        def needed(inside: Bools) -> float:
            test = self.test(inside, None)
            return float(test.reach(0.05 / _MOST_SLICES) + _FOUND_BEYOND * test.errors.max())

        log_ratio = needed(self.rows_in([])) * math.sqrt(10)
        if is_by_row and math.log(_EASILY_FOUND) < log_ratio < math.inf:
            tenths = np.arange(len(self.rows)) % 10
            log_ratio = min(log_ratio, float(np.median([needed(tenths == at) for at in range(10)])))
        return max(math.exp(min(log_ratio, 20)), _LEAST_RATIO) if log_ratio < math.inf else None


def _proposals(clues: Sequence[Floats], bins: Sequence[Bins]) -> Iterator[list[Split]]:
    """Find the clearest slice, set its rows aside, and start again.

    A slice that has most of the rows may hide a worse one. So the search goes on within it, and it
    comes last.
    """
    left: Ints = np.arange(len(clues[0]))
    wide: list[list[Split]] = [[]]
    for _ in range(_MOST_SLICES):
        found = (_narrowed(each, bins, left, wide[-1]) for each in clues)
        score, splits, rows = max(found, key=lambda each: each[0])
        if not score:
            break
        if len(rows) > _WIDE_SHARE * len(left):
            wide.append(splits)
            left = rows
        else:
            yield splits
            left = np.delete(left, left.searchsorted(rows))
    yield from wide[:0:-1]


def _narrowed(
    clue: Floats, bins: Sequence[Bins], left: Ints, splits: list[Split]
) -> tuple[float, list[Split], Ints]:
    """Add splits while that clearly helps. Return the slice's z-score, its splits and its rows."""
    rows, values, score = left, clue[left] - clue[left].mean(), 0.0
    spread = values.std() + SMALLEST
    for _ in range(_MOST_SPLITS - len(splits)):
        best, best_score = None, score
        for each in with_checkpoints(bins):
            count, total = each.sums(rows, values)
            rest = len(left) - count
            fits = (np.minimum(count, rest) >= FEWEST_ROWS) & (count < len(rows))
            scores = fits * total / np.sqrt(np.maximum(count * rest / len(left), 1)) / spread
            if scores.max() > best_score:
                best, best_score = (each, int(scores.argmax())), scores.max()
        if best is None:
            break
        each, at = best
        is_kept = each.members[at][each.codes[rows]]
        error = values.std() * math.sqrt(1 / is_kept.sum() + 1 / (~is_kept).sum())
        if values[is_kept].mean() - values[~is_kept].mean() <= _LEAST_GAIN * error:
            break
        # A later bound replaces a looser one.
        splits = list({split[:2]: split for split in (*splits, each.splits[at])}.values())
        rows, values, score = rows[is_kept], values[is_kept], best_score
    return score, splits, rows


def _rows_in(splits: Sequence[Split], features: Sequence[Feature], rows: Ints) -> Bools:
    found = np.ones(len(rows), np.bool_)
    for split in splits:
        found &= split.holds(features[split.feature].values[rows])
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


def _sizes(predictions: Floats, targets: Floats) -> Floats:
    """Return the predictions, less the part of them that is their own error.

    A noisy prediction is extreme because it is wrong. Held against others of its size, its error
    would look usual, and the middle rows would look bad. A calibrated model has no such part.
    """
    predictions, targets = unit_scaled(np.array([predictions, targets]))
    errors = predictions - targets
    low, high = np.quantile(errors, [0.05, 0.95], method="nearest")
    is_usual = (low <= errors) & (errors <= high)  # a few wild rows must not decide for all
    usual = errors[is_usual] - errors[is_usual].mean()
    by_chance = 2 * predictions[is_usual].std() * math.sqrt(usual @ usual)
    share = np.clip((predictions[is_usual] @ usual - by_chance) / (usual @ usual or math.inf), 0, 1)
    return np.asarray(predictions - share * errors)


def _over_the_usual(loss: Floats, predictions: Floats, weights: Floats) -> Floats:
    """The usual error joins the RMSEs of bands of predictions, and is proportional past them."""
    bands = int(np.clip(math.sqrt(len(loss)) / 3, 2, 64))
    codes = np.quantile(predictions, np.arange(1, bands) / bands).searchsorted(predictions)
    total, *sums = (np.bincount(codes, weights * each) for each in (1.0, predictions, loss))
    centres, mses = (each[total > 0] / total[total > 0] for each in sums)
    usual = np.interp(predictions, centres, np.sqrt(mses))
    usual *= np.maximum(np.abs(predictions) / (np.abs(centres).max() or math.inf), 1)
    return np.asarray(loss / np.where(usual > 0, usual, math.inf) ** 2)
