"""Why training goes wrong: step sizes, and models that are too flexible."""

from __future__ import annotations

from typing import Unpack

from sqerr.client.arguments import (
    Codes,
    Names,
    Numbers,
    Reading,
    Table,
)
from sqerr.client.calling import Caller, public
from sqerr.linear.descent import Optimizer
from sqerr.operations.gradient_descent import GRADIENT_DESCENT, GradientDescentResult
from sqerr.operations.validation_curve import VALIDATION_CURVE, ValidationCurveResult
from sqerr.schema.requests import Missing


class Training(Caller):
    @public
    def gradient_descent(
        self,
        data: Table | None = None,
        *,
        x: Numbers | None = None,
        y: Numbers | None = None,
        learning_rate: float | None = None,
        steps: int = 1000,
        standardize: bool = False,
        optimizer: Optimizer = "gd",
        batch_size: int | None = None,
        seed: int = 0,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> GradientDescentResult:
        """Descent on a linear model's MSE, beside its Hessian and its exact optimum.

        Parameters
        ----------
        $data
        $x
        $y
        learning_rate : float, optional
            By default, a safe one.
        steps : int, default 1000
            How many steps to take.
        standardize : bool, default False
            Descend on features of mean 0 and variance 1.
        optimizer : {"gd", "sgd", "adam"}, default "gd"
            "gd" uses all rows in every step.
        batch_size : int, optional
            The rows in a step. By default, 32 for "sgd" and all for "adam".
        $seed
        $missing
        $common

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
        return self._run(
            GRADIENT_DESCENT,
            data,
            reading,
            x=x,
            y=y,
            learning_rate=learning_rate,
            steps=steps,
            standardize=standardize,
            optimizer=optimizer,
            batch_size=batch_size,
            seed=seed,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def validation_curve(
        self,
        data: Table | None = None,
        *,
        x: Numbers | None = None,
        y: Numbers | None = None,
        max_degree: int = 10,
        f_true: Numbers | None = None,
        noise_variance: float | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> ValidationCurveResult:
        """The training and leave-one-out MSE of polynomials, by degree.

        Parameters
        ----------
        $data
        x : array of shape (n,), or column name
            The single feature.
        $y
        max_degree : int, default 10
            The highest degree to try.
        $f_true
        noise_variance : float, optional
            Goes with `f_true`. Together they ask for each degree's bias and variance.
        $missing
        $common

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
        return self._run(
            VALIDATION_CURVE,
            data,
            reading,
            x=x,
            y=y,
            max_degree=max_degree,
            f_true=f_true,
            noise_variance=noise_variance,
            missing=missing,
            na_values=na_values,
            names=names,
        )
