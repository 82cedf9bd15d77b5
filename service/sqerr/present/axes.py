"""Axes, with positions in per cent of a chart's width or height."""

import math
import sys
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from sqerr.numerics.arrays import SMALLEST, Floats

# The narrowest that an axis gets, in characters of its labels.
CHART_WIDTH = 29
CELL_WIDTH = 23
LONG_WIDTHS = (38, 100)  # across a whole page: on a phone, and on a wider screen
UPRIGHT_WIDTH = 55  # labels that stand above each other need no room to the side
_LONGEST_LABEL = 9
_SUFFIXES = ("", "k", "M", "G", "T")
_CALENDAR_STEPS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
}

# A change is in per cent, and a calendar holds seconds since 1970.
Kind = Literal["plain", "whole", "change", "log", "calendar"]


class Tick(NamedTuple):
    """A tick is a position on an axis, with its text."""

    at: float
    text: str
    is_spare: bool = False  # only a wide screen has room for its text


class Scale(NamedTuple):
    """A scale has the ticks of an axis."""

    ticks: list[Tick]
    note: str = ""  # for the axis's title: what the ticks count from


@dataclass(frozen=True)
class Axis:
    """An axis maps the values from `low` to `high` to positions from 0 to 100."""

    low: float
    high: float
    kind: Kind = "plain"

    @classmethod
    def around(cls, low: float, high: float, kind: Kind = "plain") -> "Axis":
        """Return the axis from `low` to `high`, with a margin at each end."""
        if kind == "log":
            widening = max((math.log10(high) - math.log10(low)) * 0.04, 0.25)
            return cls(low / 10**widening, min(high * 10**widening, sys.float_info.max), kind)
        margin = max(high * 0.04 - low * 0.04, 1e-14 * max(abs(low), abs(high)), SMALLEST * 1e4)
        if low == high:
            margin = max(abs(low) / 10, margin) if low else 1.0
        return cls(float(low - margin), float(high + margin), kind)

    @classmethod
    def spanning(cls, values: Floats) -> "Axis":
        """Return the axis of all the values, but for any near the limits of float64."""
        values = values[np.abs(values) < sys.float_info.max / 4]
        return cls.around(values.min(), values.max()) if len(values) else cls(-1.0, 1.0)

    @classmethod
    def covering(cls, *arrays: Floats) -> "Axis":
        """Return the axis of all the values, unless a few far ones would squash the rest."""
        values = np.concatenate(arrays)
        low, high = values.min(), values.max()
        inner_low, inner_high = np.quantile(values, [0.002, 0.998], method="nearest")
        if reach := inner_high - inner_low:
            low = max(low, inner_low - reach / 2)
            high = min(high, inner_high + reach / 2)
        return cls.around(low, high)

    @property
    def ends(self) -> tuple[float, float]:
        """Return the lowest and the highest value."""
        return self.low, self.high

    def at(self, value: Any) -> Any:
        """Return the position of a value, or of each in an array."""
        if self.kind == "log":
            return Axis(*np.log10(self.ends)).at(np.log10(value))
        # Halved, so that no difference overflows.
        return (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2) * 100

    def clamped(self, value: Any) -> Any:
        """Return the position of a value, or the nearer end if it lies beyond the axis."""
        return np.clip(self.at(value), 0, 100)

    def scale(self, narrow: int = CHART_WIDTH, wide: int = 0) -> Scale:
        """Return the ticks that fit the wider width. Those beyond the narrower one are spare."""
        wide = max(narrow, wide)
        if self.kind == "log":
            return Scale(self._powers(), ", log scale")
        if self.kind == "calendar" and self.high - self.low >= 2:
            ticks, note = self._times(wide // 7)
        else:
            ticks, note = self._round_values(max(wide // 8, 6))
        ticks = _thinned(ticks, wide)
        kept = _thinned(ticks, narrow)
        return Scale([tick._replace(is_spare=tick not in kept) for tick in ticks], note)

    def _round_values(self, most: int) -> Scale:
        """Where ticks would need many digits, they count from the first."""
        rough = max(self.high / most - self.low / most, self.kind == "whole")
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        origin = counts[0] if len(_label(counts[-1], step)) > _LONGEST_LABEL else 0
        is_change = self.kind == "change"
        ticks = []
        for count in counts:
            text = _label(count - origin, step)
            if count > origin and (origin or is_change):
                text = "+" + text
            ticks.append(Tick(self.at(count * step), text + "%" * is_change))
        unit = ", in seconds" if self.kind == "calendar" else ""
        return Scale(ticks, unit or (f", from {origin * step:,.16g}" if origin else ""))

    def _powers(self) -> list[Tick]:
        low, high = np.log10(self.ends)
        step = math.ceil((high - low) / 8)
        factors = (1, 2, 5) if high - low < 2.5 else (1,)
        counts = range(math.floor(low / step), math.floor(high / step) + 1)
        values = [float(f"{factor}e{count * step}") for count in counts for factor in factors]
        ticks = [Tick(self.at(value), f"{value:g}".replace("-", "−")) for value in values]
        return [tick for tick in ticks if 0 <= tick.at <= 100]

    def _times(self, most: int) -> Scale:
        ends = np.array([self.low, self.high]).astype("datetime64[s]")
        for unit, steps in _CALENDAR_STEPS.items():
            first, last = ends.astype(f"datetime64[{unit}]").astype(int).tolist()
            for step in steps:
                if (last - first) / step <= most:
                    counts = range(first // step, last // step + 1)
                    times = (np.array(counts) * step).astype(f"datetime64[{unit}]")
                    return self._scale_of_times(times, has_clock=unit in "hms")
        return Scale([])

    def _scale_of_times(self, times: Any, *, has_clock: bool) -> Scale:
        places = self.at(times.astype("datetime64[s]").astype(float))
        is_inside = (places >= 0) & (places <= 100)
        texts = np.datetime_as_string(times[is_inside], "s" if has_clock else None).tolist()
        note = ""
        if has_clock and texts:
            note = f", from {texts[0][:10]}"
            stop = 16 if all(text.endswith(":00") for text in texts) else 19
            start = 11 if texts[0][:10] == texts[-1][:10] else 5
            texts = [text[start:stop].replace("T", " ") for text in texts]
        return Scale(list(map(Tick, places[is_inside].tolist(), texts)), note)


def _label(count: int, step: float) -> str:
    """Return the text of `count` steps."""
    if not count:
        return "0"
    thousands = min(math.floor(math.log10(step) / 3 + 0.34), 4) if 1e4 <= step < 1e15 else 0
    value = count * step / 1000.0**thousands
    digits = max(len(str(abs(count))) + 1, 6)
    comma = "," if abs(value) >= 1e4 else ""  # none in a year
    return f"{value:{comma}.{digits}g}{_SUFFIXES[thousands]}".replace("-", "−")


def _thinned(ticks: list[Tick], width: int) -> list[Tick]:
    """Return as many ticks as have room for their labels. That of 0 stays."""
    if len(ticks) < 2:
        return ticks
    needed = (max(len(tick.text) for tick in ticks) + 1.5) / width * 100
    stride = math.ceil(needed / (ticks[1].at - ticks[0].at))
    anchor = next((at for at, tick in enumerate(ticks) if tick.text in ("0", "0%")), 0)
    return ticks[anchor % stride :: stride]
