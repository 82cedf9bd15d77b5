"""The client's methods. They are written out, so that editors and type checkers can see them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self

from numpy.typing import ArrayLike

from sqerr.core.arrays import Floats
from sqerr.core.linear.descent import Optimizer
from sqerr.core.losses import Link, Loss, Reduction
from sqerr.engine import Here
from sqerr.engine.service import Http
from sqerr.evaluation.results import Evaluation
from sqerr.operations.base import Operation
from sqerr.operations.best_constant import BEST_CONSTANT, BestConstantResult
from sqerr.operations.bias_variance import BIAS_VARIANCE, BiasVarianceResult
from sqerr.operations.decompose import DECOMPOSE, DecomposeResult
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL, GaussianNllResult
from sqerr.operations.gradient import GRADIENT, GradientResult
from sqerr.operations.gradient_descent import GRADIENT_DESCENT, GradientDescentResult
from sqerr.operations.merge import MERGE, MergeResult
from sqerr.operations.ols import OLS, OlsResult
from sqerr.operations.reducer import RequestT, ResultT
from sqerr.operations.robust_fit import ROBUST_FIT, RobustFitResult
from sqerr.operations.score import SCORE, ScoreResult
from sqerr.operations.summarize import SUMMARIZE, SummarizeResult
from sqerr.operations.validation_curve import VALIDATION_CURVE, ValidationCurveResult
from sqerr.schema.numbers import to_floats
from sqerr.schema.requests import Missing, unlike_shapes

Numbers = ArrayLike | Sequence[float | None] | Sequence[Sequence[float | None]]
Labels = ArrayLike | Sequence[str | int | bool | None]


class Segments(Protocol):
    """Names with their labels: a dict, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Labels]]: ...


class Client:
    """Calls the service at `url`, or with none, runs the same operations in this process.

    Methods take lists, NumPy arrays and pandas columns. Rows are matched by position, never by a
    pandas index. `timeout` is the seconds to wait for an answer. Connection errors and status 503
    are tried again up to `retries` times. Failures raise a subclass of `SqerrError`.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 300,
        retries: int = 6,
    ) -> None:
        self._transport: Any = Here() if url is None else Http(url, token, timeout, retries)

    def close(self) -> None:
        getattr(self._transport, "close", int)()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def score(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        sample_weight: Numbers | None = None,
        data_range: float | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> ScoreResult:
        """MSE and its relatives. A tensor (n, ...) becomes a matrix of n rows.

        >>> Client().score(y_true=[3, 5, 8], y_pred=[2.5, 5, 10]).sse
        4.25
        """
        y_true, y_pred, _ = _flattened(y_true, y_pred)
        return self._call(SCORE, locals())

    def gradient(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        sample_weight: Numbers | None = None,
        loss: Loss = "squared",
        delta: float = 1.0,
        link: Link = "identity",
        reduction: Reduction = "mean",
        hessian: bool = False,
        **more: Any,
    ) -> GradientResult:
        """A loss and its derivatives, as arrays in the shape of `y_pred`, which may be a tensor.

        >>> Client().gradient(y_true=[3, 8], y_pred=[2.5, 10]).gradient
        array([-0.5,  2. ])
        """
        y_true, y_pred, shape = _flattened(y_true, y_pred)
        result = self._call(GRADIENT, locals())
        result.gradient = result.gradient.reshape(shape)
        result.hessian = None if result.hessian is None else result.hessian.reshape(shape)
        return result

    def best_constant(
        self,
        *,
        y_true: Numbers,
        group: Labels | None = None,
        sample_weight: Numbers | None = None,
        candidates: Numbers | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> BestConstantResult:
        """The mean and the median, and with `group`, the variance within and between groups.

        >>> Client().best_constant(y_true=[1, 3, 10, 14], group=list("aabb")).within_variance
        2.5
        """
        return self._call(BEST_CONSTANT, locals())

    def ols(
        self,
        *,
        x: Numbers,
        y: Numbers,
        sample_weight: Numbers | None = None,
        fit_intercept: bool = True,
        degree: int = 1,
        x_new: Numbers | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> OlsResult:
        """Least squares of `y` (n,) on `x`, (n,) or (n, columns), with standard errors.

        >>> Client().ols(x=[0, 1, 2, 3], y=[1, 2, 5, 10], degree=2).coefficients
        [0.0, 1.0]
        """
        return self._call(OLS, locals())

    def decompose(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> DecomposeResult:
        """The MSE as offset plus spread, and as calibration terms.

        >>> Client().decompose(y_true=[1, 3, 2, 6], y_pred=[0, 2, 4, 5]).calibration.uncertainty
        3.5
        """
        return self._call(DECOMPOSE, locals())

    def bias_variance(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        f_true: Numbers | None = None,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> BiasVarianceResult:
        """Bias, variance and noise, from `y_pred` of shape (n, models).

        >>> Client().bias_variance(y_true=[2], y_pred=[[1, 5]]).variance
        4.0
        """
        return self._call(BIAS_VARIANCE, locals())

    def gaussian_nll(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        sigma: Numbers | None = None,
        variance: Numbers | None = None,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> GaussianNllResult:
        """The Gaussian negative log-likelihood. `sigma` or `variance` is a number, or (n,).

        >>> Client().gaussian_nll(y_true=[0, 0], y_pred=[2, -2]).sigma
        2.0
        """
        return self._call(GAUSSIAN_NLL, locals())

    def evaluate(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        baseline: Numbers | None = None,
        sample_weight: Numbers | None = None,
        cluster: Labels | None = None,
        segments: Segments | None = None,
        row_id: Labels | None = None,
        missing: Missing = "refuse",
        lags: int | None = None,
        confidence: float = 0.95,
        worst_rows: int = 10,
        max_mse: float | None = None,
        max_rmse: float | None = None,
        min_r2: float | None = None,
        require_better: bool = False,
        max_mse_increase: float | None = None,
        no_worse_segments: bool = False,
        **more: Any,
    ) -> Evaluation:
        """Whether a model may ship. A failed gate raises nothing: read `gate.passed`.

        >>> Client().evaluate(y_true=[3, 5, 8], y_pred=[2.5, 5, 10], max_mse=1).gate.passed
        False
        """
        return self._call(EVALUATE, locals())

    def summarize(
        self,
        *,
        y_true: Numbers,
        y_pred: Numbers,
        baseline: Numbers | None = None,
        sample_weight: Numbers | None = None,
        cluster: Labels | None = None,
        segments: Segments | None = None,
        row_id: Labels | None = None,
        missing: Missing = "refuse",
        worst_rows: int = 10,
        source: str | None = None,
        **more: Any,
    ) -> SummarizeResult:
        """A shard's `summary`: a plain dict, to store as JSON or to pass to `merge`.

        >>> Client().summarize(y_true=[3, 5], y_pred=[2, 5]).summary["n"]
        2
        """
        return self._call(SUMMARIZE, locals())

    def merge(
        self,
        *,
        summaries: Iterable[Mapping[str, Any]],
        confidence: float = 0.95,
        worst_rows: int = 10,
        max_mse: float | None = None,
        max_rmse: float | None = None,
        min_r2: float | None = None,
        require_better: bool = False,
        max_mse_increase: float | None = None,
        no_worse_segments: bool = False,
        **more: Any,
    ) -> MergeResult:
        """The answer of `evaluate` for all the summaries' rows, and their merged `summary`.

        >>> parts = [Client().summarize(y_true=[y], y_pred=[0]).summary for y in (1, 7)]
        >>> Client().merge(summaries=parts).scores.rmse
        5.0
        """
        summaries = list(summaries)
        return self._call(MERGE, locals())

    def gradient_descent(
        self,
        *,
        x: Numbers,
        y: Numbers,
        learning_rate: float | None = None,
        steps: int = 1000,
        standardize: bool = False,
        optimizer: Optimizer = "gd",
        batch_size: int | None = None,
        seed: int = 0,
        missing: Missing = "refuse",
        **more: Any,
    ) -> GradientDescentResult:
        """Descent on a linear model's MSE, beside its Hessian and its exact optimum.

        >>> Client().gradient_descent(x=[1, 2, 3], y=[2, 3, 7], learning_rate=1).status
        'diverged'
        """
        return self._call(GRADIENT_DESCENT, locals())

    def robust_fit(
        self,
        *,
        x: Numbers,
        y: Numbers,
        seed: int = 0,
        missing: Missing = "refuse",
        **more: Any,
    ) -> RobustFitResult:
        """A fit that resists outliers, beside least squares.

        >>> Client().robust_fit(x=range(7), y=[0, 1, 2, 99, 4, 5, 6]).outliers
        [3]
        """
        return self._call(ROBUST_FIT, locals())

    def validation_curve(
        self,
        *,
        x: Numbers,
        y: Numbers,
        max_degree: int = 10,
        f_true: Numbers | None = None,
        noise_variance: float | None = None,
        missing: Missing = "refuse",
        **more: Any,
    ) -> ValidationCurveResult:
        """Training and leave-one-out MSE of polynomials in `x` (n,), by degree.

        >>> Client().validation_curve(x=range(6), y=[0, 1, 4, 9, 16, 25], max_degree=4).best_degree
        2
        """
        return self._call(VALIDATION_CURVE, locals())

    def _call(self, operation: Operation[RequestT, ResultT], names: Mapping[str, Any]) -> ResultT:
        """Run an operation on those of a method's local names that are its fields."""
        fields = {name: names[name] for name in operation.request.model_fields if name in names}
        fields |= names["more"]
        return self._transport.run(operation, operation.request.parse(fields))


def _flattened(y_true: Numbers, y_pred: Numbers) -> tuple[Floats, Floats, tuple[int, ...]]:
    """Both with their trailing axes made one, and the shape that `y_pred` had."""
    true, pred = to_floats(y_true, "/y_true"), to_floats(y_pred, "/y_pred")
    if max(true.ndim, pred.ndim) <= 2 or not true.size:
        return true, pred, pred.shape
    if true.shape != pred.shape:
        raise unlike_shapes(true, pred)
    return true.reshape(len(true), -1), pred.reshape(len(pred), -1), pred.shape
