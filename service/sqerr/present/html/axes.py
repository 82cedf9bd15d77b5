"""A linear axis, in per cent of a chart's width or height."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqerr.core.arrays import SMALLEST, Floats


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, low: float, high: float) -> "Axis":
        margin = max(high * 0.04 - low * 0.04, 1e-14 * max(abs(low), abs(high)), SMALLEST * 1e4)
        if low == high:
            margin = max(abs(low) / 10, margin) if low else 1.0
        return cls(float(low - margin), float(high + margin))

    @classmethod
    def covering(cls, *arrays: Floats) -> "Axis":
        """All the values, unless a few far ones would squash the rest."""
        low, high = min(a.min() for a in arrays), max(a.max() for a in arrays)
        sample = np.concatenate([a[:: len(a) // 50_000 + 1] for a in arrays])
        inner_low, inner_high = np.quantile(sample, [0.002, 0.998], method="nearest")
        if reach := inner_high - inner_low:
            low, high = max(low, inner_low - reach / 2), min(high, inner_high + reach / 2)
        return cls.around(low, high)

    def at(self, value: Any) -> Any:
        return (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2) * 100

    def clamped(self, value: Any) -> Any:
        return np.clip(self.at(value), 0, 100)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """The position and the text of some round values."""
        rough = self.high / most - self.low / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        values = [
            k * step for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]
        thousands = min(math.floor(math.log10(step) / 3 + 0.34), 4) if 1e4 <= step < 1e15 else 0
        unit, suffix = 1000.0**thousands, ("", "k", "M", "G", "T")[thousands]
        digits = max(math.ceil(math.log10(max(-self.low, self.high, step) / step)) + 1, 6)
        texts = [f"{value / unit:,.{digits}g}{suffix}" if value else "0" for value in values]
        ticks = [
            (self.at(v), text.replace("-", "−")) for v, text in zip(values, texts, strict=True)
        ]
        is_crowded = len(texts) * max(map(len, texts), default=0) > 34
        return ticks[:: len(ticks) - 1 or 1] if is_crowded else ticks
