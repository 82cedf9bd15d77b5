"""The one step from rows to losses, and the moments of those by group."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np

from sqerr.numerics.arrays import Floats, Ints
from sqerr.numerics.differences import log1p_difference
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.moments import Moments, Quantity, accumulate_groups, concatenate, pool
from sqerr.numerics.runs import Groups, distinct, take
from sqerr.numerics.scores import ErrorMoments
from sqerr.numerics.scoring_rules import gaussian_crps, pinball

CANDIDATE = "y_pred"  # the name of evaluate's one model
BASELINE = None
Transform = Literal["log1p"]
LossName = Literal["squared", "absolute", "pinball", "crps"]
_MOST_CROSSED = 8_192  # their codes take 16 bits


class Statistic(NamedTuple):
    """A value of each row, whose moments are kept.

    `error` is the target less the prediction. `loss` is the tested loss, where that is not the
    squared error, and `difference` is the tested loss less the baseline's. The others are of a
    model's stated uncertainty.
    """

    quantity: Literal[
        "target", "error", "absolute", "squared", "loss", "difference",
        "standardized", "log_sigma", "width", "within", "within_50", "within_80", "within_95",
    ]  # fmt: skip
    model: str | None  # None for the baseline, and for the target
    weight_power: int = 1  # standard errors need moments under the weights squared and cubed


class Loss(NamedTuple):
    """The loss that verdicts rest on. The test serves any that is never negative."""

    name: LossName = "squared"
    quantile: float | None = None

    @property
    def is_squared(self) -> bool:
        """Return whether it is the squared error, whose moments every summary has anyway."""
        return self.name == "squared"

    @property
    def has_sigma(self) -> bool:
        """Return whether it takes each model's standard deviation."""
        return self.name == "crps"

    def of(self, model: str | None) -> Statistic:
        """Return the statistic that holds this loss for a model, or for the baseline."""
        return Statistic("squared" if self.is_squared else "loss", model)

    def title(self, *, is_by_history: bool) -> str:
        """Return what users call its mean. A history scales each series by its own steps."""
        if self.name == "absolute":
            return "MASE" if is_by_history else "MAE"
        titles = {"squared": "MSE", "pinball": f"{self.quantile} pinball loss", "crps": "CRPS"}
        return "scaled " * (is_by_history and not self.is_squared) + titles[self.name]


TARGET = Statistic("target", None)
BASELINE_SQUARED = Statistic("squared", BASELINE)
ERROR = Statistic("error", CANDIDATE)
ABSOLUTE = Statistic("absolute", CANDIDATE)
SQUARED = Statistic("squared", CANDIDATE)
DIFFERENCE = Statistic("difference", CANDIDATE)
STANDARDIZED = Statistic("standardized", CANDIDATE)  # the square of the error over sigma
LOG_SIGMA = Statistic("log_sigma", CANDIDATE)
WIDTH = Statistic("width", CANDIDATE)
# Each is 1 where the target lies in the candidate's central interval of that level, and else 0.
WITHIN = {
    0.5: Statistic("within_50", CANDIDATE),
    0.8: Statistic("within_80", CANDIDATE),
    0.95: Statistic("within_95", CANDIDATE),
}
WITHIN_OWN = Statistic("within", CANDIDATE)  # at the stated level

MomentsByStatistic = dict[Statistic, Moments]
# The highest moment to keep of each: 1 for the mean, 2 for the variance, 3 for the skewness.
Orders = Mapping[Statistic, int]


class Cross(NamedTuple):
    """The moments of each combination of some columns' groups that has rows."""

    moments: MomentsByStatistic
    groups: Mapping[str, Ints]  # of each combination, in each column

    def by(self, column: str) -> MomentsByStatistic:
        """Return the moments of each group of one column."""
        is_alone = len(self.groups) == 1
        return self.moments if is_alone else merge_moments([self.moments], self.groups[column])


@dataclass(frozen=True)
class Losses:
    """The scored rows' targets and predictions, which give each statistic's value in each row.

    They are held as the caller has them. Every statistic is transformed, and then scaled.
    """

    y_true: Floats
    models: Mapping[str, Floats]
    baseline: Floats | None
    weights: Floats | None
    scale: Floats | None = None
    transform: Transform | None = None
    loss: Loss = Loss()  # noqa: RUF009 - it is immutable
    # The columns of the models' uncertainty that were given: sigma, baseline_sigma, lower, upper.
    stated: Mapping[str, Floats] = field(default_factory=dict)
    level: float | None = None
    _known: dict[Statistic, Floats] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.y_true)

    def __getitem__(self, rows: Ints | slice) -> "Losses":
        return replace(
            self,
            y_true=self.y_true[rows],
            models={name: predicted[rows] for name, predicted in self.models.items()},
            baseline=take(self.baseline, rows),
            weights=take(self.weights, rows),
            scale=take(self.scale, rows),
            stated={name: values[rows] for name, values in self.stated.items()},
        )

    def followed_by(self, later: "Losses") -> "Losses":
        """Return the rows of both."""

        def joined(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
            return {k: None if v is None else np.append(v, second[k]) for k, v in first.items()}

        names = "y_true", "baseline", "weights", "scale"
        columns = joined({name: getattr(self, name) for name in names}, vars(later))
        models, stated = joined(self.models, later.models), joined(self.stated, later.stated)
        return replace(self, **columns, models=models, stated=stated)

    @cached_property
    def hashes(self) -> Hashes:
        """Return a hash of each row's target and first two predictions, as summaries store it."""
        predictions = [*self.models.values(), *([] if self.baseline is None else [self.baseline])]
        return hash_rows([self.y_true, *predictions[:2]])

    def predicted_by(self, model: str | None) -> Floats:
        """Return the predictions of a model, or of the baseline."""
        predicted = self.baseline if model is None else self.models[model]
        assert predicted is not None
        return predicted

    def rescaled(self, values: Floats) -> Floats:
        """Return targets or predictions in the units of the errors."""
        return self._scaled(np.log1p(values) if self.transform else values)

    def _minus(self, first: Floats, second: Floats) -> Floats:
        """Return the difference of the rescaled values. Subtracting first keeps its digits."""
        return self._scaled(log1p_difference(first, second) if self.transform else first - second)

    def _scaled(self, values: Floats) -> Floats:
        return values if self.scale is None else values / self.scale

    def values(self, statistic: Statistic) -> Floats:
        """Return the statistic in each row. The caller must not write to it."""
        if statistic.weight_power > 1:
            statistic = Statistic(statistic.quantity, statistic.model)
        if statistic not in self._known:
            # Those of one model are kept at a time, as there can be hundreds.
            if statistic.model is not None and len(self.models) > 1:
                for other in [f for f in self._known if f.model not in (statistic.model, None)]:
                    del self._known[other]
            self._known[statistic] = self._work_out(statistic)
        return self._known[statistic]

    def forget(self) -> None:
        """Free the values that were worked out. Any that is needed again is worked out again."""
        self._known.clear()

    def _work_out(self, statistic: Statistic) -> Floats:
        if statistic.quantity == "target":
            return self.rescaled(self.y_true)
        predicted = self.predicted_by(statistic.model)
        if statistic.quantity == "error":
            return self._minus(self.y_true, predicted)
        error = self.values(Statistic("error", statistic.model))
        if statistic.quantity == "absolute":
            return np.abs(error)
        if statistic.quantity == "squared":
            return np.square(error)
        if statistic.quantity == "loss":
            return self._loss(error, statistic.model)
        if statistic.quantity != "difference":
            return self._of_uncertainty(statistic, error)
        if not self.loss.is_squared:
            return self.values(self.loss.of(statistic.model)) - self.values(self.loss.of(BASELINE))
        # e² − b² as (e + b)(e − b), which does not cancel when the models are close.
        difference = error + self.values(Statistic("error", BASELINE))
        difference *= self._minus(self.predicted_by(BASELINE), predicted)
        return difference

    def _loss(self, error: Floats, model: str | None) -> Floats:
        if self.loss.has_sigma:
            sigma = self.stated["baseline_sigma" if model is None else "sigma"]
            return gaussian_crps(error, self._scaled(sigma))
        return np.abs(error) if self.loss.quantile is None else pinball(error, self.loss.quantile)

    def _of_uncertainty(self, statistic: Statistic, error: Floats) -> Floats:
        level = {each: level for level, each in WITHIN.items()}.get(statistic, self.level or 0)
        if (sigma := self.stated.get("sigma")) is not None:
            sigma = self._scaled(sigma)
            if statistic in (LOG_SIGMA, STANDARDIZED):
                return np.log(sigma) if statistic == LOG_SIGMA else np.square(error / sigma)
            return (np.abs(error / sigma) <= _normal_reach(level)).astype(np.float64)
        lower, upper = self.stated["lower"], self.stated["upper"]
        if statistic == WIDTH:
            return self._minus(upper, lower)
        if statistic != WITHIN_OWN:  # as a normal forecast with these bounds would have it
            cut = (upper - lower) * (1 - _normal_reach(level) / _normal_reach(self.level or 0)) / 2
            lower, upper = lower + cut, upper - cut
        return ((lower <= self.y_true) & (self.y_true <= upper)).astype(np.float64)

    def signed_root(self, model: str | None) -> Floats:
        """Return the error that would have the tested loss as its square."""
        error = self.values(Statistic("error", model))
        if self.loss.is_squared:
            return error
        return np.copysign(np.sqrt(self.values(self.loss.of(model))), error)

    def moments(
        self, orders: Orders, codes: Ints | None = None, groups: int = 1
    ) -> MomentsByStatistic:
        """Return the moments for each code that occurs, or for all rows as one."""
        found: MomentsByStatistic = {}
        for position, model in enumerate(self.models):
            # The baseline's moments go with the first model's.
            owners = (model, BASELINE) if position == 0 else (model,)
            quantities = {
                statistic: self._quantity(statistic, order)
                for statistic, order in orders.items()
                if statistic.model in owners
            }
            if quantities:
                found |= accumulate_groups(quantities, self.weights, codes, groups)
        return found

    def moments_of_all(self, orders: Orders) -> MomentsByStatistic:
        """Return the moments of all rows. Plain scores have the bits of `score`'s kernel."""
        if self.transform or self.scale is not None:
            return self.moments(orders)
        scored: MomentsByStatistic = {}
        for model, predicted in self.models.items():
            found = ErrorMoments.of(self.y_true, predicted, self.weights)
            scored |= zip(scored_statistics(model), found, strict=True)
        lacking = {
            statistic: order
            for statistic, order in orders.items()
            if statistic not in scored or (order > 1 and scored[statistic].second is None)
        }
        moments = self.moments(lacking)
        for statistic in scored.keys() & moments.keys():
            scored[statistic].second = moments[statistic].second
            scored[statistic].third = moments[statistic].third
        moments |= scored
        return {statistic: moments[statistic] for statistic in orders}

    def crosses(self, orders: Orders, columns: Mapping[str, Groups]) -> dict[str, Cross]:
        """Return the cross that each column is in. Small ones share one, and so one pass."""
        found: dict[str, Cross] = {}
        for names in _packed(columns, min(_MOST_CROSSED, len(self) // 64)):
            sizes = [len(columns[name].names) for name in names]
            codes = columns[names[0]].codes
            groups: Sequence[Ints] = [np.arange(sizes[0])]
            if len(names) > 1:
                codes = codes.astype(np.uint16)
                for name, size in zip(names[1:], sizes[1:], strict=True):
                    codes *= size
                    codes += columns[name].codes.astype(np.uint16)
                groups = np.unravel_index(distinct(codes), sizes)
            moments = self.moments(orders, codes, math.prod(sizes))
            found |= dict.fromkeys(names, Cross(moments, dict(zip(names, groups, strict=True))))
        return found

    def _quantity(self, statistic: Statistic, order: int) -> Quantity:
        can_cancel = (
            statistic.quantity in ("error", "difference", "log_sigma")
            and statistic.weight_power == 1
        )
        values = self.values(statistic)
        return Quantity(values, order=order, power=statistic.weight_power, exact=can_cancel)


def _normal_reach(level: float) -> float:
    return -NormalDist().inv_cdf((1 - level) / 2)


def loss_in(moments: MomentsByStatistic, model: str | None) -> Statistic:
    """Return the statistic among these that holds a model's tested loss."""
    own = Statistic("loss", model)
    return own if own in moments else Statistic("squared", model)


def scored_statistics(model: str) -> list[Statistic]:
    """Return the statistics that a model's scores rest on, in the order of `ErrorMoments`."""
    return [TARGET, *(each._replace(model=model) for each in (ERROR, ABSOLUTE, SQUARED))]


def _packed(columns: Mapping[str, Groups], most_cells: int) -> list[list[str]]:
    """Runs of neighbouring columns whose cross has at most so many cells, or else single ones."""
    packs: list[list[str]] = []
    for name in columns:
        if packs and 0 < math.prod(len(columns[c].names) for c in (*packs[-1], name)) <= most_cells:
            packs[-1].append(name)
        else:
            packs.append([name])
    return packs


def merge_moments(parts: Sequence[MomentsByStatistic], keys: Ints | None) -> MomentsByStatistic:
    """Pool the entries that share a key. Only what every part has is kept."""
    shared = [statistic for statistic in parts[0] if all(statistic in part for part in parts)]
    return {statistic: _pooled([part[statistic] for part in parts], keys) for statistic in shared}


def _pooled(parts: list[Moments], keys: Ints | None) -> Moments:
    if any(part.second is None for part in parts):
        parts = [replace(part, second=None, third=None) for part in parts]
    elif any(part.third is None for part in parts):
        parts = [replace(part, third=None) for part in parts]
    return pool(concatenate(parts), keys)


def counted(moments: MomentsByStatistic) -> Moments:
    """Return any of the moments under the plain weights, for their counts and total weights."""
    return next(each for statistic, each in moments.items() if statistic.weight_power == 1)
