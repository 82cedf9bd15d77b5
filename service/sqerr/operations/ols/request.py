from typing import Annotated, Self

from pydantic import Field, model_validator

from sqerr.errors import listed, pointer_to, problem
from sqerr.linear.covariance import Covariance
from sqerr.numerics.arrays import Floats
from sqerr.operations.regression import MAX_DEGREE, check_size
from sqerr.schema.fields import (
    WHOLE,
    ClusterColumn,
    Data,
    FactorColumns,
    OtherLabelColumns,
    Response,
    WeightColumn,
)
from sqerr.schema.limits import MAX_COLUMNS, MAX_LABEL_BYTES, check_limit
from sqerr.schema.requests import Missing, RowsRequest, as_matrix, missing_field, weights_field

MAX_ROWS = 5_000_000
MAX_POWERS = 50_000_000

Features = Annotated[Floats, Data("matrix", "feature", categories_to="factors")]
NewFeatures = Annotated[
    Floats, Data("matrix", "feature", by_row=False, categories_to="factors_new")
]


class OlsRequest(RowsRequest):
    """Asks for a least-squares fit."""

    x: Features | None = Field(
        None,
        description="The features: a vector, or a matrix with a column for each. "
        "Required, unless there are `factors`.",
    )
    y: Response = Field(description="The target.")
    factors: FactorColumns | None = Field(
        None,
        description="Categorical features, by name. Each level but the first in sorted order gets "
        "a 0/1 column. A blank is a missing value.",
    )
    x_names: list[str] | None = Field(
        None, description="The names of the columns of `x`. Tables and frames fill it in."
    )
    sample_weight: WeightColumn | None = weights_field("Weights are precisions: 1 / variance.")
    fit_intercept: bool = Field(True, description="Whether the model has a constant term.")
    degree: Annotated[int, Field(ge=1, le=MAX_DEGREE), WHOLE] = Field(
        1, description="Fits a polynomial in a single column."
    )
    covariance: Covariance = Field(
        "classical", description="`hc3` gives standard errors that allow for an uneven spread."
    )
    cluster: ClusterColumn | None = Field(
        None, description="Gives standard errors that allow for related rows under each label."
    )
    confidence: float = Field(0.95, gt=0, lt=1, description="Of all intervals.")
    x_new: NewFeatures | None = Field(None, description="Rows to predict. In JSON only.")
    factors_new: OtherLabelColumns | None = Field(
        None, description="The levels of the rows to predict. In JSON only."
    )
    missing: Missing = missing_field()

    @property
    def columns(self) -> int:
        """Return the number of columns of x."""
        return 0 if self.x is None else int(as_matrix(self.x).shape[1])

    @property
    def new_rows(self) -> int | None:
        """Return the number of rows to predict, or None if none were sent."""
        if self.x_new is not None:
            return len(self.x_new)
        return next(map(len, (self.factors_new or {}).values()), None)

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.x is None and not self.factors:
            raise problem("invalid-value", "this field is required. Add it, or factors.", "/x")
        if self.degree > 1 and self.columns != 1:
            detail = f"a polynomial needs one column, and x has {self.columns}. Send powers in x."
            raise problem("conflicting-fields", detail, "/degree")
        if self.x_names is not None and len(self.x_names) != self.columns:
            detail = (
                f"needs a name for each column of x: {self.columns:,}, not {len(self.x_names):,}."
            )
            raise problem("shape-mismatch", detail, "/x_names")
        if self.cluster is not None and self.covariance == "hc3":
            detail = "clustered errors allow for an uneven spread too. Send hc3 or cluster."
            raise problem("conflicting-fields", detail, "/covariance")
        return self

    @model_validator(mode="after")
    def _new_rows_are_like_the_old(self) -> Self:
        if rows := self.new_rows:
            self._check_x_new()
            self._check_factors_new(rows)
        return self

    def _check_x_new(self) -> None:
        columns = 0 if self.x_new is None else as_matrix(self.x_new).shape[1]
        if columns == self.columns:
            return
        if self.x_new is None:
            detail = "the model has x, so the rows to predict need it too. Add it."
        elif self.x is None:
            detail = "the model has only factors. Send the rows to predict in factors_new alone."
        elif self.x_new.ndim == 1:
            detail = (
                f"a flat list is one column, but x has {self.columns:,}. "
                "Send a list of rows, as in [[1, 2]] for one row of two columns."
            )
        else:
            detail = (
                f"its rows need as many values as those of x: {self.columns:,}, not {columns:,}."
            )
        raise problem("shape-mismatch", detail, "/x_new")

    def _check_factors_new(self, rows: int) -> None:
        factors = self.factors or {}
        new = self.factors_new or {}
        if lacking := [name for name in factors if name not in new]:
            detail = f"lacks {listed(lacking)}. Send each factor's levels for the rows to predict."
            raise problem("shape-mismatch", detail, "/factors_new")
        if unknown := [name for name in new if name not in factors]:
            detail = f"the model has no factor {listed(unknown)}. Remove it, or add it to factors."
            raise problem("shape-mismatch", detail, "/factors_new")
        for name, labels in new.items():
            if len(labels) != rows:
                detail = f"needs a level for each row to predict: {rows:,}, not {len(labels):,}."
                raise problem("shape-mismatch", detail, pointer_to("factors_new", name))

    def check_service_limits(self) -> None:
        """Refuse a design, or rows to predict, that would be too large."""
        indicators = sum(
            max(labels.distinct - 1 - bool(labels.is_blank().any()), 0)
            for labels in (self.factors or {}).values()
        )
        check_indicators(indicators)
        columns = self.columns * (self.degree if indicators else 1) + indicators
        pointer = "/factors" if indicators > self.columns else "/x"
        check_size(len(self.y), columns, pointer)
        if self.degree > 1:
            cure = "Send fewer rows, or fit in process."
            check_limit(len(self.y) * self.degree, MAX_POWERS, "rows × degree", cure, "/x")
        if rows := self.new_rows:
            pointer = "/factors_new" if self.x_new is None else "/x_new"
            check_limit(rows, MAX_ROWS, "rows to predict", "Send fewer.", pointer)
            if indicators:  # the columns of x_new count as values, but these do not
                check_size(rows, columns, pointer)
        # Each of many terms repeats its factor's name, or its column's.
        for pointer, names in (("/factors", self.factors), ("/x_names", self.x_names)):
            longest = max(map(len, names or ()), default=0)
            check_limit(longest, MAX_LABEL_BYTES, "characters in a name", "Shorten it.", pointer)
        for name, labels in (self.factors_new or {}).items():
            labels.check_service_limits(pointer_to("factors_new", name), is_grouping=True)


def check_indicators(count: int) -> None:
    """Refuse too many 0/1 columns, in process too, where ids would exhaust the memory."""
    cure = "Leave out columns of ids or free text, or merge rare levels."
    check_limit(count, MAX_COLUMNS, "0/1 columns for the factors' levels", cure, "/factors")
