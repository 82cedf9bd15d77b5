"""Independent rows. The variance is n / (n − 1) · Σz², which is HC1 where there are weights."""

import numpy as np

from sqerr.evaluation.inference.standard_error import StandardError, skewness_of
from sqerr.evaluation.losses import MomentsByStatistic, Statistic
from sqerr.numerics.arrays import Floats
from sqerr.numerics.moments import Moments

_HEAVY = 0.25
_ONE_ROW = 1e-9  # with so little of the variance on show, one row has all the weight


def by_row(moments: MomentsByStatistic, statistic: Statistic) -> StandardError | None:
    """Return the standard error of a mean, or None if the moments lack its variance.

    Σz² and Σz³ follow from the statistic's moments under the weights squared and cubed.
    """
    plain = moments[statistic]
    squared = moments.get(statistic._replace(weight_power=2), plain)
    cubed = moments.get(statistic._replace(weight_power=3), plain)
    if squared.second is None:
        return None
    unit = plain.exponent
    n = plain.count * 1.0
    gap = np.ldexp(squared.mean_minus(plain), -unit)
    squares = sum_of_shares(plain, squared, 2) * (squared.variance_in(unit) + gap * gap)
    skewness: Floats = np.zeros(len(n))
    if cubed.third is not None:
        gap = np.ldexp(cubed.mean_minus(plain), -unit)
        third = cubed.third + gap * (3 * cubed.variance_in(unit) + gap * gap)
        skewness = skewness_of(sum_of_shares(plain, cubed, 3) * third, squares)
    value = np.ldexp(np.sqrt(squares * n / np.maximum(n - 1, 1.0)), unit)
    return StandardError(value, n - 1, plain.count, skewness)


def allowing_for_heavy_rows(
    error: StandardError, moments: MomentsByStatistic, statistic: Statistic
) -> StandardError:
    """Widen an error where rows with much of the weight pull m to them, and so hide their noise.

    With shares s, Σz² shows 1 − 2 Σs³/Σs² + Σs² of the variance. That matters only where the
    leverage Σs³/Σs² is large, both in itself and beside an ordinary row's 1/n.
    """
    squared, cubed = (moments.get(statistic._replace(weight_power=power)) for power in (2, 3))
    if squared is None or cubed is None:
        return error
    plain = moments[statistic]
    squares = sum_of_shares(plain, squared, 2)
    leverage = sum_of_shares(plain, cubed, 3) / squares
    is_heavy = leverage > np.maximum(_HEAVY, 10 / plain.count)
    shown = np.where(is_heavy, np.maximum(1 - 2 * leverage + squares, _ONE_ROW), 1.0)
    freedom = np.where(is_heavy, np.maximum(1 / leverage, 1), error.degrees_of_freedom)
    units = np.where(shown > _ONE_ROW, error.units, 1)
    return StandardError(error.value / np.sqrt(shown), freedom, units, error.skewness)


def sum_of_shares(plain: Moments, powered: Moments, power: int) -> Floats:
    """Σw^power / (Σw)^power. Without weights, the powered moments are the plain ones."""
    if powered is plain:
        return np.asarray((1.0 / plain.count) ** (power - 1))
    shift = powered.weight_exponent - power * plain.weight_exponent
    return np.asarray(np.ldexp(powered.weight / plain.weight**power, shift))
