from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sqerr.numerics.arrays import Floats
from sqerr.numerics.losses import Link, Loss, Reduction, differentiate
from sqerr.operations.base import Operation
from sqerr.schema.fields import (
    OutputArray,
    PredictionMatrix,
    TargetMatrix,
    WeightColumn,
)
from sqerr.schema.numbers import refuse_where
from sqerr.schema.requests import RowsRequest, as_matrix, check_same_columns, weights_field
from sqerr.schema.results import Result, note
from sqerr.schema.rows import usable_rows


class GradientRequest(RowsRequest):
    """Asks for a loss and its derivatives."""

    y_true: TargetMatrix = Field(description="The targets: a vector or a matrix.")
    y_pred: PredictionMatrix = Field(description="The predictions, in the same shape.")
    sample_weight: WeightColumn | None = weights_field()
    loss: Loss = Field("squared", description="The loss. `cross_entropy` is binary.")
    delta: float = Field(1.0, gt=0, description="Where the Huber loss turns linear.")
    link: Link = Field("identity", description="With `sigmoid`, `y_pred` holds logits.")
    reduction: Reduction = Field("mean", description="The weighted mean or sum of all values.")
    hessian: bool = Field(False, description="Also return the diagonal of the Hessian.")

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        check_same_columns(self.y_true, self.y_pred)
        return self


class GradientResult(Result):
    """Holds a loss and its derivatives."""

    value: float = Field(description="The reduced loss.")
    gradient: OutputArray = Field(description="∂value/∂y_pred, in the shape of `y_pred`.")
    hessian: OutputArray | None = Field(description="∂²value/∂y_pred², if asked for.")


def gradient(request: GradientRequest) -> GradientResult:
    """A loss, with its gradient and Hessian.

    With p the prediction after the link, and e = y_true − p, each value's loss is:

        squared        e²
        absolute       |e|
        huber          e²/2 where |e| ≤ delta, else delta (|e| − delta/2)
        cross_entropy  −y ln p − (1 − y) ln(1 − p)

    The derivatives are those of the reduced `value` with respect to `y_pred`. For the mean squared
    error of n values, the gradient is 2 (y_pred − y_true) / n.
    """
    rows = usable_rows(request)
    if request.loss == "cross_entropy":
        _check_probabilities(request)
    found = differentiate(
        as_matrix(rows.of(request.y_true)),
        as_matrix(rows.of(request.y_pred)),
        rows.of(request.sample_weight),
        loss=request.loss,
        link=request.link,
        reduction=request.reduction,
        delta=request.delta,
        with_hessian=request.hessian,
    )

    def shaped(used: Floats) -> Floats:
        if rows.kept is not None:
            everywhere = np.zeros(as_matrix(request.y_pred).shape)
            everywhere[rows.kept] = used
            used = everywhere
        return used.reshape(request.y_pred.shape)

    notes = []
    if request.delta != 1 and request.loss != "huber":
        notes.append(note("unused-option", None, 'delta has no effect unless loss is "huber".'))
    return GradientResult(
        value=found.value,
        gradient=shaped(found.gradient),
        hessian=None if found.hessian is None else shaped(found.hessian),
        n=rows.n,
        dropped=0,
        notes=notes,
    )


def _check_probabilities(request: GradientRequest) -> None:
    y, p = request.y_true, request.y_pred
    detail = "cross-entropy needs a target between 0 and 1."
    refuse_where((y < 0) | (y > 1), "out-of-domain", detail, "/y_true")
    if request.link == "identity":
        cure = 'For logits, set link to "sigmoid".'
        refuse_where((p < 0) | (p > 1), "out-of-domain", f"not a probability. {cure}", "/y_pred")
        is_infinite = ((p == 0) | (p == 1)) & (p != y.reshape(p.shape))
        if request.sample_weight is not None:
            is_infinite[request.sample_weight == 0] = False
        detail = f"a wrong probability of exactly 0 or 1 has an infinite loss. {cure}"
        refuse_where(is_infinite, "out-of-domain", detail, "/y_pred")


GRADIENT = Operation(
    "gradient",
    GradientRequest,
    GradientResult,
    gradient,
    example={"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10], "hessian": True},
    command_example="examples/fertility.csv --y-true fertility --y-pred boosted --loss huber",
    max_values=6_300_000,
    is_instant=True,
)
