"""The rows of a regression: numbers, the levels of factors and, where it is known, the target."""

from dataclasses import dataclass

import numpy as np

from sqerr.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Factor:
    """Stands for a 0/1 column for each level but level 0. Only a block of those exists at once."""

    codes: Ints
    levels: int


@dataclass(frozen=True)
class Observations:
    x: Floats
    y: Floats | None = None
    factors: tuple[Factor, ...] = ()

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | Ints) -> "Observations":
        return Observations(
            x=self.x[rows],
            y=None if self.y is None else self.y[rows],
            factors=tuple(Factor(each.codes[rows], each.levels) for each in self.factors),
        )

    @property
    def indicators(self) -> int:
        """The number of 0/1 columns."""
        return sum(factor.levels - 1 for factor in self.factors)

    def write_indicators(self, columns: Floats) -> None:
        start = 0
        for factor in self.factors:
            stop = start + factor.levels - 1
            columns[:, start:stop] = 0.0
            rows = np.flatnonzero(factor.codes)
            columns[rows, start - 1 + factor.codes[rows]] = 1.0
            start = stop
