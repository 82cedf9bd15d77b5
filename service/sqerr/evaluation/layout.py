"""Which moments an evaluation keeps. That follows from the fields that it was given."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from sqerr.evaluation.losses import (
    BASELINE,
    BASELINE_SQUARED,
    CANDIDATE,
    LOG_SIGMA,
    STANDARDIZED,
    TARGET,
    WIDTH,
    WITHIN,
    WITHIN_OWN,
    Loss,
    Statistic,
    Transform,
)

# The optional data fields that change what a summary holds.
FieldName = Literal[
    "baseline", "sample_weight", "cluster", "time", "origin", "row_id", "scale", "sigma", "lower"
]
FIELDS = get_args(FieldName)
OUTPUT = "output"  # the segment column of several outputs
HORIZON = "horizon"  # the one that `origin` adds


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What the rows of a summary were given with. Only summaries of one layout merge."""

    models: tuple[str, ...] = (CANDIDATE,)
    fields: frozenset[str]  # of `FIELDS`
    lags: int | None = None
    is_independent: bool = False
    bins: dict[str, str] = field(default_factory=dict)  # each column's edges or period, as text
    transform: Transform | None = None
    has_outputs: bool = False  # several, so that each row is a cell of a matrix
    season: int | None = None  # where the scales came from a history
    loss: Loss = Loss()  # noqa: RUF009 - it is immutable
    level: float | None = None  # of the candidate's own interval, if it states its uncertainty

    @property
    def loss_title(self) -> str:
        """Return what users call the mean of the tested loss."""
        return self.loss.title(is_by_history=self.season is not None and not self.transform)

    @property
    def has_baseline(self) -> bool:
        """Return whether the models are compared with a baseline."""
        return "baseline" in self.fields

    @property
    def has_cluster(self) -> bool:
        """Return whether the rows were declared to depend on the others of their cluster."""
        return "cluster" in self.fields

    @property
    def has_time(self) -> bool:
        """Return whether each row has a time."""
        return "time" in self.fields

    @property
    def is_ranking(self) -> bool:
        """Return whether many models are tested against each other, each less closely."""
        return len(self.models) > 1

    @property
    def is_serial(self) -> bool:
        """Return whether the rows were declared to depend on those near them in time."""
        return (self.has_time or self.lags is not None) and not self.is_independent

    @property
    def is_undeclared(self) -> bool:
        """Return whether nothing says how the rows depend on each other."""
        return not (self.has_cluster or self.is_serial or self.is_independent)

    @property
    def is_screened(self) -> bool:
        """Return whether the rows are searched for clusters that nobody declared."""
        return not (self.has_cluster or self.is_independent)

    @property
    def needs_row_variance(self) -> bool:
        """Return whether a test or a rule may need the variance of independent rows."""
        return self.is_serial or not (self.has_cluster and self.is_ranking)

    def without_baseline(self) -> "Layout":
        """Return the layout of rows of which the baseline left some out."""
        return replace(self, fields=self.fields - {"baseline"})

    def tested(self, *, is_whole: bool) -> list[Statistic]:
        """Return the statistics that get a standard error, for all rows or for a segment."""
        if self.is_ranking and not is_whole:
            return []
        statistics = []
        for model in self.models:
            statistics += [Statistic("squared", model), self.loss.of(model)]
            if self.has_baseline:
                statistics.append(Statistic("difference", model))
        if self.has_baseline:
            statistics.append(self.loss.of(BASELINE))
        if is_whole and "sigma" in self.fields:
            statistics += [STANDARDIZED, *WITHIN.values()]
        elif is_whole and "lower" in self.fields:
            statistics += [WITHIN_OWN, WITHIN[0.8]]
        return list(dict.fromkeys(statistics))

    def orders(self, *, is_whole: bool) -> dict[Statistic, int]:
        """Return the statistics to keep, with the highest moment of each."""
        if self.is_ranking and not is_whole:
            return {
                each: 1 for m in self.models for each in (Statistic("squared", m), self.loss.of(m))
            }
        orders = {TARGET: 2} if is_whole or self.has_outputs else {}
        for model in self.models:
            orders[Statistic("error", model)] = 2 if is_whole else 1
            orders[Statistic("absolute", model)] = 1
        for statistic in self.tested(is_whole=is_whole):
            orders |= self._orders_to_test(statistic, is_whole)
        if self.has_baseline:
            orders.setdefault(BASELINE_SQUARED, 1)
        if is_whole and self.level:
            orders = {WITHIN_OWN: 1, LOG_SIGMA if "sigma" in self.fields else WIDTH: 1} | orders
        return orders

    def _orders_to_test(self, statistic: Statistic, is_whole: bool) -> dict[Statistic, int]:
        if not self.needs_row_variance:
            return {statistic: 1}
        # Skewness corrects each MSE's interval, and the comparison of all rows.
        is_corrected = statistic.model is not None and (is_whole or statistic.quantity == "squared")
        is_corrected &= not statistic.quantity.startswith("within")
        return self.orders_up_to(statistic, 3 if is_corrected else 2)

    def orders_up_to(self, statistic: Statistic, highest: int) -> dict[Statistic, int]:
        """Return the statistics that give this one's moments as a mean's error needs them."""
        if "sample_weight" not in self.fields:
            return {statistic: highest}
        return {statistic._replace(weight_power=power): power for power in range(1, highest + 1)}
