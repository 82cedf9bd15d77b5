"""Linear fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from sqerr.client.arguments import (
    Codes,
    Columns,
    Labels,
    Names,
    Numbers,
    Reading,
    Table,
)
from sqerr.client.calling import Caller, public
from sqerr.linear.covariance import Covariance
from sqerr.linear.robust import Method
from sqerr.operations.ols import OLS, OlsResult
from sqerr.operations.robust_fit import ROBUST_FIT, RobustFitResult
from sqerr.schema.requests import Missing


class Fitting(Caller):
    @public
    def ols(
        self,
        data: Table | None = None,
        *,
        x: Numbers | None = None,
        y: Numbers | None = None,
        factors: Columns | None = None,
        x_names: Sequence[str] | None = None,
        sample_weight: Numbers | None = None,
        fit_intercept: bool = True,
        degree: int = 1,
        covariance: Covariance = "classical",
        cluster: Labels | None = None,
        confidence: float = 0.95,
        x_new: Numbers | None = None,
        factors_new: Columns | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> OlsResult:
        """Least squares, with standard errors and tests.

        Parameters
        ----------
        $data
        x : array of shape (n,) or (n, features), or column names
            The features, without a column of ones. A frame's text and categorical columns are
            taken as `factors`.
        $y
        factors : dict of labels of shape (n,), frame, or column names, optional
            Categorical features. Each level but the first in sorted order gets a 0/1 column.
        x_names : list of str, optional
            The names of the columns of `x`. By default, those of the frame or table.
        sample_weight : array of shape (n,), or column name, optional
            Precisions: 1 / variance. A row of weight 0 counts for nothing.
        fit_intercept : bool, default True
            Whether the model has a constant term.
        degree : int, default 1
            Fits a polynomial in a single column.
        covariance : {"classical", "hc3"}, default "classical"
            With "hc3", standard errors allow for an uneven spread.
        cluster : labels of shape (n,), or column name, optional
            Standard errors then allow for related rows under each label.
        $confidence
        x_new : array of shape (m,) or (m, features), or frame, optional
            Rows to predict, also beside `data`. A frame's columns are found by name.
        factors_new : dict of labels of shape (m,), or frame, optional
            Their levels, unless `x_new` is a frame that has them.
        $missing
        $common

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
        return self._run(
            OLS,
            data,
            reading,
            x=x,
            y=y,
            factors=factors,
            x_names=x_names,
            sample_weight=sample_weight,
            fit_intercept=fit_intercept,
            degree=degree,
            covariance=covariance,
            cluster=cluster,
            confidence=confidence,
            x_new=x_new,
            factors_new=factors_new,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def robust_fit(
        self,
        data: Table | None = None,
        *,
        x: Numbers | None = None,
        y: Numbers | None = None,
        method: Method = "mm",
        seed: int = 0,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> RobustFitResult:
        """A linear fit that resists outliers, beside least squares.

        Parameters
        ----------
        $data
        $x
        $y
        method : {"mm", "huber", "theil_sen", "ransac"}, default "mm"
            "huber" resists wild y. The others also resist wild x. "theil_sen" takes one feature.
        $seed
        $missing
        $common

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
        return self._run(
            ROBUST_FIT,
            data,
            reading,
            x=x,
            y=y,
            method=method,
            seed=seed,
            missing=missing,
            na_values=na_values,
            names=names,
        )
