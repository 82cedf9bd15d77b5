"""The parts of stored records: their types, their moments, and the refusal of impossible ones.

Clients in other languages pass summaries on, so each field has one type, and no integer is beyond
what a float64 holds. Released formats share what is here, so it may gain entries, but no more.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any, NotRequired, TypeVar

import numpy as np
from pydantic import ConfigDict, FailFast, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from sqerr.errors import Fault, pointer_to, problem, problems
from sqerr.evaluation.grid import EXACT
from sqerr.evaluation.losses import (
    LOG_SIGMA,
    SQUARED,
    STANDARDIZED,
    WIDTH,
    WITHIN,
    WITHIN_OWN,
    MomentsByStatistic,
    Statistic,
)
from sqerr.numerics.moments import Moments, pool
from sqerr.schema.fields import WHOLE

Json = dict[str, Any]

Item = TypeVar("Item")
Entries = Annotated[list[Item], FailFast()]
Count = Annotated[int, Field(ge=0, le=2**53), WHOLE]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Exponent = Annotated[int, Field(ge=-5000, le=5000), WHOLE]
GridLevel = Annotated[int, Field(ge=EXACT, le=1024), WHOLE]

SLACK = 1e-9
STATISTICS = {
    "target": Statistic("target", None),
    "error": Statistic("error", "y_pred"),
    "absolute": Statistic("absolute", "y_pred"),
    "squared": Statistic("squared", "y_pred"),
    "squared_w2": Statistic("squared", "y_pred", 2),
    "squared_w3": Statistic("squared", "y_pred", 3),
    "baseline": Statistic("squared", None),
    "baseline_w2": Statistic("squared", None, 2),
    "difference": Statistic("difference", "y_pred"),
    "difference_w2": Statistic("difference", "y_pred", 2),
    "difference_w3": Statistic("difference", "y_pred", 3),
} | {
    key + suffix: statistic._replace(weight_power=power)
    for key, statistic in [
        ("loss", Statistic("loss", "y_pred")),
        ("baseline_loss", Statistic("loss", None)),
        *((x.quantity, x) for x in (STANDARDIZED, LOG_SIGMA, WIDTH, WITHIN_OWN, *WITHIN.values())),
    ]
    for power, suffix in enumerate(["", "_w2", "_w3"], 1)
}
KEYS = {statistic: key for key, statistic in STATISTICS.items()}
_INTEGERS = {"count": np.int64, "weight_exponent": np.int32}


class MomentsRecord(TypedDict):
    """There is an entry for each group. Spreads are relative to the power of 2 above `largest`."""

    count: Entries[Count]
    weight: Entries[Positive]
    weight_low: Entries[float]
    weight_exponent: Entries[Exponent]
    mean: Entries[float]
    mean_low: Entries[float]
    largest: Entries[NotNegative]
    second: NotRequired[Entries[NotNegative]]
    third: NotRequired[Entries[float]]


def require(holds: object, fault: str, pointer: str) -> None:
    """Refuse a stored summary with this fault at this place, unless the condition holds."""
    if not holds:
        raise problem("invalid-summary", f"{fault}. Summarize its rows again.", pointer)


def validated(record_type: Any, record: object, pointer: str) -> Any:
    """Return the record if it has this type, and refuse it otherwise."""
    try:
        return _adapter(record_type).validate_python([record])[0]
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)
        faults = [Fault(pointer + pointer_to(*e["loc"][1:]), f"{e['msg']}.") for e in found]
        raise problems("invalid-summary", faults) from None


def as_json(record: Any) -> Any:
    """Return the record with lists for its arrays. A number beyond float64 is an overflow."""
    if isinstance(record, np.ndarray):
        if not np.isfinite(record).all():
            raise OverflowError("outside the range of float64")
        return record.tolist()
    if isinstance(record, dict):
        return {key: as_json(value) for key, value in record.items()}
    if isinstance(record, list) and record and isinstance(record[0], dict):
        return list(map(as_json, record))
    return record


def moments_to_record(moments: MomentsByStatistic) -> Json:
    """Return a `MomentsRecord` for each statistic."""
    return {KEYS[statistic]: each.columns() for statistic, each in moments.items()}


def moments_from_record(
    record: Mapping[str, MomentsRecord], needed: Collection[str], size: int, pointer: str
) -> MomentsByStatistic:
    """Read the moments of `size` groups. Those that are `needed` must be among them."""
    is_complete = {"squared", *needed} <= record.keys() <= STATISTICS.keys()
    require(is_complete, f"must hold {', '.join(needed)}, and nothing unknown", pointer)
    found = {STATISTICS[key]: read_moments(record[key], size, f"{pointer}/{key}") for key in record}
    for statistic, moments in found.items():
        place = f"{pointer}/{KEYS[statistic]}"
        agrees = (moments.count == found[SQUARED].count).all()
        require(agrees, "differs from the other counts", f"{place}/count")
        if statistic.weight_power == 1:
            agrees = (np.abs(moments.weight_over(found[SQUARED]) - 1) <= SLACK).all()
            require(agrees, "differs from the other weights", f"{place}/weight")
        if statistic.quantity not in ("target", "error", "difference", "log_sigma"):
            require((moments.mean >= 0).all(), "is negative", f"{place}/mean")
    return found


def read_moments(record: MomentsRecord, size: int, pointer: str) -> Moments:
    """Read the moments of one statistic in `size` groups."""
    columns: dict[str, Any] = {
        name: np.array(column, _INTEGERS.get(name, np.float64)) for name, column in record.items()
    }
    require("second" in columns or "third" not in columns, "is missing", f"{pointer}/second")
    for name, column in columns.items():
        require(len(column) == size, f"needs {size:,} entries", f"{pointer}/{name}")
    moments = Moments(**columns)
    bounds = {
        "weight": 2.0 * moments.count,
        "weight_low": SLACK * moments.weight,
        "mean": (1 + SLACK) * moments.largest,
        "mean_low": SLACK * np.abs(moments.mean),
        "second": 1 + SLACK,
        "third": 8,
    }
    require((moments.count > 0).all(), "is not positive", f"{pointer}/count")
    require((moments.weight > 2.0**-80).all(), "is too small", f"{pointer}/weight")
    for name in filter(columns.__contains__, bounds):
        require((np.abs(columns[name]) <= bounds[name]).all(), "is too large", f"{pointer}/{name}")
    return moments


def check_losses_add_up(parts: MomentsByStatistic, whole: MomentsByStatistic, pointer: str) -> None:
    """Refuse groups whose losses are not those of the whole."""
    for key in ("squared", "baseline", "difference", "loss", "baseline_loss"):
        if (statistic := STATISTICS[key]) in parts:
            require(statistic in whole, "is no part of the whole", f"{pointer}/{key}")
            check_adds_up(pool(parts[statistic]), whole[statistic], f"{pointer}/{key}")


def check_adds_up(pooled: Moments, whole: Moments, pointer: str) -> None:
    """Refuse pooled moments that are not those of the whole."""
    agrees = (
        np.array_equal(pooled.count, whole.count)
        and (np.abs(pooled.weight_over(whole) - 1) <= SLACK).all()
        and (np.abs(pooled.mean_minus(whole)) <= SLACK * whole.largest).all()
    )
    require(agrees, "does not add up to the whole", pointer)


def check_labels(labels: list[str | None], pointer: str) -> None:
    """Refuse a list in which a label repeats."""
    require(len(set(labels)) == len(labels), "repeats a label", pointer)


@cache
def _adapter(record_type: Any) -> TypeAdapter[Any]:
    # pydantic takes no configuration for a TypedDict itself, but passes on that of a list.
    config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    return TypeAdapter(list[record_type], config=config)
