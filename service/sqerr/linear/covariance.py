"""Standard errors of a fit's parameters and predictions. NaN stands for one that is undefined.

With q a row of the orthonormal basis, r its residual and C the fit's `covariance_root`, the row
moves the parameters by C q r. The robust errors add up the squares of such moves. XᵀX is never
inverted, so they keep the digits of the fit.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from sqerr.linear.design import Observations
from sqerr.linear.fit import Fit
from sqerr.numerics.arrays import Floats, Ints, norms
from sqerr.numerics.runs import Runs, group_rows

Covariance = Literal["classical", "hc3"]

# Nearer to a leverage of 1 than this, r / (1 − h) loses digits, and the row is really left out.
_NEAR_FULL_LEVERAGE = 1e-3
_MOST_REFITS = 8
_FULL_LEVERAGE = 1e-9
# A robust error that is this small a share of the moves that cancel in it is their rounding.
_CANCELLED = 1e-10


def classical_errors(fit: Fit) -> Floats:
    """Return the standard errors that assume one variance for all rows."""
    return _in_caller_units(fit, _sigma(fit) * norms(fit.covariance_root))


def hc3_errors(fit: Fit) -> Floats:
    """Return the HC3 errors, from how far leaving out a row moves the fit: C q r / (1 − h)."""
    if fit.is_exact:
        return classical_errors(fit)
    design, moves = fit.design, _Sandwich(fit)
    influential: list[int] = []
    for rows in design.row_blocks():
        basis, residuals = fit.solution.weighted(rows)
        one_minus_h = _one_minus_leverage(basis)
        is_influential = one_minus_h < _NEAR_FULL_LEVERAGE
        influential += (rows.start + np.flatnonzero(is_influential)).tolist()
        moves.add(basis * np.where(is_influential, 0.0, residuals / one_minus_h)[:, None])
    if len(influential) > _MOST_REFITS:
        return np.hypot(moves.lengths(), _moves_by_formula(fit, np.array(influential)))
    return norms(np.column_stack([moves.lengths(), *_moves_by_refits(fit, influential)]))


def clustered_errors(fit: Fit, codes: Ints, clusters: int) -> Floats:
    """Return the errors from each cluster's Σ C q r, with Stata's small-sample factor."""
    if fit.is_exact:
        return classical_errors(fit)
    if clusters < 2:
        return np.full(fit.design.parameters, np.nan)
    design, moves = fit.design, _Sandwich(fit)
    order, _ = group_rows(codes)
    # The last cluster of a block may go on in the next one.
    open_sum, open_code = np.zeros(fit.rank), codes[order[0]]
    for block in design.row_blocks():
        rows = order[block]
        basis, residuals = fit.solution.weighted(rows)
        scores = np.vstack([open_sum, basis * residuals[:, None]])
        sums = np.add.reduceat(scores, Runs.of_sorted(np.append(open_code, codes[rows])).starts)
        moves.add(sums[:-1], terms=scores[1:])
        open_sum, open_code = sums[-1], codes[rows[-1]]
    moves.add(open_sum[None])
    factor = clusters / (clusters - 1) * (len(codes) - 1) / fit.degrees_of_freedom
    return moves.lengths() * math.sqrt(factor)


def prediction_errors(fit: Fit, observations: Observations) -> Floats:
    """Return the standard deviation of a new observation of weight 1 about each prediction."""
    design = fit.design
    lengths = design.by_row(observations, lambda block: norms(fit.solution.project(block).basis))
    of_the_mean = np.ldexp(_sigma(fit) * lengths, design.y_scaling.exponent)
    return np.where(
        fit.can_predict(observations), np.hypot(fit.residual_sd or 0.0, of_the_mean), np.nan
    )


class _Sandwich:
    """The root of the sum of the squared moves of each parameter."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        # Squares are taken in units of the classical error, where they stay in range.
        self._sigma = _sigma(fit)
        self._unit = self._sigma * norms(fit.covariance_root)
        self._root = fit.covariance_root / np.where(self._unit > 0, self._unit, 1.0)[:, None]
        self._squares = np.zeros(fit.design.parameters)
        self._terms = 0.0

    def add(self, scores: Floats, terms: Floats | None = None) -> None:
        """`scores` has a row for each move. `terms` were added up to give them."""
        self._squares += np.square(self._root @ scores.T).sum(axis=1)
        self._terms += float(np.square((scores if terms is None else terms) / self._sigma).sum())

    def lengths(self) -> Floats:
        is_rounding = self._squares <= _CANCELLED**2 * self._terms
        lengths = np.where(is_rounding, 0.0, np.sqrt(self._squares) * self._unit)
        return _in_caller_units(self._fit, lengths)


def _moves_by_refits(fit: Fit, influential: list[int]) -> Iterator[Floats]:
    if not influential:
        return
    design = fit.design
    residuals = fit.residuals(design.observations)
    for row in influential:
        # A fit to the residuals gives the move itself, not two close fits to subtract.
        others = np.delete(np.arange(len(residuals)), row)
        refit = Fit(design.refitting(others, residuals, design.weights))
        yield np.where(refit.is_determined, refit.parameters, np.nan)


def _moves_by_formula(fit: Fit, influential: Ints) -> Floats:
    """For many such rows, as where many levels of a factor have one row each."""
    basis, residuals = fit.solution.weighted(influential)
    one_minus_h = _one_minus_leverage(basis)
    is_pinned = one_minus_h < _FULL_LEVERAGE
    pulls = fit.covariance_root @ basis.T
    lengths = norms(pulls * np.where(is_pinned, 0.0, residuals / one_minus_h))
    rests_on_one_row = norms(pulls[:, is_pinned]) > _CANCELLED * norms(fit.covariance_root)
    return _in_caller_units(fit, np.where(rests_on_one_row, np.nan, lengths))


def _one_minus_leverage(basis: Floats) -> Floats:
    return np.asarray(1 - np.einsum("ij,ij->i", basis, basis))


def _sigma(fit: Fit) -> float:
    """The residual standard deviation in working units."""
    return (fit.solution.sse / fit.degrees_of_freedom) ** 0.5 if fit.degrees_of_freedom else np.nan


def _in_caller_units(fit: Fit, errors: Floats) -> Floats:
    return np.where(fit.is_determined, np.ldexp(errors, fit.exponents), np.nan)
