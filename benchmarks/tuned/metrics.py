"""Peers of the operations that need one or two passes."""

import math
from statistics import NormalDist

import numpy as np

BOUNDS = [NormalDist().inv_cdf((1 + level) / 2) for level in (0.5, 0.8, 0.95)]


def average(values, weights):
    return values.mean() if weights is None else weights @ values / weights.sum()


def mean_square(values, weights):
    return values @ values / len(values) if weights is None else average(values * values, weights)


def codes_of(labels):
    if labels.dtype.kind in "iu":
        return labels
    import pandas as pd

    return pd.factorize(labels)[0]


def score(y_true, y_pred, sample_weight=None):
    error = y_true - y_pred
    size = np.abs(error)
    mse = mean_square(error, sample_weight)
    variance = mean_square(y_true - average(y_true, sample_weight), sample_weight)
    return {
        "mse": mse,
        "mae": average(size, sample_weight),
        "max_error": size.max(),
        "mean_error": average(error, sample_weight),
        "r2": 1 - mse / variance,
    }


def gradient(y_true, y_pred, sample_weight=None):
    excess = y_pred - y_true
    factor = 2 / len(excess) if sample_weight is None else sample_weight * (2 / sample_weight.sum())
    return {"value": mean_square(excess, sample_weight), "gradient": excess * factor}


def best_constant(y_true, sample_weight=None, group=None):
    mean = average(y_true, sample_weight)
    if sample_weight is None:
        median = np.median(y_true)
    else:
        order = np.argsort(y_true)
        below = np.cumsum(sample_weight[order])
        median = y_true[order[below.searchsorted(below[-1] / 2)]]
    answer = {
        "constant": mean,
        "mse": mean_square(y_true - mean, sample_weight),
        "median_mae": average(np.abs(y_true - median), sample_weight),
    }
    if group is not None:
        codes = codes_of(group)
        counts = np.bincount(codes)
        means = np.bincount(codes, y_true) / counts
        variances = np.bincount(codes, (y_true - means[codes]) ** 2) / counts
        figures = zip(means.tolist(), variances.tolist(), strict=True)
        answer["groups"] = [{"constant": constant, "mse": mse} for constant, mse in figures]
    return answer


def bias_variance(y_true, y_pred, sample_weight=None):
    models = y_pred.shape[1]
    ensemble = y_pred @ np.full(models, 1 / models)
    deviations = y_pred - ensemble[:, None]
    return {
        "bias_squared": mean_square(y_true - ensemble, sample_weight),
        "variance": average(np.einsum("ij,ij->i", deviations, deviations), sample_weight) / models,
    }


def gaussian_nll(y_true, y_pred, sample_weight=None):
    size = np.abs(y_true - y_pred)
    mse = mean_square(size, sample_weight)
    inside = [size <= bound * math.sqrt(mse) for bound in BOUNDS]
    return {
        "mean_nll": (math.log(2 * math.pi * mse) + 1) / 2,
        "coverage": [{"observed": average(rows, sample_weight)} for rows in inside],
    }
