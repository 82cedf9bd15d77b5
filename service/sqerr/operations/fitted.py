"""What the answers of ols and robust-fit share: their terms, and the rows that reports draw."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field, PrivateAttr

from sqerr.evaluation.results import Interval
from sqerr.linear.design import Observations
from sqerr.numerics.arrays import Bools, Floats, Ints, blocks
from sqerr.numerics.runs import distinct
from sqerr.schema.origins import Origin
from sqerr.schema.results import Record, ReportedResult
from sqerr.schema.rows import UsedRows

SAMPLE_SIZE = 5_000
FARTHEST = 50
_CURVE_POINTS = 101


class Term(Record):
    """Holds one coefficient and its uncertainty."""

    name: str = Field(description="`intercept`, a column, `column^2`, or `factor=level`.")
    coefficient: float
    standard_error: float | None
    interval: Interval | None = Field(description="Of the coefficient.")
    p_value: float | None = Field(description="Two-sided, from Student's t.")


class FitSample(NamedTuple):
    """A sample holds random rows and those that lie farthest from a fit, the farthest first."""

    rows: Ints  # their numbers in the request
    origins: list[Origin]  # of the farthest
    is_outlier: Bools | None  # where the fit itself says which are
    y: Floats
    fitted: Floats
    distances: Floats  # |residual| · √weight
    x: Floats | None  # where the model has just one feature, as is the curve
    curve: tuple[Floats, Floats] | None


class FitResult(ReportedResult):
    """This result is a linear model, whose report draws some of its rows."""

    terms: list[Term] = Field(description="The intercept first, then `x`, then any factors.")

    _sample: FitSample | None = PrivateAttr(None)

    @property
    def sample(self) -> FitSample | None:
        """Return the rows that the report draws. JSON does not hold them."""
        return self._sample

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        """Give the farthest rows their own numbers and files."""
        if sample := self._sample:
            origins = list(map(origin_of, sample.rows[:FARTHEST].tolist()))
            self._sample = sample._replace(origins=origins)

    def draw_sample(
        self,
        rows: UsedRows,
        data: Observations,
        weights: Floats | None = None,
        predict: Callable[[Observations], Floats] | None = None,
        outliers: Sequence[int] | None = None,
    ) -> None:
        """Keep a repeatable sample of the fitted rows. By default, the terms predict them."""
        assert data.y is not None
        predict = predict or self._predict
        distances = np.empty(rows.n)
        for block in blocks(rows.n):
            np.abs(data.y[block] - predict(data[block]), out=distances[block])
        if weights is not None:
            distances *= np.sqrt(weights)
        random = np.random.default_rng(0)
        chosen: Ints = random.choice(rows.n, min(rows.n, SAMPLE_SIZE), replace=False)
        # The farthest of all rows lie at least as far as those of the sample, so few need sorting.
        bar = np.sort(distances[chosen])[-FARTHEST:][0]
        beyond = np.flatnonzero(distances > bar)
        farthest = beyond[np.argsort(-distances[beyond], kind="stable")[:FARTHEST]]
        chosen = distinct(np.append(chosen, farthest))
        chosen = chosen[_falling_order(distances[chosen])]
        x = curve = None
        if data.x.shape[1] == 1 and not data.factors:
            x = data.x[chosen, 0]
            grid = np.linspace(x.min(), x.max(), _CURVE_POINTS)
            curve = grid, predict(Observations(grid[:, None]))
        y, fitted = data.y[chosen], predict(data[chosen])
        numbers = rows.in_input(chosen)
        origins = [Origin(None, row) for row in numbers[:FARTHEST].tolist()]
        is_outlier = None if outliers is None else np.isin(numbers, outliers)
        self._sample = FitSample(
            numbers, origins, is_outlier, y, fitted, distances[chosen], x, curve
        )

    def _predict(self, data: Observations) -> Floats:
        coefficients = np.array([term.coefficient for term in self.terms])
        start = len(coefficients) - data.indicators
        has_intercept = start > data.x.shape[1]
        fitted: Floats = np.dot(data.x, coefficients[int(has_intercept) : start])
        fitted += coefficients[0] if has_intercept else 0.0
        for factor in data.factors:
            fitted += np.append(0.0, coefficients[start : start + factor.levels - 1])[factor.codes]
            start += factor.levels - 1
        return fitted


def _falling_order(values: Floats) -> Ints:
    """Equal values keep their order. Only they need the stable sort, which is ten times as slow."""
    order = np.argsort(-values)
    return order if np.diff(values[order]).all() else np.argsort(-values, kind="stable")


def terms_of(
    names: list[str],
    coefficients: Floats,
    errors: Floats,
    degrees_of_freedom: int,
    confidence: float,
) -> list[Term]:
    """Return a term for each name. An error of NaN is unknown."""
    from scipy.special import stdtr

    quantile = t_quantile(degrees_of_freedom, confidence)
    p_values = 2 * stdtr(float(degrees_of_freedom), -np.abs(coefficients / errors))
    terms = []
    for name, coefficient, error, p_value in zip(
        names, coefficients.tolist(), errors.tolist(), p_values.tolist(), strict=True
    ):
        is_known = not math.isnan(error)
        margin = quantile * error
        terms.append(
            Term(
                name=name,
                coefficient=coefficient,
                standard_error=error if is_known else None,
                interval=[coefficient - margin, coefficient + margin] if is_known else None,
                p_value=p_value if error > 0 else None,
            )
        )
    return terms


def t_quantile(degrees_of_freedom: int, confidence: float) -> float:
    """Return how many standard errors an interval reaches to each side."""
    from scipy.special import stdtrit

    return -float(stdtrit(float(degrees_of_freedom), (1 - confidence) / 2))
