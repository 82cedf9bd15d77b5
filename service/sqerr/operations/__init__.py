"""One file for each operation: its request, its result, and the function between them."""

from typing import Any

from sqerr.operations.base import Operation
from sqerr.operations.best_constant import BEST_CONSTANT
from sqerr.operations.bias_variance import BIAS_VARIANCE
from sqerr.operations.decompose import DECOMPOSE
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL
from sqerr.operations.gradient import GRADIENT
from sqerr.operations.ols import OLS
from sqerr.operations.score import SCORE

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    SCORE,
    GRADIENT,
    BEST_CONSTANT,
    OLS,
    DECOMPOSE,
    BIAS_VARIANCE,
    GAUSSIAN_NLL,
)
