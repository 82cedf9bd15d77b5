"""Exact fits to a few random rows. Some of them touch no outlier, wherever the outliers lie."""

from typing import NamedTuple

import numpy as np

from sqerr.linear.fit import Fit
from sqerr.linear.lapack import finite
from sqerr.numerics.arrays import SMALLEST, Floats, Ints, norms, with_checkpoints

_ROWS = 2000  # on which the trials are judged
_ROWS_OF_A_RARE_KIND = 12  # of high leverage, added so that a rare 0/1 column is not missed
_LEAST_TRIALS, _MOST_TRIALS = 200, 2000
_MOST_WORK = 3 * 10**8  # trials × parameters³
_FARTHEST = 1e60  # in spreads, so that the products of a few such values stay in range


class TrialFit(NamedTuple):
    """A trial fit passes exactly through a few random rows."""

    typical: float  # the residual that a majority of the rows are within
    coordinates: Floats


class _Standardized(NamedTuple):
    values: Floats
    centre: float
    spread: float


class Subsample:
    """A subsample holds some thousands of rows, in a basis that is well conditioned for most.

    Targets and residuals are in units of `spread`.
    """

    def __init__(self, plain: Fit, random: np.random.Generator) -> None:
        self.rows = _drawn_rows(plain, random)
        self.x = plain.design.observations.x[self.rows]
        self.y = plain.design.y[self.rows]
        self.target, self.centre, self.spread = _in_spreads(self.y)
        columns = np.column_stack([_in_spreads(column).values for column in self.x.T])
        self.remoteness = np.abs(columns).max(axis=1)  # about 1 for a typical row
        self.basis = _whitened(np.column_stack([np.ones(len(self.y)), columns]))
        self.size = self.basis.shape[1]
        self.degrees_of_freedom = len(self.y) - self.size

    def residuals(self, coordinates: Floats) -> Floats:
        """Return the residuals of the fit that has these coordinates."""
        return self.target - self.basis @ coordinates

    def typical(self, residuals: Floats) -> float:
        """Return the median size, leaving out the rows that any exact fit passes through."""
        majority = len(residuals) - self.degrees_of_freedom // 2 - 1
        return float(np.partition(np.abs(residuals), majority)[majority])

    def candidates(self, random: np.random.Generator) -> list[TrialFit]:
        """Return many trial fits, the best first."""
        # Enough trials to draw clean rows once, with probability 0.999, where half are outliers.
        wanted = np.clip(7 * 2.0 ** min(self.size, 20), _LEAST_TRIALS, _MOST_TRIALS)
        found = []
        for _ in with_checkpoints(range(min(int(wanted), _MOST_WORK // self.size**3))):
            chosen = _independent_rows(self.basis, random)
            coordinates = np.linalg.lstsq(self.basis[chosen], self.target[chosen])[0]
            found.append(TrialFit(self.typical(self.residuals(coordinates)), coordinates))
        return sorted(found, key=lambda candidate: candidate.typical)


def _drawn_rows(plain: Fit, random: np.random.Generator) -> Ints:
    """At random, and more where leverage is high, or a rare flag might be missed altogether."""
    design = plain.design
    is_drawn = np.zeros(len(design.y), dtype=bool)
    is_drawn[random.permutation(len(design.y))[:_ROWS]] = True
    for rows in design.row_blocks() if len(design.y) > _ROWS else ():
        basis = plain.solution.weighted(rows, roughly=True).basis
        chance = _ROWS_OF_A_RARE_KIND * np.einsum("ij,ij->i", basis, basis)
        is_drawn[rows] |= random.random(len(chance)) < chance
    return np.flatnonzero(is_drawn)


def _in_spreads(values: Floats) -> _Standardized:
    """Each value's distance from the median, in units of the typical one that is not 0."""
    centre = float(np.quantile(values, 0.5, method="lower"))
    sizes = np.abs(values[values != centre] - centre)
    spread = max(float(np.quantile(sizes, 0.5, method="lower")), SMALLEST) if len(sizes) else 1.0
    standardized = finite(np.clip((values - centre) / spread, -_FARTHEST, _FARTHEST))
    return _Standardized(standardized, centre, spread)


def _whitened(rows: Floats) -> Floats:
    """Columns made orthogonal over the rows' directions, in which far rows count like any other."""
    _, singular, directions = np.linalg.svd(rows / norms(rows)[:, None], full_matrices=False)
    is_kept = singular > 1e-12 * singular[0]
    return np.asarray(rows @ (directions[is_kept].T * (singular[0] / singular[is_kept])))


def _independent_rows(rows: Floats, random: np.random.Generator) -> list[int]:
    """Random rows that span all the others, which a plain draw misses where a flag is rare."""
    chosen: list[int] = random.choice(len(rows), (rows.shape[1],), replace=False).tolist()
    _, singular, directions = np.linalg.svd(rows[chosen] / norms(rows[chosen])[:, None])
    for direction in directions[np.count_nonzero(singular > 1e-9) :]:
        reaching = np.flatnonzero(np.abs(rows @ direction) > 1e-6)
        chosen += random.choice(reaching, 1).tolist() if len(reaching) else []
    return chosen
