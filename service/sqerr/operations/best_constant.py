from pydantic import Field

from sqerr.evaluation.segmenting.twin_labels import twin_label_notes
from sqerr.numerics import constants
from sqerr.numerics.arrays import SMALLEST, Floats, representable, with_checkpoints
from sqerr.numerics.checkpoints import expect_memory
from sqerr.numerics.moments import Moments, accumulate
from sqerr.operations.base import Operation
from sqerr.schema.fields import LabelColumn, OtherVector, Target, WeightColumn
from sqerr.schema.limits import check_limit
from sqerr.schema.requests import Missing, RowsRequest, missing_field, weights_field
from sqerr.schema.results import Note, Record, Result
from sqerr.schema.rows import usable_rows

MAX_GROUPS = 100_000
_BYTES_FOR_A_RECORD = 1_500


class BestConstantRequest(RowsRequest):
    """Asks for the constant with the least squared error."""

    y_true: Target = Field(description="The observed values.")
    group: LabelColumn | None = Field(None, description="Asks for the best constant of each group.")
    sample_weight: WeightColumn | None = weights_field()
    candidates: OtherVector | None = Field(None, description="Constants to compare with the best.")
    missing: Missing = missing_field()

    def check_service_limits(self) -> None:
        """Refuse too many groups or candidates."""
        groups = 0 if self.group is None else self.group.distinct
        candidates = 0 if self.candidates is None else len(self.candidates)
        check_limit(groups, MAX_GROUPS, "groups", "Use coarser ones.", "/group")
        check_limit(candidates, MAX_GROUPS, "constants", "Try fewer.", "/candidates")
        expect_memory(_BYTES_FOR_A_RECORD * (groups + candidates))


class Candidate(Record):
    """Compares one constant with the best."""

    constant: float
    mse: float
    excess: float = Field(description="Its MSE above the least: (constant − mean)².")
    derivative: float = Field(description="The slope of the MSE there: 2 (constant − mean).")


class Group(Record):
    """Holds the best constant of one group."""

    value: str | None = Field(description="The label. Blank labels are the group null.")
    n: int
    constant: float
    mse: float


class BestConstantResult(Result):
    """Holds the best constants, overall and by group."""

    constant: float = Field(description="The mean, which has the least MSE.")
    mse: float = Field(description="Its MSE, which is the variance.")
    median: float = Field(description="The middle of the constants with the least MAE.")
    median_mae: float
    candidates: list[Candidate] | None
    groups: list[Group] | None = Field(description="In order of first appearance.")
    within_variance: float | None = Field(description="What no function of the group can remove.")
    between_variance: float | None = Field(description="What the group means remove.")


def best_constant(request: BestConstantRequest) -> BestConstantResult:
    """The constant with the least squared error, overall and by group.

    The mean is best, and its MSE is the variance:

        mse(c) = variance + (c − mean)²

    With `group`, each group's mean is the Bayes rule, and

        mse = within_variance + between_variance
    """
    rows = usable_rows(request)
    y = rows.of(request.y_true)
    weights = rows.of(request.sample_weight)
    whole = accumulate(y, weights)
    variance = float(whole.variance[0])
    representable(variance, nonzero=variance < SMALLEST and bool(y.min() < y.max()))
    median = constants.median(y, weights)
    groups = within = between = None
    notes: list[Note] = []
    if request.group is not None:
        codes, names = request.group.groups(rows.kept)
        moments, within, between = constants.bayes_rule(y, weights, codes, len(names))
        groups = _groups(names, moments)
        notes = twin_label_notes("groups", "group", names)
    return BestConstantResult(
        constant=whole.mean[0],
        mse=variance,
        median=median,
        median_mae=constants.mean_distance(y, weights, median),
        candidates=None if request.candidates is None else _candidates(request.candidates, whole),
        groups=groups,
        within_variance=within,
        between_variance=between,
        n=rows.n,
        dropped=rows.dropped,
        notes=notes,
    )


def _candidates(tried: Floats, whole: Moments) -> list[Candidate]:
    variance = float(whole.variance[0])
    gaps = (tried - whole.mean) - whole.mean_low
    return [
        Candidate(constant=constant, mse=variance + gap**2, excess=gap**2, derivative=2 * gap)
        for constant, gap in with_checkpoints(zip(tried.tolist(), gaps.tolist(), strict=True))
    ]


def _groups(names: list[str | None], moments: Moments) -> list[Group]:
    figures = moments.count.tolist(), moments.mean.tolist(), moments.variance.tolist()
    return [
        Group(value=name, n=n, constant=mean, mse=mse)
        for name, n, mean, mse in with_checkpoints(zip(names, *figures, strict=True))
    ]


BEST_CONSTANT = Operation(
    "best-constant",
    BestConstantRequest,
    BestConstantResult,
    best_constant,
    example={"y_true": [1, 3, 10, 14], "group": ["a", "a", "b", "b"], "candidates": [12]},
    command_example="examples/fertility.csv --y-true fertility --group level",
    max_values=8_000_000,
)
