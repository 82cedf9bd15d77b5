"""Evaluation in parts: a summary of each, and their merger."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from sqerr import engine
from sqerr.client.arguments import (
    Bins,
    Codes,
    Columns,
    Cross,
    Labels,
    Names,
    Numbers,
    Paths,
    Reading,
    Table,
    Times,
)
from sqerr.client.calling import Caller, given_fields, inputs_of, public
from sqerr.errors import problem
from sqerr.operations.merge import MERGE, MergeResult
from sqerr.operations.summarize import SUMMARIZE, SummarizeResult
from sqerr.schema.requests import Missing
from sqerr.schema.results import Result
from sqerr.tables.batches import Batch
from sqerr.tables.summaries import summaries_in


class Sharding(Caller):
    @public
    def summarize(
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
        worst_rows: int = 10,
        source: str | None = None,
        missing: Missing = "refuse",
        na_values: Codes | None = None,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> SummarizeResult:
        """Reduce a shard of rows to a small summary, to store or to merge.

        Parameters
        ----------
        $data
        $y_true
        $y_pred
        $baseline
        $sample_weight
        $dependence
        $assumptions
        $segments
        $worst_rows
        source : str, optional
            The name of this shard, for listed rows and errors.
        $missing
        $common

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
        return self._run(
            SUMMARIZE,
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
            worst_rows=worst_rows,
            source=source,
            missing=missing,
            na_values=na_values,
            names=names,
        )

    @public
    def merge(
        self,
        data: Paths | None = None,
        *,
        summaries: Iterable[Mapping[str, Any] | SummarizeResult] | Paths | None = None,
        lags: int | None = None,
        independent: bool = False,
        confidence: float = 0.95,
        worst_rows: int = 10,
        min_rows: int | None = None,
        max_mse: float | None = None,
        max_rmse: float | None = None,
        min_r2: float | None = None,
        require_better: bool = False,
        max_mse_increase: float | None = None,
        no_worse_segments: bool = False,
        names: Names | None = None,
        **reading: Unpack[Reading],
    ) -> MergeResult:
        """The answer of `evaluate` for the rows of all the summaries.

        Parameters
        ----------
        data : path or list of paths, optional
            Files, folders or globs of summaries that are stored as JSON.
        summaries : iterable of dict, optional
            In place of `data`: the `summary` of each result of `summarize` or `merge`.
        $assumptions
        $confidence
        $worst_rows
        $min_rows
        $rules
        names : dict of str, optional
            What to call a field in text and reports, as in {"y_true": "price"}.
        **reading
            Only `encoding` applies. By default, it is UTF-8.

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
        if data is not None and summaries is not None:
            raise problem(
                "conflicting-fields", "give these or their files, not both.", "/summaries"
            )
        if unused := reading.keys() - {"encoding"}:
            raise MERGE.request.unknown(min(unused))
        fields = {
            "lags": lags,
            "independent": independent,
            "confidence": confidence,
            "worst_rows": worst_rows,
            "min_rows": min_rows,
            "max_mse": max_mse,
            "max_rmse": max_rmse,
            "min_r2": min_r2,
            "require_better": require_better,
            "max_mse_increase": max_mse_increase,
            "no_worse_segments": no_worse_segments,
            "names": names,
        }
        parts = _listed(summaries if data is None else data)
        are_paths = bool(parts) and all(isinstance(part, str | os.PathLike) for part in parts)
        given = given_fields(MERGE.request, fields, reading, has_data=are_paths)
        if are_paths:
            dataset = summaries_in(inputs_of(parts, {**reading, "format": "json"})[0], given)
        else:
            dataset = Batch({**given, "summaries": [_summary_of(part) for part in parts]})
        return engine.run(MERGE, dataset, self._executor)


def _listed(parts: object) -> list[Any]:
    if isinstance(parts, str | os.PathLike):
        return [parts]
    if isinstance(parts, Mapping | Result) or not isinstance(parts, Iterable):
        raise problem(
            "invalid-value", "expected a list of summaries, or their files.", "/summaries"
        )
    return list(parts)


def _summary_of(part: object) -> object:
    return part.summary if isinstance(part, SummarizeResult | MergeResult) else part
