"""Least squares by the textbook's formulas, in fractions."""

import math
from fractions import Fraction

import numpy as np

from tests.support import exact


class ExactFit:
    def __init__(self, x, y, sample_weight=None, fit_intercept=True, degree=1, factors=None):
        self.intercept, self.degree = fit_intercept, degree
        self.levels = {name: sorted(set(labels)) for name, labels in (factors or {}).items()}
        self.rows = self.rows_of(x, factors)
        self.weights = np.array(exact(np.ones(len(y)) if sample_weight is None else sample_weight))
        weighted, y = self.rows.T * self.weights, np.array(exact(y))
        self.inverse = inverted(weighted @ self.rows)
        self.y, products = y, weighted @ y
        self.parameters = self.inverse @ products
        self.freedom = len(y) - len(self.parameters)
        self.noise = (self.weights * y @ y - self.parameters @ products) / self.freedom

    @property
    def residuals(self):
        return self.y - self.rows @ self.parameters

    def rows_of(self, x, factors=None):
        powers = range(1, self.degree + 1)
        rows = [[v**k for v in exact(np.atleast_1d(row)) for k in powers] for row in x]
        for name, levels in self.levels.items():
            for row, label in zip(rows, factors[name], strict=True):
                row += [Fraction(int(label == level)) for level in levels[1:]]
        return np.array([[Fraction(1)] * self.intercept + row for row in rows])

    def classical_errors(self):
        return roots(self.noise * np.diag(self.inverse))

    def hc3_errors(self):
        pulls = self.rows @ self.inverse
        leverage = (pulls * self.rows).sum(axis=1) * self.weights
        moves = pulls.T * (self.weights * self.residuals / (1 - leverage))
        # Squares cannot cancel, so they are added in floats, and spare a huge denominator.
        return [math.hypot(*map(float, row)) for row in moves]

    def clustered_errors(self, cluster):
        scores = self.rows.T * (self.weights * self.residuals)
        sums = np.column_stack([scores[:, cluster == c].sum(axis=1) for c in set(cluster)])
        count = sums.shape[1]
        factor = Fraction(count, count - 1) * (len(cluster) - 1) / self.freedom
        return roots(factor * ((self.inverse @ sums) ** 2).sum(axis=1))

    def prediction_errors(self, x, factors=None):
        rows = self.rows_of(x, factors)
        return roots(self.noise * (1 + (rows @ self.inverse * rows).sum(axis=1)))


def inverted(matrix):
    size = len(matrix)
    system = np.column_stack([matrix, np.eye(size, dtype=int).astype(object)])
    for k in range(size):
        system[k] /= system[k, k]
        for other in set(range(size)) - {k}:
            system[other] -= system[other, k] * system[k]
    return system[:, size:]


def roots(values):
    return [math.sqrt(value) for value in values]
