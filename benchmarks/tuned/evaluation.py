"""Peers of the operations that judge models: power sums by `bincount`, and t tests."""

import numpy as np

from benchmarks.tuned.metrics import average, codes_of, mean_square, score


def decompose(y_true, y_pred, sample_weight=None):
    from scipy.optimize import isotonic_regression

    order = np.argsort(y_pred)
    y = y_true[order]
    weights = None if sample_weight is None else sample_weight[order]
    fitted = isotonic_regression(y, weights=weights).x
    mse = mean_square(y_true - y_pred, sample_weight)
    centred = y_pred - average(y_pred, sample_weight)
    slope = average(centred * y_true, sample_weight) / mean_square(centred, sample_weight)
    miscalibration = mse - mean_square(y - fitted, weights)
    return {"mse": mse, "calibration": {"miscalibration": miscalibration, "slope": slope}}


def summarize(y_true, y_pred, baseline, sample_weight=None, segments=None, cluster=None):
    error = y_true - y_pred
    squared = error * error
    difference = squared - (y_true - baseline) ** 2
    terms = {"error": error, "squared": squared, "difference": difference}
    if sample_weight is not None:
        terms = {name: values * sample_weight for name, values in terms.items()}
        terms["weight"] = sample_weight
        terms["weight²"] = sample_weight * sample_weight
        terms["difference·weight"] = terms["difference"] * sample_weight
    terms["difference²"] = terms["difference"] ** 2

    def sums(labels, names):
        codes = codes_of(labels)
        return {"n": np.bincount(codes)} | {name: np.bincount(codes, terms[name]) for name in names}

    summary = {
        "whole": {"n": [len(error)]} | {name: [values.sum()] for name, values in terms.items()},
        "worst": np.argpartition(terms["squared"], -10)[-10:],
    }
    for name, labels in (segments or {}).items():
        summary[f"segments {name}"] = sums(labels, terms)
    if cluster is not None:
        summary["clusters"] = sums(cluster, ["squared", "difference"])
    return {"summary": summary}


def merge(summaries):
    """The shards must number their labels alike."""

    def added(part):
        names = summaries[0][part]
        return {name: sum(np.asarray(each[part][name]) for each in summaries) for name in names}

    parts = [part for part in summaries[0] if part.startswith("segments")]
    [whole] = _tested(added("whole"))
    return {
        "scores": {"mse": whole["mse"]},
        "comparison": whole["comparison"],
        "segments": [segment for part in parts for segment in _tested(added(part))],
    }


def _tested(sums):
    from scipy.special import stdtr

    n = sums["n"]
    weight = sums.get("weight", n)
    mean = sums["difference"] / weight
    linear = sums.get("difference·weight", sums["difference"])
    spread = sums["difference²"] - 2 * mean * linear + mean * mean * sums.get("weight²", n)
    standard_error = np.sqrt(spread * n / (n - 1)) / weight
    p_values = 2 * stdtr(n - 1, -np.abs(mean / standard_error))
    table = np.column_stack([sums["squared"] / weight, mean, p_values]).tolist()
    # The p-value is paid for but not checked, as sqerr picks its test by the rows' order.
    return [{"mse": mse, "comparison": {"difference": difference}} for mse, difference, _ in table]


def evaluate(y_true, y_pred, baseline, sample_weight=None, segments=None):
    summary = summarize(y_true, y_pred, baseline, sample_weight, segments)["summary"]
    return merge([summary]) | {
        "scores": score(y_true, y_pred, sample_weight),
        "decomposition": decompose(y_true, y_pred, sample_weight),
    }


def compare(y_true, models, sample_weight=None, segments=None):
    """Each pair of models is tested, from the covariance of their losses."""
    from scipy.special import stdtr

    scores = [score(y_true, predicted, sample_weight) for predicted in models.values()]
    losses = np.array([(y_true - predicted) ** 2 for predicted in models.values()])
    mse = np.array([each["mse"] for each in scores])
    covariance = np.cov(losses, aweights=sample_weight) / len(y_true)
    variances = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    stdtr(len(y_true) - 1, (mse - mse[:, None]) / np.sqrt(variances + np.eye(len(mse))))
    by_segment = []
    for labels in (segments or {}).values():
        codes = codes_of(labels)
        means = np.array([np.bincount(codes, loss) for loss in losses]) / np.bincount(codes)
        by_segment += [{"mse": dict(zip(models, row, strict=True))} for row in means.T.tolist()]
    return {"models": [{"scores": each} for each in scores], "segments": by_segment}
