"""Losses: the usual scores, their derivatives, and the Gaussian likelihood."""

from __future__ import annotations

from typing import Unpack

from sqerr import engine
from sqerr.client.arguments import (
    Codes,
    Names,
    Numbers,
    Reading,
    Table,
)
from sqerr.client.calling import Caller, given_fields, public
from sqerr.numerics.losses import Link, Loss, Reduction
from sqerr.operations.gaussian_nll import GAUSSIAN_NLL, GaussianNllResult
from sqerr.operations.gradient import GRADIENT, GradientResult
from sqerr.operations.score import SCORE, ScoreResult
from sqerr.schema.requests import Missing
from sqerr.tables.arrays import Arrays
from sqerr.tables.batches import Batch


class Scoring(Caller):
    @public
    def score(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        sample_weight: Numbers | None = None,
        data_range: float | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> ScoreResult:
        """MSE, RMSE, MAE, R² and PSNR.

        Parameters
        ----------
        $data
        y_true : array of shape (n,) or (n, outputs), or column names
            The observed values. A tensor of shape (n, ...) becomes a matrix of n rows.
        y_pred : array of the same shape, or column names
            The predictions. Nothing is broadcast.
        $sample_weight
        data_range : float, optional
            The span of possible values, such as 255. Asks for the PSNR.
        $missing
        $common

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
        return self._run(
            SCORE,
            data,
            reading,
            y_true=y_true,
            y_pred=y_pred,
            sample_weight=sample_weight,
            data_range=data_range,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def gradient(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        sample_weight: Numbers | None = None,
        loss: Loss = "squared",
        delta: float = 1.0,
        link: Link = "identity",
        reduction: Reduction = "mean",
        hessian: bool = False,
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> GradientResult:
        """A loss, with its derivatives with respect to the predictions.

        Parameters
        ----------
        $data
        y_true : array of shape (n,) or (n, ...), or column names
            The targets. None may be missing.
        y_pred : array of the same shape, or column names
            The predictions.
        $sample_weight
        loss : {"squared", "absolute", "huber", "cross_entropy"}, default "squared"
            The loss of each value. Cross-entropy is binary.
        delta : float, default 1
            Where the Huber loss turns linear.
        link : {"identity", "sigmoid"}, default "identity"
            With "sigmoid", `y_pred` holds logits.
        reduction : {"mean", "sum"}, default "mean"
            How the losses of all values become one.
        hessian : bool, default False
            Also give the diagonal of the Hessian.
        $common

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
        fields = {
            "y_true": y_true,
            "y_pred": y_pred,
            "sample_weight": sample_weight,
            "loss": loss,
            "delta": delta,
            "link": link,
            "reduction": reduction,
            "hessian": hessian,
            "na_values": na_values,
            "names": names,
        }
        if data is not None:
            return self._run(GRADIENT, data, reading, **fields)
        model = GRADIENT.request
        arrays = Arrays(model, given_fields(model, fields, reading, has_data=False))
        result = engine.run(GRADIENT, Batch(arrays.fields), self._executor)
        result.gradient = arrays.like_the_predictions(result.gradient)
        if result.hessian is not None:
            result.hessian = arrays.like_the_predictions(result.hessian)
        return result

    @public
    def gaussian_nll(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        sigma: Numbers | None = None,
        variance: Numbers | None = None,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> GaussianNllResult:
        """The Gaussian negative log-likelihood, and the coverage of its intervals.

        Parameters
        ----------
        $data
        $y_true
        y_pred : array of shape (n,), or column name
            The predicted means.
        sigma, variance : float, array of shape (n,), or column name, optional
            The predicted spread. Give one of the two, or neither to take the MSE as the variance.
        $sample_weight
        $missing
        $common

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
        return self._run(
            GAUSSIAN_NLL,
            data,
            reading,
            y_true=y_true,
            y_pred=y_pred,
            sigma=sigma,
            variance=variance,
            sample_weight=sample_weight,
            missing=missing,
            na_values=na_values,
            names=names,
        )
