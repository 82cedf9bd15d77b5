"""The types of the methods' keywords, for editors and type checkers.

A method's keywords are the fields of its request, which has their defaults and descriptions. A new
field needs only its type here. Annotations stay text, so that `help()` shows the names of aliases
and not what they stand for.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from sqerr.linear.covariance import Covariance
from sqerr.linear.descent import Optimizer
from sqerr.linear.robust import Method
from sqerr.numerics.losses import Link, Loss, Reduction
from sqerr.operations.merge import MergeResult
from sqerr.operations.summarize import SummarizeResult
from sqerr.schema.requests import Missing
from sqerr.tables.storage.sources import Format


class ArrowStream(Protocol):
    """Tables of pandas, polars, pyarrow and other libraries have this method."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class LazyFrame(Protocol):
    """A lazy frame of polars has this method."""

    def collect_schema(self) -> object:
        """Return the names and types of the columns."""


Path: TypeAlias = str | PathLike[str]
Paths: TypeAlias = Path | Sequence[Path]
Table: TypeAlias = ArrowStream | LazyFrame | Paths

# Each of these is also the name of a column, or a list of names: ArrayLike includes text.
_Lists: TypeAlias = Sequence[float | None] | Sequence[Sequence[float | None]]
Numbers: TypeAlias = ArrayLike | _Lists | ArrowStream | LazyFrame
Labels: TypeAlias = ArrayLike | Sequence[object]
Columns: TypeAlias = Mapping[Any, Labels] | ArrowStream | LazyFrame | Labels

Period: TypeAlias = Literal["day", "week", "month", "quarter", "year"]
Bins: TypeAlias = Mapping[str, int | Period | Literal["none"] | ArrayLike]


class TableKeywords(TypedDict, total=False):
    """These keywords say how to read `data`. They are no fields of a request."""

    join: Mapping[str, Table] | Paths | None
    on: str | Sequence[str] | None
    by_position: bool
    names_from: str | None
    values_from: str | None
    where: str | Sequence[str] | None
    time_format: str | None
    format: Format | None
    encoding: str | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    totals: Literal["refuse", "drop", "keep"] | None
    scheduler: str | None


class _AnyRows(TableKeywords, total=False):
    na_values: float | str | Iterable[float | str] | None
    names: Mapping[str, str] | None


class _Targets(_AnyRows, total=False):
    y_true: Numbers | None
    sample_weight: Numbers | None
    missing: Missing


class _Features(_AnyRows, total=False):
    x: Numbers | None
    y: Numbers | None
    missing: Missing


class _RowOptions(TypedDict, total=False):
    allow_unused_targets: bool
    lags: int | None
    independent: bool


class _Context(_Targets, _RowOptions, total=False):
    """`evaluate`, `compare` and `summarize` share these."""

    baseline: Numbers | None
    cluster: Labels | None
    time: Labels | None
    origin: Labels | None
    segments: Columns | None
    bins: Bins | None
    cross: Sequence[Sequence[str]] | None
    row_id: Labels | None
    scale: Numbers | None
    history: Table | None
    season: int | None
    transform: Literal["log1p"] | None


class _OneModel(_Context, total=False):
    """`evaluate` and `summarize` share these."""

    y_pred: Numbers | None
    loss: Literal["squared", "absolute", "pinball", "crps"]
    quantile: float | None
    sigma: Numbers | None
    baseline_sigma: Numbers | None
    lower: Numbers | None
    upper: Numbers | None
    level: float | None


class _Verdict(TypedDict, total=False):
    """`evaluate`, `compare` and `merge` share these."""

    confidence: float
    min_rows: int | None
    require_better: bool


class _Rules(_Verdict, total=False):
    """`evaluate` and `merge` share these."""

    worst_rows: int
    max_mse: float | None
    max_rmse: float | None
    min_r2: float | None
    max_loss_increase: float | str | None
    min_coverage: float | None
    max_mse_increase: float | str | None
    no_worse_segments: bool
    reference: Mapping[str, Any] | SummarizeResult | MergeResult | Path | None
    max_drift: float | str | None
    looks: int


class ScoreKeywords(_Targets, total=False):
    """These are the keywords of `score`."""

    y_pred: Numbers | None
    data_range: float | None


class EvaluateKeywords(_OneModel, _Rules, total=False):
    """These are the keywords of `evaluate`."""

    features: Columns | None
    explain: bool
    no_worse_slices: bool


class CompareKeywords(_Context, _Verdict, total=False):
    """These are the keywords of `compare`."""

    models: Columns | None
    loss: Literal["squared", "absolute", "pinball"]
    quantile: float | None


class SummarizeKeywords(_OneModel, total=False):
    """These are the keywords of `summarize`."""

    worst_rows: int
    source: str | None


class MergeKeywords(_RowOptions, _Rules, total=False):
    """These are the keywords of `merge`."""

    summaries: Iterable[Mapping[str, Any] | SummarizeResult] | Paths | None
    names: Mapping[str, str] | None
    encoding: str | None


class GradientKeywords(_AnyRows, total=False):
    """These are the keywords of `gradient`."""

    y_true: Numbers | None
    y_pred: Numbers | None
    sample_weight: Numbers | None
    loss: Loss
    delta: float
    link: Link
    reduction: Reduction
    hessian: bool


class GaussianNllKeywords(_Targets, total=False):
    """These are the keywords of `gaussian_nll`."""

    y_pred: Numbers | None
    sigma: Numbers | None
    variance: Numbers | None


class DecomposeKeywords(_Targets, total=False):
    """These are the keywords of `decompose`."""

    y_pred: Numbers | None


class BiasVarianceKeywords(_Targets, total=False):
    """These are the keywords of `bias_variance`."""

    y_pred: Numbers | None
    f_true: Numbers | None


class BestConstantKeywords(_Targets, total=False):
    """These are the keywords of `best_constant`."""

    group: Labels | None
    candidates: Numbers | None


class OlsKeywords(_Features, total=False):
    """These are the keywords of `ols`."""

    factors: Columns | None
    x_names: Sequence[str] | None
    sample_weight: Numbers | None
    fit_intercept: bool
    degree: int
    covariance: Covariance
    cluster: Labels | None
    confidence: float
    x_new: Numbers | None
    factors_new: Columns | None


class RobustFitKeywords(_Features, total=False):
    """These are the keywords of `robust_fit`."""

    method: Method
    seed: int


class GradientDescentKeywords(_Features, total=False):
    """These are the keywords of `gradient_descent`."""

    learning_rate: float | None
    steps: int
    standardize: bool
    optimizer: Optimizer
    batch_size: int | None
    seed: int


class ValidationCurveKeywords(_Features, total=False):
    """These are the keywords of `validation_curve`."""

    max_degree: int
    f_true: Numbers | None
    noise_variance: float | None
