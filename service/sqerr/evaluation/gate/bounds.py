"""The rules that hold one figure to a bound."""

from typing import Annotated

from pydantic import Field

from sqerr.evaluation import wording
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.results import Check
from sqerr.schema.fields import WHOLE


class _AtMost(Rule):
    def _at_most(self, title: str, value: float) -> Check:
        passed = value <= self.setting
        shown, limit = wording.apart(value, self.setting)
        detail = f"{title} is {shown}, {'within' if passed else 'above'} the limit of {limit}."
        return self.outcome(passed, detail, value, self.setting)


class MaxMse(_AtMost):
    """The MSE is at most the limit."""

    name = "max_mse"
    field = float | None, Field(None, ge=0, description="Gate: the MSE is at most this.")

    def check(self, evidence: Evidence) -> Check:
        return self._at_most("The MSE", evidence.scores.mse)


class MaxRmse(_AtMost):
    """The RMSE is at most the limit."""

    name = "max_rmse"
    field = float | None, Field(None, ge=0, description="Gate: the RMSE is at most this.")

    def check(self, evidence: Evidence) -> Check:
        return self._at_most("The RMSE", evidence.scores.rmse)


class MinR2(Rule):
    """R² is defined, and at least the limit."""

    name = "min_r2"
    field = float | None, Field(None, le=1, description="Gate: R² is at least this.")

    def check(self, evidence: Evidence) -> Check:
        r2, least = evidence.scores.r2, self.setting
        if r2 is None:
            detail = f"R² is undefined for a constant target, so it cannot reach {least:g}."
            return self.outcome(False, detail, limit=least)
        shown, limit = wording.apart(r2, least)
        detail = (
            f"R² is {shown}, {'which meets' if r2 >= least else 'below'} the minimum of {limit}."
        )
        return self.outcome(r2 >= least, detail, r2, least)


class MinCoverage(Rule):
    """The candidate's own intervals hold at least this share of the targets."""

    name = "min_coverage"
    field = (
        float | None,
        Field(
            None,
            ge=0,
            le=1,
            description="Gate: at least this share of the rows, such as 0.9, lie within the "
            "bounds, or within `sigma`'s central interval of `level`.",
        ),
    )
    needs = ("sigma or lower",)

    def check(self, evidence: Evidence) -> Check:
        assert evidence.coverage is not None
        level, share = evidence.coverage
        # A mean of weights can miss an equal share by a rounding.
        passed = share >= self.setting * (1 - 1e-12)
        shown, limit = wording.apart(round(100 * share, 9), round(100 * self.setting, 9), least=3)
        detail = (
            f"The {wording.level(level)} intervals hold {shown}% of the rows, "
            f"{'which meets' if passed else 'below'} the minimum of {limit}%."
        )
        return self.outcome(passed, detail, share, self.setting)


class MinRows(Rule):
    """Enough rows were scored, and compared."""

    name = "min_rows"
    field = (
        Annotated[int, Field(ge=0, le=2**53), WHOLE] | None,
        Field(None, description="Gate: at least this many rows were scored, and compared."),
    )

    def check(self, evidence: Evidence) -> Check:
        fewest, least = evidence.compared_rows, self.setting
        counted = f"Rows scored: {evidence.rows:,}"
        if fewest < evidence.rows:
            counted += f", and compared: {fewest:,}"
        detail = (
            f"{counted}, {'which meets' if fewest >= least else 'below'} the minimum of {least:,}."
        )
        return self.outcome(fewest >= least, detail, fewest, least)
