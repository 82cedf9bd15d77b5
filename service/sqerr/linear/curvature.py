"""Whether a fit's residuals bend with one of its features."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Floats, Ints

_SPANNED = 1e-12  # the share of a curve's square below which the model has that curve already
_SCREENED_CELLS = 16_384  # more would slow a wide fit down
_FEWEST_SCREENED_ROWS = 256
_FALSE_SUSPECTS = 0.05


class Bend(NamedTuple):
    """A bend is a curve in one feature that the residuals follow."""

    feature: int  # its position in x
    degree: int  # of a polynomial that would follow it
    correlation: float  # with the residuals, beyond the model's own columns
    p_value: float  # allows for the number of curves that were tried


def clearest_bend(
    features: Floats,
    degree: int,
    basis: Floats,
    residuals: Floats,
    roots: Floats,
    clusters: Ints | None,
) -> Bend | None:
    """Return the clearest of the next two powers of any feature, if one is worth a test.

    `features` has a row for each. The basis and the residuals are weighted by `roots`.
    """
    feature = _suspect(features, residuals * roots) if degree == 1 else 0
    if feature is None:
        return None
    standard = _standardized(features[feature : feature + 1])[0]
    squashed = standard / np.sqrt(9 + np.square(standard))  # so that no far row is the whole curve
    curves = [roots * squashed ** (degree + step) for step in (1, 2)]
    # With a constant, as a missing intercept is no bend.
    own = np.column_stack([basis, roots / np.linalg.norm(roots)])
    tested = np.column_stack([*curves, residuals])
    gram = own.T @ own + _SPANNED * np.eye(own.shape[1])
    rest = tested - own @ np.linalg.solve(gram, own.T @ tested)
    squares = np.square(rest).sum(axis=0)
    squares[squares <= _SPANNED * np.square(tested).sum(axis=0)] = np.inf
    correlations = np.abs(rest[:, -1] @ rest[:, :-1]) / np.sqrt(squares[:-1] * squares[-1])
    best = int(correlations.argmax())
    curve = rest[:, best] / np.sqrt(squares[best])
    p_value = _p_value(curve, rest[:, -1], clusters, len(residuals) - own.shape[1])
    return Bend(feature, degree + 1 + best, float(correlations[best]), 2 * len(features) * p_value)


def _standardized(features: Floats) -> Floats:
    count = features.shape[1]
    centred = features - features.sum(axis=1, keepdims=True) / count
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred) / count)[:, None] + SMALLEST
    return np.asarray(centred)


def _suspect(features: Floats, residuals: Floats) -> int | None:
    """Return the feature whose square or cube the residuals follow most, if beyond chance."""
    step = -(-len(residuals) // max(_SCREENED_CELLS // len(features), _FEWEST_SCREENED_ROWS))
    lines, residuals = _standardized(features[:, ::step]), residuals[::step]
    count = len(residuals)
    clipped = np.maximum(np.minimum(lines, 3), -3)
    curves = np.array([square := clipped * clipped, square * clipped])
    # Each curve counts less its own mean and line.
    means, slopes = curves.sum(axis=2) / count, np.einsum("kij,ij->ki", curves, lines) / count
    products = curves @ residuals - means * residuals.sum() - slopes * (lines @ residuals)
    variances = np.einsum("kij,kij->ki", curves, curves) / count - means**2 - slopes**2
    scores = (products**2 / np.maximum(variances, _SPANNED)).max(axis=0)
    by_chance = NormalDist().inv_cdf(_FALSE_SUSPECTS / 4 / len(features)) ** 2
    return int(scores.argmax()) if scores.max() > by_chance * (residuals @ residuals) else None


def _p_value(curve: Floats, residuals: Floats, clusters: Ints | None, freedoms: int) -> float:
    """Test the slope on a curve of length 1 by a jackknife, which allows for an uneven spread."""
    from scipy.special import stdtr

    slope = curve @ residuals
    shares, scores = np.square(curve), curve * (residuals - slope * curve)
    if clusters is not None:
        shares, scores = (np.bincount(clusters, each).astype(float) for each in (shares, scores))
    scores /= np.maximum(1 - shares, _SPANNED)
    variance = scores @ scores + SMALLEST
    # Like neighbours count as fewer rows, and so do rows of which a few carry the curve.
    likeness = max(float(scores[1:] @ scores[:-1] / variance), 0.0) if clusters is None else 0.0
    inflation = (1 + likeness) / (1 - likeness)
    count = min(1 / (shares @ shares + SMALLEST), freedoms - 1) / inflation
    return float(2 * stdtr(count, -abs(slope) / np.sqrt(variance * inflation)))
