"""RANSAC: least squares on the rows that agree with the best candidate."""

import numpy as np

from sqerr.linear.fit import Fit
from sqerr.linear.robust.candidates import Subsample
from sqerr.linear.robust.huber import huber
from sqerr.linear.robust.outliers import MAD_OF_NORMAL, OUTLIER_SCALES, RobustFit, refitted

_MOST_REFITS = 20


def ransac(plain: Fit, seed: int) -> RobustFit:
    """Return the RANSAC fit. `plain` is least squares on all the rows."""
    x, y = plain.design.observations.x, plain.design.y
    random = np.random.default_rng(seed)
    sample = Subsample(plain, random)
    best = sample.candidates(random)[0]
    # The least of many medians is too low in a small sample; the factor is Rousseeuw and Leroy's.
    scale = best.typical / MAD_OF_NORMAL * (1 + 5 / max(sample.degrees_of_freedom, 1))
    is_inlier = np.zeros(len(y), dtype=bool)
    is_inlier[sample.rows] = np.abs(sample.residuals(best.coordinates)) <= OUTLIER_SCALES * scale
    fit = None
    for _ in range(_MOST_REFITS):
        fit = refitted(x, y, is_inlier, plain.rank)
        if not fit or np.array_equal(is_inlier, ~fit.is_outlier):
            break
        is_inlier = ~fit.is_outlier
    # A consensus can leave a coefficient open, as where all of a flag's rows lie outside it.
    return fit or huber(x, y)
