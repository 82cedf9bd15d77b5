"""Read stored moments, and refuse those that no rows could have made. All formats share this."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sqerr.errors import problem
from sqerr.evaluation.figures import SQUARED, Figures, Orders
from sqerr.evaluation.stored.format_2 import KEYS, StoredMoments
from sqerr.numerics.moments import Moments, pool

SLACK = 1e-9
_INTEGERS = {"count": np.int64, "weight_exponent": np.int32}


def require(holds: object, fault: str, pointer: str) -> None:
    if not holds:
        raise problem("invalid-summary", f"{fault}. Summarize its rows again.", pointer)


def read_figures(
    stored: Mapping[str, StoredMoments], orders: Orders, size: int, pointer: str
) -> Figures:
    keys = [KEYS[figure] for figure in orders]
    require(stored.keys() == set(keys), f"must hold {', '.join(keys)}", pointer)
    figures = {
        figure: read_moments(stored[key], order, size, f"{pointer}/{key}")
        for key, (figure, order) in zip(keys, orders.items(), strict=True)
    }
    for figure, moments in figures.items():
        place = f"{pointer}/{KEYS[figure]}"
        agrees = (moments.count == figures[SQUARED].count).all()
        require(agrees, "differs from the other counts", f"{place}/count")
        if figure.weight_power == 1:
            agrees = (np.abs(moments.weight_over(figures[SQUARED]) - 1) <= SLACK).all()
            require(agrees, "differs from the other weights", f"{place}/weight")
        if figure.quantity in ("absolute", "squared"):
            require((moments.mean >= 0).all(), "is negative", f"{place}/mean")
    return figures


def read_moments(stored: StoredMoments, order: int, size: int, pointer: str) -> Moments:
    columns: dict[str, Any] = {
        name: np.array(column, _INTEGERS.get(name, np.float64)) for name, column in stored.items()
    }
    spreads = [name for name in ("second", "third") if name in columns]
    require(spreads == ["second", "third"][: order - 1], f"needs moments up to {order}", pointer)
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


def check_figures_add_up(parts: Figures, whole: Figures, pointer: str) -> None:
    for figure, moments in parts.items():
        if figure.weight_power == 1 and figure.quantity in ("squared", "difference"):
            check_adds_up(pool(moments), whole[figure], f"{pointer}/{KEYS[figure]}")


def check_adds_up(pooled: Moments, whole: Moments, pointer: str) -> None:
    agrees = (
        np.array_equal(pooled.count, whole.count)
        and (np.abs(pooled.weight_over(whole) - 1) <= SLACK).all()
        and (np.abs(pooled.mean_minus(whole)) <= SLACK * whole.largest).all()
    )
    require(agrees, "does not add up to the whole", pointer)


def check_labels(labels: list[str | None], pointer: str) -> None:
    require(len(set(labels)) == len(labels), "repeats a label", pointer)
