"""The client has a method for each operation."""

from __future__ import annotations

from typing import Self, Unpack

from sqerr import engine
from sqerr.client import arguments
from sqerr.client.arguments import Paths, Table
from sqerr.client.calling import call, call_gradient, call_merge
from sqerr.client.signatures import method_of
from sqerr.engine.service import Http
from sqerr.evaluation.results import Evaluation, Ranking
from sqerr.operations.best_constant import BEST_CONSTANT, BestConstantResult
from sqerr.operations.bias_variance import BIAS_VARIANCE, BiasVarianceResult
from sqerr.operations.compare import COMPARE
from sqerr.operations.decompose import DECOMPOSE, DecomposeResult
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL, GaussianNllResult
from sqerr.operations.gradient import GRADIENT, GradientResult
from sqerr.operations.gradient_descent import GRADIENT_DESCENT, GradientDescentResult
from sqerr.operations.merge import MERGE, MergeResult
from sqerr.operations.ols import OLS, OlsResult
from sqerr.operations.robust_fit import ROBUST_FIT, RobustFitResult
from sqerr.operations.score import SCORE, ScoreResult
from sqerr.operations.summarize import SUMMARIZE, SummarizeResult
from sqerr.operations.validation_curve import VALIDATION_CURVE, ValidationCurveResult


class Client:
    """A client runs the operations on the service at `url`.

    Its methods are the package's functions, with the same arguments, results and exceptions.
    Files are read here, and the columns that are needed are sent. A client can be shared by
    threads, inherited by a forked process, and pickled.

    Parameters
    ----------
    url : str, optional
        The service, such as "http://localhost:8000". Without it, operations run in this process.
    token : str, optional
        The service's bearer token.
    timeout : float, default 300
        The seconds to wait for an answer.
    retries : int, default 6
        How often to try again after a connection error, or an answer that says busy.

    Examples
    --------
    >>> import sqerr
    >>> with sqerr.Client() as client:
    ...     client.score(y_true=[3, 5], y_pred=[1, 5]).mse
    2.0
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 300,
        retries: int = 6,
    ) -> None:
        self._executor: engine.Executor
        if url is None:
            self._executor = engine.Here()
        else:
            self._executor = engine.OnService(Http(str(url), token, timeout, retries))

    def close(self) -> None:
        """Close the connections that are kept open between calls."""
        if isinstance(self._executor, engine.OnService):
            self._executor.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @method_of(SCORE)
    def score(
        self, data: Table | None = None, **keywords: Unpack[arguments.ScoreKeywords]
    ) -> ScoreResult:
        """Return the MSE, RMSE, MAE, R² and PSNR of the predictions.

        A tensor of shape (n, ...) becomes a matrix of n rows. Nothing is broadcast.

        Returns
        -------
        ScoreResult
            `mse`, `rmse`, `mae`, `r2` and more. For a matrix, `outputs` has those of each column.

        Examples
        --------
        >>> import sqerr
        >>> sqerr.score(y_true=[3, 5, 8, 6], y_pred=[2, 5, 11, 6]).mse
        2.5
        >>> import pyarrow as pa
        >>> table = pa.table({"price": [3, 5, 8, 6], "guess": [2, 5, 11, 6]})
        >>> sqerr.score(table, y_true="price", y_pred="guess").mae
        1.0
        """
        return call(SCORE, self._executor, data, keywords)

    @method_of(EVALUATE)
    def evaluate(
        self, data: Table | None = None, **keywords: Unpack[arguments.EvaluateKeywords]
    ) -> Evaluation:
        """Return how good a model is, where it is weak, and whether it may replace its baseline.

        Returns
        -------
        Evaluation
            `scores`, `comparison`, `segments`, `worst_rows`, and with any rule, `gate`. Print it,
            or take its report from `to_html()`. A failed gate raises nothing until you call
            `raise_for_gate()`.

        Examples
        --------
        >>> import sqerr
        >>> result = sqerr.evaluate(
        ...     y_true=[3, 5, 8, 6], y_pred=[2, 5, 9, 6], baseline=[1, 7, 6, 8], max_rmse=1
        ... )
        >>> result.scores.mse, result.comparison.verdict, bool(result.gate)
        (0.5, 'better', True)
        """
        return call(EVALUATE, self._executor, data, keywords)

    @method_of(COMPARE)
    def compare(
        self, data: Table | None = None, **keywords: Unpack[arguments.CompareKeywords]
    ) -> Ranking:
        """Return which of several models is best, and which cannot be told from it.

        Returns
        -------
        Ranking
            `models` by rising MSE, the name of the `best`, and in `best_set`, the names that cannot
            be ruled out as the best. Print it, or take its report from `to_html()`.

        Examples
        --------
        >>> import sqerr
        >>> models = {"near": [3, 5, 9, 6], "close": [4, 5, 8, 7], "far": [9, 11, 2, 0]}
        >>> ranking = sqerr.compare(y_true=[3, 5, 8, 6], models=models)
        >>> ranking.best, ranking.best_set
        ('near', ['near', 'close'])
        """
        return call(COMPARE, self._executor, data, keywords)

    @method_of(SUMMARIZE)
    def summarize(
        self, data: Table | None = None, **keywords: Unpack[arguments.SummarizeKeywords]
    ) -> SummarizeResult:
        """Return a small summary of a shard of rows, to store or to merge.

        Returns
        -------
        SummarizeResult
            Its `summary` is a plain dict, to store as JSON or to pass to `merge`.

        Notes
        -----
        All shards must have the same bands, so `bins` takes edges and periods here, and no count.

        Examples
        --------
        >>> import sqerr
        >>> sqerr.summarize(y_true=[3, 5], y_pred=[2, 5], source="monday").summary["n"]
        2
        """
        return call(SUMMARIZE, self._executor, data, keywords)

    @method_of(
        MERGE,
        summaries="In place of `data`: the `summary` of each result of `summarize` or `merge`.",
    )
    def merge(
        self, data: Paths | None = None, **keywords: Unpack[arguments.MergeKeywords]
    ) -> MergeResult:
        """Return the answer of `evaluate` for the rows of all the summaries.

        Returns
        -------
        MergeResult
            An `Evaluation`, with the merged `summary`, which can be merged again.

        Examples
        --------
        >>> import sqerr
        >>> parts = [sqerr.summarize(y_true=[y], y_pred=[0]).summary for y in (1, 7)]
        >>> sqerr.merge(summaries=parts).scores.rmse
        5.0
        """
        return call_merge(self._executor, data, keywords)

    @method_of(GRADIENT)
    def gradient(
        self, data: Table | None = None, **keywords: Unpack[arguments.GradientKeywords]
    ) -> GradientResult:
        """Return a loss, with its derivatives with respect to the predictions.

        The target and the predictions may be tensors of shape (n, ...). No value may be missing.

        Returns
        -------
        GradientResult
            The loss as `value`. `gradient` and `hessian` are NumPy arrays, with the shape and the
            order of columns that `y_pred` has.

        Examples
        --------
        >>> import sqerr
        >>> sqerr.gradient(y_true=[3, 8], y_pred=[2.5, 10]).gradient
        array([-0.5,  2. ])
        """
        return call_gradient(self._executor, data, keywords)

    @method_of(GAUSSIAN_NLL)
    def gaussian_nll(
        self, data: Table | None = None, **keywords: Unpack[arguments.GaussianNllKeywords]
    ) -> GaussianNllResult:
        """Return the Gaussian negative log-likelihood, and the coverage of its intervals.

        Give `sigma` or `variance`, or neither to take the MSE as the variance.

        Returns
        -------
        GaussianNllResult
            `nll`, `mean_nll`, and in `coverage`, the share of rows inside each central interval.

        Examples
        --------
        >>> import sqerr
        >>> round(sqerr.gaussian_nll(y_true=[0, 0], y_pred=[1, -1], sigma=1).mean_nll, 4)
        1.4189
        """
        return call(GAUSSIAN_NLL, self._executor, data, keywords)

    @method_of(DECOMPOSE)
    def decompose(
        self, data: Table | None = None, **keywords: Unpack[arguments.DecomposeKeywords]
    ) -> DecomposeResult:
        """Return the MSE, split into offset and spread, and into calibration terms.

        Returns
        -------
        DecomposeResult
            `mean_error_squared` and `error_variance`, which add up to `mse`. In `calibration`,
            `miscalibration` − `discrimination` + `uncertainty` does too.

        Examples
        --------
        >>> import sqerr
        >>> parts = sqerr.decompose(y_true=[1, 3, 2, 6], y_pred=[0, 2, 4, 5])
        >>> parts.mse, parts.mean_error_squared, parts.calibration.uncertainty
        (1.75, 0.0625, 3.5)
        """
        return call(DECOMPOSE, self._executor, data, keywords)

    @method_of(BIAS_VARIANCE)
    def bias_variance(
        self, data: Table | None = None, **keywords: Unpack[arguments.BiasVarianceKeywords]
    ) -> BiasVarianceResult:
        """Return the bias, variance and noise of the predictions of retrained models.

        Returns
        -------
        BiasVarianceResult
            `bias_squared`, `variance`, `noise` and `cross_term`, which add up to `mse`. Without
            `f_true`, the noise is part of the bias.

        Examples
        --------
        >>> import sqerr
        >>> parts = sqerr.bias_variance(y_true=[2], y_pred=[[1, 5]])
        >>> parts.bias_squared, parts.variance
        (1.0, 4.0)
        """
        return call(BIAS_VARIANCE, self._executor, data, keywords)

    @method_of(BEST_CONSTANT)
    def best_constant(
        self, data: Table | None = None, **keywords: Unpack[arguments.BestConstantKeywords]
    ) -> BestConstantResult:
        """Return the constant with the least squared error, overall and by group.

        Returns
        -------
        BestConstantResult
            The mean as `constant`, its `mse`, and the `median`. With `group`, also `groups`,
            `within_variance` and `between_variance`.

        Examples
        --------
        >>> import sqerr
        >>> best = sqerr.best_constant(y_true=[1, 3, 10, 14], group=["a", "a", "b", "b"])
        >>> best.constant, best.within_variance
        (7.0, 2.5)
        """
        return call(BEST_CONSTANT, self._executor, data, keywords)

    @method_of(
        OLS,
        x_new="Rows to predict, also beside `data`. A frame's columns are found by name.",
        factors_new="Their levels, unless `x_new` is a frame that has them.",
    )
    def ols(
        self, data: Table | None = None, **keywords: Unpack[arguments.OlsKeywords]
    ) -> OlsResult:
        """Return the least-squares fit, with standard errors and tests.

        A frame's text and categorical columns in `x` are taken as `factors`.

        Returns
        -------
        OlsResult
            `terms`, each with its coefficient, standard error, interval and p-value; `r2`, `aic`
            and more; and for new rows, `predictions` and `prediction_intervals`.

        Examples
        --------
        >>> import sqerr
        >>> fit = sqerr.ols(x=[0, 1, 2, 3], y=[1, 3, 4, 8], x_names=["dose"], x_new=[5])
        >>> [(term.name, round(term.coefficient, 2)) for term in fit.terms]
        [('intercept', 0.7), ('dose', 2.2)]
        >>> fit.predictions
        array([11.7])
        """
        return call(OLS, self._executor, data, keywords)

    @method_of(ROBUST_FIT)
    def robust_fit(
        self, data: Table | None = None, **keywords: Unpack[arguments.RobustFitKeywords]
    ) -> RobustFitResult:
        """Return a linear fit that resists outliers, beside that of least squares.

        The method "theil_sen" takes one feature.

        Returns
        -------
        RobustFitResult
            `coefficients`, `intercept`, the row numbers of `outliers`, and the line of `ols`.

        Examples
        --------
        >>> import sqerr
        >>> sqerr.robust_fit(x=range(7), y=[0, 1, 2, 99, 4, 5, 6]).outliers
        [3]
        """
        return call(ROBUST_FIT, self._executor, data, keywords)

    @method_of(GRADIENT_DESCENT)
    def gradient_descent(
        self, data: Table | None = None, **keywords: Unpack[arguments.GradientDescentKeywords]
    ) -> GradientDescentResult:
        """Return the course of descent on a linear model's MSE, beside its exact optimum.

        Returns
        -------
        GradientDescentResult
            The `status`, the `trace` of the MSE, the `optimal_mse`, and the
            `critical_learning_rate`, above which descent diverges.

        Examples
        --------
        >>> import sqerr
        >>> run = sqerr.gradient_descent(x=[1, 2, 3], y=[2, 3, 7], learning_rate=1)
        >>> run.status, round(run.critical_learning_rate, 2)
        ('diverged', 0.18)
        """
        return call(GRADIENT_DESCENT, self._executor, data, keywords)

    @method_of(VALIDATION_CURVE)
    def validation_curve(
        self, data: Table | None = None, **keywords: Unpack[arguments.ValidationCurveKeywords]
    ) -> ValidationCurveResult:
        """Return the training and leave-one-out MSE of polynomials, by degree.

        Returns
        -------
        ValidationCurveResult
            The figures of all `degrees`, and the `best_degree`.

        Examples
        --------
        >>> import sqerr
        >>> sqerr.validation_curve(x=range(6), y=[0, 1, 4, 9, 16, 25], max_degree=4).best_degree
        2
        """
        return call(VALIDATION_CURVE, self._executor, data, keywords)
