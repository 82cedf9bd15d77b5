"""Peers of the fits: the normal equations, and one QR for all degrees."""

import numpy as np

from benchmarks.tuned.metrics import codes_of


def _design(*columns):
    return np.column_stack([*columns, np.ones(len(columns[0]))])


def _solve(design, y, weights=None):
    """The coefficients, and the Gram matrix."""
    weighted = design.T if weights is None else design.T * weights
    gram = weighted @ design
    return np.linalg.solve(gram, weighted @ y), gram


def ols(x, y, sample_weight=None, factors=None):
    levels = [codes_of(labels) for labels in (factors or {}).values()]
    design = _design(x, *(codes[:, None] == np.arange(1, codes.max() + 1) for codes in levels))
    coefficients, gram = _solve(design, y, sample_weight)
    residuals = y - design @ coefficients
    sse = residuals @ (residuals if sample_weight is None else residuals * sample_weight)
    variance = sse / (len(y) - len(gram))
    errors = np.sqrt(variance * np.linalg.inv(gram).diagonal())
    answer = {"residual_sd": np.sqrt(variance)}
    if not factors:  # their reference levels differ from sqerr's
        answer |= {"coefficients": coefficients[:-1], "standard_errors": errors[:-1]}
    return answer


def robust_fit(x, y):
    """An MM-estimator: the best of 200 exact fits, refined to an S-estimate, then the bisquare."""
    design = _design(x)
    random = np.random.default_rng(0)
    size = design.shape[1]
    picks = np.array([random.choice(len(y), size, replace=False) for _ in range(200)])
    candidates = np.linalg.solve(design[picks], y[picks, None])[..., 0]
    medians = np.median(np.abs(y[:2000] - candidates @ design[:2000].T), axis=1)
    start = candidates[medians.argmin()]
    start, scale = _bisquare(design[:2000], y[:2000], start, medians.min() / 0.6745, 1.5476, True)
    return {"coefficients": _bisquare(design, y, start, scale, 4.685, False)[0][:-1]}


def _bisquare(design, y, coefficients, scale, tuning, rescale):
    for _ in range(100):
        inside = np.maximum(1 - ((y - design @ coefficients) / (tuning * scale)) ** 2, 0)
        if rescale:
            scale *= np.sqrt(2 * np.sum(1 - inside**3) / (len(y) - design.shape[1]))
        previous, coefficients = coefficients, _solve(design, y, inside * inside)[0]
        if np.abs(coefficients - previous).max() < 1e-7 * scale:
            break
    return coefficients, scale


def gradient_descent(x, y):
    design = _design(x)
    optimum, gram = _solve(design, y)
    step = gram / np.linalg.eigvalsh(gram)[-1]
    gap = -optimum
    for _ in range(1000):
        gap = gap - step @ gap
    residuals = y - design @ optimum
    least = residuals @ residuals / len(y)
    return {"optimal_mse": least, "mse": least + gap @ gram @ gap / len(y)}


def validation_curve(x, y):
    scaled = (2 * x - x.min() - x.max()) / np.ptp(x)
    basis = np.linalg.qr(np.polynomial.legendre.legvander(scaled, 10)).Q
    residuals = y.copy()
    slack = np.ones(len(y))
    degrees = []
    for column in np.ascontiguousarray(basis.T):
        residuals -= column * (column @ y)
        slack -= column * column
        left_out = residuals / slack
        train, validation = residuals @ residuals / len(y), left_out @ left_out / len(y)
        degrees.append({"train_mse": train, "validation_mse": validation})
    return {"degrees": degrees}
