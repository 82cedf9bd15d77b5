"""Losses and their first two derivatives with respect to the prediction."""

from typing import Literal, NamedTuple

import numpy as np

from sqerr.core import moments
from sqerr.core.arrays import Floats, blocks, representable, unit_scaled

Loss = Literal["squared", "absolute", "huber", "cross_entropy"]
Link = Literal["identity", "sigmoid"]
Reduction = Literal["mean", "sum"]


class Derivatives(NamedTuple):
    value: float
    gradient: Floats
    hessian: Floats


def differentiate(
    y_true: Floats,
    y_pred: Floats,
    weights: Floats | None,
    *,
    loss: Loss,
    link: Link,
    reduction: Reduction,
    delta: float,
) -> Derivatives:
    """The reduced loss of two matrices. Weights apply to rows."""
    terms = np.empty((3, y_true.size))
    for block in blocks(y_true.size):
        y, p = y_true.reshape(-1)[block], y_pred.reshape(-1)[block]
        if link == "sigmoid":
            terms[:, block] = _through_sigmoid(y, p, loss, delta)
        elif loss == "cross_entropy":
            terms[:, block] = _cross_entropy(y, p)
        else:
            terms[:, block] = _of_excess(p - y, loss, delta)
    losses, gradient, hessian = terms.reshape(3, *y_true.shape)

    columns = y_true.shape[1]
    each_weight = None if weights is None else np.repeat(weights, columns)
    summed = moments.accumulate(losses.ravel(), each_weight, order=1)
    value = summed.mean
    if reduction == "sum":
        value = np.ldexp(value * summed.weight, summed.weight_exponent)
    if weights is not None:
        weights = unit_scaled(weights) if reduction == "mean" else weights
        terms.reshape(3, *y_true.shape)[1:] *= weights[:, None]
    if reduction == "mean":
        terms[1:] /= y_true.size if weights is None else weights.sum() * columns
    gradient += 0.0  # turns -0.0 into 0.0
    nonzero = link == "identity" and loss != "cross_entropy" and bool(gradient.any())
    return Derivatives(representable(float(value[0]), nonzero=nonzero), gradient, hessian)


def _of_excess(excess: Floats, loss: Loss, delta: float) -> tuple[Floats, Floats, Floats]:
    if loss == "squared":
        return excess * excess, 2 * excess, np.full_like(excess, 2.0)
    size = np.abs(excess)
    if loss == "absolute":
        return size, np.sign(excess), np.zeros_like(excess)
    capped = np.minimum(size, delta)
    return capped * (size - capped / 2), np.copysign(capped, excess), (size <= delta) * 1.0


def _cross_entropy(y: Floats, p: Floats) -> tuple[Floats, Floats, Floats]:
    from scipy.special import xlog1py, xlogy

    # A term whose target share is 0 is absent, even where its probability is 0 as well.
    hit, miss = np.where(y > 0, p, 1.0), np.where(y < 1, 1 - p, 1.0)
    gradient = np.where((y > 0) & (y < 1), (p - y) / (hit * miss), (1 - y) / miss - y / hit)
    return -xlogy(y, p) - xlog1py(1 - y, -p), gradient, y / hit / hit + (1 - y) / miss / miss


def _through_sigmoid(
    y: Floats, logit: Floats, loss: Loss, delta: float
) -> tuple[Floats, Floats, Floats]:
    from scipy.special import expit

    # 1 - expit(z) is 0 from z = 37 on; expit(-z) keeps its digits.
    up, down = expit(logit), expit(-logit)
    excess, slope = np.where(logit > 0, (1 - y) - down, up - y), up * down
    if loss == "cross_entropy":
        return y * np.logaddexp(0, -logit) + (1 - y) * np.logaddexp(0, logit), excess, slope
    value, first, second = _of_excess(excess, loss, delta)
    return value, first * slope, slope * (second * slope - first * np.tanh(logit / 2))
