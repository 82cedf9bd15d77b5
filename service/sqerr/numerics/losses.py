"""Losses and their first two derivatives with respect to the prediction."""

from typing import Literal, NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALL_BLOCK, SMALLEST, Floats, blocks, representable, unit_scaled
from sqerr.numerics.sums import BlockSums

Loss = Literal["squared", "absolute", "huber", "cross_entropy"]
Link = Literal["identity", "sigmoid"]
Reduction = Literal["mean", "sum"]
# Each value's loss, and its first and second derivative.
_Terms = tuple[Floats, Floats, Floats | float]


class Derivatives(NamedTuple):
    """A loss has a value, a gradient and, if it was asked for, the diagonal of its Hessian."""

    value: float
    gradient: Floats
    hessian: Floats | None


def differentiate(
    y_true: Floats,
    y_pred: Floats,
    weights: Floats | None,
    *,
    loss: Loss,
    link: Link,
    reduction: Reduction,
    delta: float,
    with_hessian: bool,
) -> Derivatives:
    """Return the reduced loss of two matrices, and its derivatives. Weights are by row."""
    y, p = y_true.ravel(), y_pred.ravel()
    if weights is not None and len(weights) < len(y):
        weights = weights.repeat(y_true.shape[1])
    factors, divisor = _factors(weights, len(y), reduction)
    sums = BlockSums(weights)
    outputs = np.empty((2 if with_hessian else 1, len(y)))
    for block in blocks(len(y), SMALL_BLOCK):
        losses, *derivatives = _terms(y[block], p[block], loss, link, delta)
        sums.add(block, losses)
        for output, derivative in zip(outputs[:, block], derivatives, strict=False):
            weighted = derivative if factors is None else derivative * factors[block]
            np.divide(weighted, divisor, output)
            output += 0.0  # turns -0.0 into 0.0
    [mean] = sums.means()
    value = mean if reduction == "mean" else sums.times_weight(mean)
    gradient, *hessian = outputs.reshape(-1, *y_true.shape)
    is_of_errors = link == "identity" and loss != "cross_entropy"
    representable(value, nonzero=value < SMALLEST and is_of_errors and bool(gradient.any()))
    return Derivatives(value, gradient, hessian[0] if with_hessian else None)


def _factors(
    weights: Floats | None, size: int, reduction: Reduction
) -> tuple[Floats | None, float]:
    """What each value's derivatives are multiplied by, and what all are divided by."""
    if reduction == "sum":
        return weights, 1.0
    if weights is None:
        return None, size
    scaled = unit_scaled(weights)
    return scaled, float(scaled.sum())


def _terms(y: Floats, p: Floats, loss: Loss, link: Link, delta: float) -> _Terms:
    if link == "sigmoid":
        return _through_sigmoid(y, p, loss, delta)
    if loss == "cross_entropy":
        return _cross_entropy(y, p)
    return _of_excess(p - y, loss, delta)


def _of_excess(excess: Floats, loss: Loss, delta: float) -> _Terms:
    if loss == "squared":
        return excess * excess, 2 * excess, 2.0
    size = np.abs(excess)
    if loss == "absolute":
        return size, np.sign(excess), 0.0
    slope = excess.clip(-delta, delta)
    return slope * (excess - slope / 2), slope, (size <= delta).astype(np.float64)


def _cross_entropy(y: Floats, p: Floats) -> _Terms:
    from scipy.special import xlog1py, xlogy

    # A term whose target share is 0 is absent, even where its probability is 0 as well.
    hit, miss = np.where(y > 0, p, 1.0), np.where(y < 1, 1 - p, 1.0)
    gradient = np.where((y > 0) & (y < 1), (p - y) / (hit * miss), (1 - y) / miss - y / hit)
    return -xlogy(y, p) - xlog1py(1 - y, -p), gradient, y / hit / hit + (1 - y) / miss / miss


def _through_sigmoid(y: Floats, logit: Floats, loss: Loss, delta: float) -> _Terms:
    from scipy.special import expit

    # 1 - expit(z) is 0 from z = 37 on; expit(-z) keeps its digits.
    up, down = expit(logit), expit(-logit)
    excess = np.where(logit > 0, (1 - y) - down, up - y)
    slope = up * down
    if loss == "cross_entropy":
        return y * np.logaddexp(0, -logit) + (1 - y) * np.logaddexp(0, logit), excess, slope
    value, first, second = _of_excess(excess, loss, delta)
    return value, first * slope, slope * (second * slope - first * np.tanh(logit / 2))
