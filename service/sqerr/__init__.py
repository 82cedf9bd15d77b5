"""Evaluate regression models by squared error.

Each operation is a function that runs in this process, and a method of `Client(url)`, which calls
a service. They take arrays, or a table or files and the names of columns:

    sqerr.score(y_true=[3, 5, 8], y_pred=[2.5, 5, 10])
    sqerr.evaluate("test.parquet", y_true="price", y_pred="new", baseline="old")

What `__all__` lists is the whole public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sqerr.errors import (
    BusyError,
    Fault,
    GateFailedError,
    InvalidInputError,
    LimitError,
    ServiceError,
    SqerrError,
    UnauthorizedError,
    UnreadableError,
    UnsupportedMediaError,
)

if TYPE_CHECKING:
    from sqerr.client import (
        Client,
        best_constant,
        bias_variance,
        compare,
        decompose,
        evaluate,
        gaussian_nll,
        gradient,
        gradient_descent,
        merge,
        ols,
        robust_fit,
        score,
        summarize,
        validation_curve,
    )
    from sqerr.evaluation.decomposition import Calibration, Decomposition
    from sqerr.evaluation.results import (
        AdjustedComparison,
        Check,
        Comparison,
        Evaluation,
        Gate,
        RankedModel,
        RankedSegment,
        Ranking,
        Segment,
        SegmentComparison,
        Span,
        WorstRow,
    )
    from sqerr.evaluation.scores import Scores
    from sqerr.operations.best_constant import BestConstantResult, Candidate, Group
    from sqerr.operations.bias_variance import BiasVarianceResult
    from sqerr.operations.decompose import DecomposeResult
    from sqerr.operations.gaussian_nll import Coverage, GaussianNllResult
    from sqerr.operations.gradient import GradientResult
    from sqerr.operations.gradient_descent import GradientDescentResult, TracePoint
    from sqerr.operations.merge import MergeResult
    from sqerr.operations.ols.result import OlsResult, Term
    from sqerr.operations.robust_fit import Line, RobustFitResult
    from sqerr.operations.score import ScoreResult
    from sqerr.operations.summarize import SummarizeResult
    from sqerr.operations.validation_curve import Degree, ValidationCurveResult
    from sqerr.schema.results import Note, Result

__version__ = "0.2.0"
__all__ = [
    "AdjustedComparison",
    "BestConstantResult",
    "BiasVarianceResult",
    "BusyError",
    "Calibration",
    "Candidate",
    "Check",
    "Client",
    "Comparison",
    "Coverage",
    "DecomposeResult",
    "Decomposition",
    "Degree",
    "Evaluation",
    "Fault",
    "Gate",
    "GateFailedError",
    "GaussianNllResult",
    "GradientDescentResult",
    "GradientResult",
    "Group",
    "InvalidInputError",
    "LimitError",
    "Line",
    "MergeResult",
    "Note",
    "OlsResult",
    "RankedModel",
    "RankedSegment",
    "Ranking",
    "Result",
    "RobustFitResult",
    "ScoreResult",
    "Scores",
    "Segment",
    "SegmentComparison",
    "ServiceError",
    "Span",
    "SqerrError",
    "SummarizeResult",
    "Term",
    "TracePoint",
    "UnauthorizedError",
    "UnreadableError",
    "UnsupportedMediaError",
    "ValidationCurveResult",
    "WorstRow",
    "best_constant",
    "bias_variance",
    "compare",
    "decompose",
    "evaluate",
    "gaussian_nll",
    "gradient",
    "gradient_descent",
    "merge",
    "ols",
    "robust_fit",
    "score",
    "summarize",
    "validation_curve",
]

# The modules of the imports above.
_HOMES = (
    "client",
    "evaluation.decomposition",
    "evaluation.results",
    "evaluation.scores",
    "operations.best_constant",
    "operations.bias_variance",
    "operations.decompose",
    "operations.gaussian_nll",
    "operations.gradient",
    "operations.gradient_descent",
    "operations.merge",
    "operations.ols.result",
    "operations.robust_fit",
    "operations.score",
    "operations.summarize",
    "operations.validation_curve",
    "schema.results",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line can set BLAS up before NumPy loads.
        if name not in __all__:
            raise AttributeError(f"module 'sqerr' has no attribute {name!r}")
        modules = (import_module(f"sqerr.{home}") for home in _HOMES)
        globals()[name] = next(getattr(each, name) for each in modules if hasattr(each, name))
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
