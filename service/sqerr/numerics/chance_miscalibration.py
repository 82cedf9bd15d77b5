"""The miscalibration that a calibrated model would show, as an isotonic fit also fits noise."""

from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import EPSILON, SMALLEST, Floats, unit_scale
from sqerr.numerics.runs import Runs, rising_order

_NEIGHBOURS = 10
# Few rows need several draws to give a steady figure. Many rows average by themselves.
_MOST_DRAWS = 8
_ROWS_FOR_CHANCE = 400_000


class OrderedRows(NamedTuple):
    """The rows are in rising order of prediction, as an isotonic fit needs them."""

    y_true: Floats
    y_pred: Floats
    weights: Floats | None
    shares: Floats | None  # of the total weight, and never 0
    ties: Runs  # of equal predictions

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, weights: Floats | None) -> "OrderedRows":
        """Sort the rows by their prediction."""
        order, y_pred = rising_order(y_pred)
        shares = None
        if weights is not None:
            weights = weights.take(order)
            shares = weights * unit_scale(weights.max())
            shares /= shares.sum()
            np.maximum(shares, SMALLEST, out=shares)
        return cls(y_true.take(order), y_pred, weights, shares, Runs.of_sorted(y_pred))

    @property
    def has_ties(self) -> bool:
        """Return whether any two rows have the same prediction."""
        return len(self.ties) < self.ties.length


def chance_miscalibration(rows: OrderedRows) -> float:
    """Return the mean miscalibration of made-up targets: the predictions, plus the rows' noise.

    The noise gets random signs, which makes the model calibrated. The seed is fixed.
    """
    from scipy.optimize import isotonic_regression

    noise, shares = _noise_by_prediction(rows)
    predictions = rows.y_pred[rows.ties.starts] if rows.has_ties else rows.y_pred
    draws = min(max(_ROWS_FOR_CHANCE // len(noise), 1), _MOST_DRAWS)
    spaced = _end_to_end(predictions, noise, draws)
    signs = np.random.default_rng(0).integers(0, 2, len(spaced), dtype=np.int8) * 2 - 1
    errors = (signs.reshape(draws, -1) * noise).ravel()
    weights = None if shares is None else np.concatenate([shares] * draws)
    gaps = isotonic_regression(spaced + errors, weights=weights)["x"]
    gaps -= spaced
    # What each fit gains: errors² − (errors − gaps)².
    errors *= 2
    errors -= gaps
    gaps *= 1 / len(noise) if weights is None else weights
    gaps *= errors
    return max(float(np.add.reduce(gaps)) / draws, 0.0)


def _end_to_end(predictions: Floats, noise: Floats, draws: int) -> Floats:
    """The predictions once for each draw, so placed that one fit serves all the draws."""
    if draws == 1:
        return predictions - predictions.item(len(predictions) // 2)
    # No noise bridges a step this long. It parts the draws, and longer ones only cost digits.
    reach = 2 * noise[noise.argmax()]
    steps = np.empty((draws, len(noise)))
    steps[:, 0] = reach
    steps[:, 1:] = np.minimum(predictions[1:] - predictions[:-1], reach)
    return steps.cumsum()


def _noise_by_prediction(rows: OrderedRows) -> tuple[Floats, Floats | None]:
    """For each distinct prediction: the standard error of its mean target, and its share."""
    ties = rows.ties
    errors = _errors_about_neighbours(rows)
    if not rows.has_ties:
        return np.abs(errors, out=errors), rows.shares
    if rows.shares is None:
        errors /= ties.spread(ties.sizes)
        shares = ties.sizes / ties.length
    else:
        shares = ties.sum(rows.shares)
        errors *= rows.shares / ties.spread(shares)
    return np.sqrt(ties.sum(np.square(errors))), shares


def _errors_about_neighbours(rows: OrderedRows) -> Floats:
    """About the mean of nearby predictions' errors, so that a real bias is no noise."""
    n = rows.ties.length
    last = max(n - _NEIGHBOURS // 2, 0)
    if rows.has_ties:
        firsts = rows.ties.starts[Runs.of_sorted(rows.ties.starts // _NEIGHBOURS).starts]
        near = Runs(firsts[firsts <= last], n)
    else:
        near = Runs(np.arange(0, last + 1, _NEIGHBOURS), n)
    errors = rows.y_true - rows.y_pred
    # A row pulls that mean towards itself, which leaves it only a part of its variance.
    if rows.shares is None:
        errors -= near.spread(near.sum(errors) / near.sizes)
        errors /= near.spread(np.sqrt(np.maximum(1 - 1 / near.sizes, EPSILON)))
    else:
        pull = rows.shares / near.spread(near.sum(rows.shares))
        errors -= near.spread(near.sum(errors * pull))
        left = 1 - 2 * pull + near.spread(near.sum(pull * pull))
        errors /= np.sqrt(np.maximum(left, EPSILON))
    return errors
