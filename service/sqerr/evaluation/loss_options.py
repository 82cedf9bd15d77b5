"""The fields that choose the tested loss, and those in which a model states its uncertainty."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sqerr.errors import problem
from sqerr.evaluation.losses import Loss, LossName
from sqerr.schema.fields import BaselineMatrix, PredictionMatrix
from sqerr.schema.numbers import refuse_where
from sqerr.schema.requests import Request

DEFAULT_LEVEL = 0.95
Probability = Annotated[float, Field(gt=0, lt=1)]
Level = Annotated[float, Field(ge=0.001, le=0.999999)]  # so that it has a normal quantile
_ON_THE_LOSS = "What the verdicts, slices and ranking rest on. `pinball` takes `quantile`."


class PointLossOptions(Request):
    """The choice among the losses that need only a prediction."""

    loss: Literal["squared", "absolute", "pinball"] = Field("squared", description=_ON_THE_LOSS)
    quantile: Probability | None = Field(
        None, description="The quantile that the models predict, such as 0.9, for `pinball`."
    )

    @property
    def tested_loss(self) -> Loss:
        """Return the loss with its quantile."""
        return Loss(self.loss, self.quantile)

    @model_validator(mode="after")
    def _pinball_has_its_quantile(self) -> Self:
        if self.loss == "pinball" and self.quantile is None:
            detail = "pinball needs the `quantile` that the models predict, such as 0.9. Give it."
            raise problem("conflicting-fields", detail, "/loss")
        if self.loss != "pinball" and self.quantile is not None:
            detail = "this is for the pinball loss. Set `loss` to pinball, or leave it out."
            raise problem("conflicting-fields", detail, "/quantile")
        return self


class UncertaintyData(PointLossOptions):
    """A model's standard deviation or prediction interval, and the loss that takes the former."""

    loss: LossName = Field(  # type: ignore[assignment]
        "squared", description=f"{_ON_THE_LOSS} `crps` takes `sigma` and `baseline_sigma`."
    )
    sigma: BaselineMatrix | None = Field(
        None, description="The candidate's standard deviation: one number, or one for each row."
    )
    baseline_sigma: BaselineMatrix | None = Field(
        None, description="The baseline's, for `crps`. A gap in it is a gap in the baseline."
    )
    lower: PredictionMatrix | None = Field(
        None, description="In place of `sigma`: the lower end of the candidate's interval."
    )
    upper: PredictionMatrix | None = Field(None, description="Its upper end.")
    level: Level | None = Field(
        None,
        description="The stated probability of that interval, such as 0.9. With `sigma`, that of "
        f"the central interval for `min_coverage`, {DEFAULT_LEVEL} by default.",
    )

    @property
    def stated_level(self) -> float | None:
        """Return the probability of the candidate's own interval, if it has one."""
        return self.level or (None if self.sigma is None else DEFAULT_LEVEL)

    def check_uncertainty(self, *, has_baseline: bool, has_transform: bool) -> None:
        """Refuse fields that lack their partner or exclude each other, and impossible values."""
        has = {name for name in UncertaintyData.model_fields if getattr(self, name) is not None}
        bounds, is_crps = has & {"lower", "upper"}, self.loss == "crps"
        bound = min(bounds, default="")
        faults = [
            (bounds and "sigma" in has, bound, "give `sigma` or bounds, not both."),
            (len(bounds) == 1, bound, "an interval needs `lower` and `upper`. Give both."),
            (bounds and not self.level, bound, "give the interval's `level` too, such as 0.9."),
            (
                self.level and not (bounds or "sigma" in has),
                "level",
                "this is the probability of an interval. Give `lower` and `upper`, or `sigma`.",
            ),
            (is_crps and "sigma" not in has, "loss", "crps needs `sigma`. Give that too."),
            (
                is_crps and has_baseline and "baseline_sigma" not in has,
                "loss",
                "crps needs the baseline's standard deviation too. Give `baseline_sigma`.",
            ),
            (
                "baseline_sigma" in has and not (has_baseline and "sigma" in has),
                "baseline_sigma",
                "this goes with `baseline` and `sigma`. Give those too.",
            ),
            (
                has_transform and "sigma" in has,
                "sigma",
                "a standard deviation cannot be transformed. Give `lower` and `upper`, or leave "
                "out `transform`.",
            ),
        ]
        for is_fault, field, detail in faults:
            if is_fault:
                raise problem("conflicting-fields", detail, f"/{field}")
        for name in sorted(has & {"sigma", "baseline_sigma"}):
            detail = "a standard deviation must be above 0. Raise it, or leave it blank."
            refuse_where(getattr(self, name) <= 0, "out-of-domain", detail, f"/{name}")
        if self.lower is not None and self.upper is not None:
            detail = "this lies above `upper`. Swap the two, or sort each row's bounds."
            refuse_where(self.lower > self.upper, "out-of-domain", detail, "/lower")
