"""The tuned peers: what a skilled user writes in NumPy, with no validation and no care for digits.

Each function takes sqerr's fields, and returns the part of sqerr's answer that is checked.
"""

import numpy as np

from benchmarks.tuned import evaluation, fits, metrics

PEERS = {
    "score": metrics.score,
    "gradient": metrics.gradient,
    "best-constant": metrics.best_constant,
    "bias-variance": metrics.bias_variance,
    "gaussian-nll": metrics.gaussian_nll,
    "decompose": evaluation.decompose,
    "evaluate": evaluation.evaluate,
    "summarize": evaluation.summarize,
    "merge": evaluation.merge,
    "compare": evaluation.compare,
    "ols": fits.ols,
    "robust-fit": fits.robust_fit,
    "gradient-descent": fits.gradient_descent,
    "validation-curve": fits.validation_curve,
}


def run(operation, fields):
    fields = dict(fields)
    if fields.pop("missing", None) == "drop":
        target = fields["y_true" if "y_true" in fields else "y"]
        kept = np.flatnonzero(~np.isnan(target))
        fields = map_columns(lambda column: column[kept], fields)
    return PEERS[operation](**fields)


def map_columns(change, fields):
    """A field is a column or a matrix, or a mapping of names to columns."""
    return {
        name: map_columns(change, value) if isinstance(value, dict) else change(value)
        for name, value in fields.items()
    }
