"""Where a squared error comes from, and how low it can go."""

from __future__ import annotations

from typing import Unpack

from sqerr.client.arguments import (
    Codes,
    Labels,
    Names,
    Numbers,
    Reading,
    Table,
)
from sqerr.client.calling import Caller, public
from sqerr.operations.best_constant import BEST_CONSTANT, BestConstantResult
from sqerr.operations.bias_variance import BIAS_VARIANCE, BiasVarianceResult
from sqerr.operations.decompose import DECOMPOSE, DecomposeResult
from sqerr.schema.requests import Missing


class Explaining(Caller):
    @public
    def decompose(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> DecomposeResult:
        """Split the MSE into offset and spread, and into calibration terms.

        Parameters
        ----------
        $data
        $y_true
        $y_pred
        $sample_weight
        $missing
        $common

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
        return self._run(
            DECOMPOSE,
            data,
            reading,
            y_true=y_true,
            y_pred=y_pred,
            sample_weight=sample_weight,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def bias_variance(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        f_true: Numbers | None = None,
        sample_weight: Numbers | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> BiasVarianceResult:
        """Bias, variance and noise, from the predictions of retrained models.

        Parameters
        ----------
        $data
        $y_true
        y_pred : array of shape (n, models), or column names
            A column for each model, each trained on another sample.
        $f_true
        $sample_weight
        $missing
        $common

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
        return self._run(
            BIAS_VARIANCE,
            data,
            reading,
            y_true=y_true,
            y_pred=y_pred,
            f_true=f_true,
            sample_weight=sample_weight,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def best_constant(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        group: Labels | None = None,
        sample_weight: Numbers | None = None,
        candidates: Numbers | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> BestConstantResult:
        """The constant with the least squared error, overall and by group.

        Parameters
        ----------
        $data
        $y_true
        group : labels of shape (n,), or column name, optional
            Asks for the best constant of each group.
        $sample_weight
        candidates : array of shape (k,), optional
            Constants to compare with the best.
        $missing
        $common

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
        return self._run(
            BEST_CONSTANT,
            data,
            reading,
            y_true=y_true,
            group=group,
            sample_weight=sample_weight,
            candidates=candidates,
            missing=missing,
            na_values=na_values,
            names=names,
        )
