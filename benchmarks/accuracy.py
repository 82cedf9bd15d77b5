"""Correct digits on NIST's 11 least-squares reference sets, beside the peers.

    python -m benchmarks.accuracy nist.json

The file is a list of sets, each with `name`, `model` (`degree`, `intercept`), `data` (`x`, `y`) and
`certified` (`coefficients`, `standard_errors`, `residual_sd`), from NIST's Statistical Reference
Datasets.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from benchmarks.measure import header, row
from sqerr import Client


def digits(found, certified):
    """NIST's log relative error, for the worst of the figures."""
    certified = np.array(certified, dtype=float)
    error = np.abs(np.array(found) - certified) / np.where(certified, np.abs(certified), 1)
    return f"{np.clip(-np.log10(max(error.max(), 1e-15)), 0, 15) + 0.0:.1f}"


def compare(model, data, certified):
    x, y = np.array(data["x"], dtype=float), np.array(data["y"], dtype=float)
    first, degree = model["intercept"], model["degree"]
    ours = Client().ols(x=x, y=y, degree=degree, fit_intercept=first)
    errors = [ours.intercept_standard_error] * first + ours.standard_errors + [ours.residual_sd]
    powers = np.hstack([x**k for k in range(1, degree + 1)])
    fits = [[ours.intercept] * first + ours.coefficients]
    for options in ({}, {"tol": 0}):
        peer = LinearRegression(fit_intercept=first, **options).fit(powers, y)
        fits.append([peer.intercept_] * first + list(peer.coef_))
    design = sm.add_constant(powers) if first else powers
    fits += [sm.OLS(y, design).fit(method).params for method in ("pinv", "qr")]
    cells = [digits(fit, certified["coefficients"]) for fit in fits]
    return (
        cells[0],
        digits(errors, [*certified["standard_errors"], certified["residual_sd"]]),
        *cells[1:],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peers = "scikit-learn", "with `tol=0`", "statsmodels", "with QR"
    header("Set", "sqerr", "its standard errors and residual SD", *peers)
    for each in json.loads(Path(sys.argv[1]).read_text()):
        if "coefficients" in each["certified"]:
            row(each["name"], *compare(each["model"], each["data"], each["certified"]))
