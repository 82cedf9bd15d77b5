"""The client's methods. They are written out, so that editors and type checkers can see them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from sqerr.client.transports import Http, InProcess, Transport
from sqerr.core.arrays import Floats
from sqerr.core.losses import Link, Loss, Reduction
from sqerr.operations.base import Operation, RequestT, ResultT
from sqerr.operations.best_constant import BEST_CONSTANT, BestConstantResult
from sqerr.operations.bias_variance import BIAS_VARIANCE, BiasVarianceResult
from sqerr.operations.decompose import DECOMPOSE, DecomposeResult
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL, GaussianNllResult
from sqerr.operations.gradient import GRADIENT, GradientResult
from sqerr.operations.ols import OLS, OlsResult
from sqerr.operations.score import SCORE, ScoreResult
from sqerr.schema.models import Missing, unlike_shapes
from sqerr.schema.numbers import to_floats

Numbers = ArrayLike | Sequence[float | None] | Sequence[Sequence[float | None]]
Labels = ArrayLike | Sequence[str | int | bool | None]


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
        self._transport: Transport = (
            InProcess() if url is None else Http(url, token, timeout, retries)
        )

    def close(self) -> None:
        self._transport.close()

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
    ) -> GaussianNllResult:
        """The Gaussian negative log-likelihood. `sigma` or `variance` is a number, or (n,).

        >>> Client().gaussian_nll(y_true=[0, 0], y_pred=[2, -2]).sigma
        2.0
        """
        return self._call(GAUSSIAN_NLL, locals())

    def _call(self, operation: Operation[RequestT, ResultT], names: Mapping[str, Any]) -> ResultT:
        """Run an operation on those of a method's local names that are its fields."""
        fields = {name: names[name] for name in operation.request.model_fields}
        return self._transport.run(operation, operation.request.parse(fields))


def _flattened(y_true: Numbers, y_pred: Numbers) -> tuple[Floats, Floats, tuple[int, ...]]:
    """Both with their trailing axes made one, and the shape that `y_pred` had."""
    true, pred = to_floats(y_true, "/y_true"), to_floats(y_pred, "/y_pred")
    if max(true.ndim, pred.ndim) <= 2 or not true.size:
        return true, pred, pred.shape
    if true.shape != pred.shape:
        raise unlike_shapes(true, pred)
    return true.reshape(len(true), -1), pred.reshape(len(pred), -1), pred.shape
