"""One file for each operation: its request, its result, and the function between them."""

from typing import Any

from sqerr.operations.base import Operation
from sqerr.operations.best_constant import BEST_CONSTANT
from sqerr.operations.bias_variance import BIAS_VARIANCE
from sqerr.operations.compare import COMPARE
from sqerr.operations.decompose import DECOMPOSE
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL
from sqerr.operations.gradient import GRADIENT
from sqerr.operations.gradient_descent import GRADIENT_DESCENT
from sqerr.operations.merge import MERGE
from sqerr.operations.ols import OLS
from sqerr.operations.robust_fit import ROBUST_FIT
from sqerr.operations.score import SCORE
from sqerr.operations.summarize import SUMMARIZE
from sqerr.operations.validation_curve import VALIDATION_CURVE

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    SCORE,
    EVALUATE,
    COMPARE,
    SUMMARIZE,
    MERGE,
    GRADIENT,
    BEST_CONSTANT,
    OLS,
    DECOMPOSE,
    BIAS_VARIANCE,
    GAUSSIAN_NLL,
    GRADIENT_DESCENT,
    ROBUST_FIT,
    VALIDATION_CURVE,
)
