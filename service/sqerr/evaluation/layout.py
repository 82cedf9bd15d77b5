"""Which moments an evaluation keeps. That follows from the fields that it was given."""

from dataclasses import dataclass, field, replace

from sqerr.evaluation.losses import BASELINE_SQUARED, CANDIDATE, TARGET, Statistic, Transform

# The optional data fields that change what a summary holds.
FIELDS = ("baseline", "sample_weight", "cluster", "time", "origin", "row_id", "scale")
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
            statistics.append(Statistic("squared", model))
            if self.has_baseline:
                statistics.append(Statistic("difference", model))
        return [*statistics, BASELINE_SQUARED] if self.has_baseline else statistics

    def orders(self, *, is_whole: bool) -> dict[Statistic, int]:
        """Return the statistics to keep, with the highest moment of each."""
        if self.is_ranking and not is_whole:
            return {Statistic("squared", model): 1 for model in self.models}
        orders = {TARGET: 2} if is_whole or self.has_outputs else {}
        for model in self.models:
            orders[Statistic("error", model)] = 2 if is_whole else 1
            orders[Statistic("absolute", model)] = 1
        for statistic in self.tested(is_whole=is_whole):
            orders |= self._orders_to_test(statistic, is_whole)
        return orders

    def _orders_to_test(self, statistic: Statistic, is_whole: bool) -> dict[Statistic, int]:
        if not self.needs_row_variance:
            return {statistic: 1}
        # Skewness corrects each MSE's interval, and the comparison of all rows.
        is_corrected = statistic.model is not None and (is_whole or statistic.quantity == "squared")
        return self.orders_up_to(statistic, 3 if is_corrected else 2)

    def orders_up_to(self, statistic: Statistic, highest: int) -> dict[Statistic, int]:
        """Return the statistics that give this one's moments as a mean's error needs them."""
        if "sample_weight" not in self.fields:
            return {statistic: highest}
        return {statistic._replace(weight_power=power): power for power in range(1, highest + 1)}
