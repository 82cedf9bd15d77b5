"""Verdicts on one model against a baseline, or on several."""

from __future__ import annotations

from typing import Unpack

from sqerr.client.arguments import (
    Bins,
    Codes,
    Columns,
    Cross,
    Labels,
    Names,
    Numbers,
    Reading,
    Table,
    Times,
)
from sqerr.client.calling import Caller, public
from sqerr.evaluation.results import Evaluation, Ranking
from sqerr.operations.compare import COMPARE
from sqerr.operations.evaluate import EVALUATE
from sqerr.schema.requests import Missing


class Evaluating(Caller):
    @public
    def evaluate(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        y_pred: Numbers | None = None,
        baseline: Numbers | None = None,
        sample_weight: Numbers | None = None,
        cluster: Labels | None = None,
        time: Times | None = None,
        lags: int | None = None,
        independent: bool = False,
        segments: Columns | None = None,
        bins: Bins | None = None,
        cross: Cross | None = None,
        row_id: Labels | None = None,
        confidence: float = 0.95,
        worst_rows: int = 10,
        min_rows: int | None = None,
        max_mse: float | None = None,
        max_rmse: float | None = None,
        min_r2: float | None = None,
        require_better: bool = False,
        max_mse_increase: float | None = None,
        no_worse_segments: bool = False,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> Evaluation:
        """How good a model is, where it is weak, and whether it may replace its baseline.

        Parameters
        ----------
        $data
        $y_true
        y_pred : array of shape (n,), or column name
            The candidate's predictions.
        $baseline
        $sample_weight
        $dependence
        $assumptions
        $segments
        $confidence
        $worst_rows
        $min_rows
        $rules
        $missing
        $common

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
        return self._run(
            EVALUATE,
            data,
            reading,
            y_true=y_true,
            y_pred=y_pred,
            baseline=baseline,
            sample_weight=sample_weight,
            cluster=cluster,
            time=time,
            lags=lags,
            independent=independent,
            segments=segments,
            bins=bins,
            cross=cross,
            row_id=row_id,
            confidence=confidence,
            worst_rows=worst_rows,
            min_rows=min_rows,
            max_mse=max_mse,
            max_rmse=max_rmse,
            min_r2=min_r2,
            require_better=require_better,
            max_mse_increase=max_mse_increase,
            no_worse_segments=no_worse_segments,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def compare(
        self,
        data: Table | None = None,
        *,
        y_true: Numbers | None = None,
        models: Columns | None = None,
        baseline: Numbers | None = None,
        sample_weight: Numbers | None = None,
        cluster: Labels | None = None,
        time: Times | None = None,
        lags: int | None = None,
        independent: bool = False,
        segments: Columns | None = None,
        bins: Bins | None = None,
        cross: Cross | None = None,
        row_id: Labels | None = None,
        confidence: float = 0.95,
        min_rows: int | None = None,
        require_better: bool = False,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> Ranking:
        """Which of several models is best, and which cannot be told from it.

        Parameters
        ----------
        $data
        $y_true
        models : dict of arrays of shape (n,), frame, or column names
            The predictions of 2 to 200 models, by name. All are scored on the same rows.
        baseline : array of shape (n,), or column name, optional
            The predictions of the model to beat. Each of `models` is tested against it.
        $sample_weight
        $dependence
        $assumptions
        $segments
        $confidence
        $min_rows
        require_better : bool, default False
            Gate: the best model beats the baseline, allowing for the number of models tried.
        $missing
        $common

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
        return self._run(
            COMPARE,
            data,
            reading,
            y_true=y_true,
            models=models,
            baseline=baseline,
            sample_weight=sample_weight,
            cluster=cluster,
            time=time,
            lags=lags,
            independent=independent,
            segments=segments,
            bins=bins,
            cross=cross,
            row_id=row_id,
            confidence=confidence,
            min_rows=min_rows,
            require_better=require_better,
            missing=missing,
            na_values=na_values,
            names=names,
        )
