"""The rows that are searched for slices: all of them, or a stream's sample. None is ever stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqerr.evaluation.accumulators.screen import POSITION
from sqerr.evaluation.losses import ERROR, Losses
from sqerr.evaluation.rows import Grouping, Rows
from sqerr.evaluation.sample import lots_of
from sqerr.evaluation.screening import SHORTEST_PERIOD
from sqerr.numerics.arrays import BLOCK, Ints
from sqerr.numerics.design_effect import likeliest_period
from sqerr.numerics.fingerprints import Hashes
from sqerr.numerics.runs import by_first_appearance
from sqerr.numerics.slices import time_blocks
from sqerr.schema.labels import Labels

MOST_ROWS = 400_000
_MOST_VALUES = 8_000_000


@dataclass(frozen=True)
class SearchedRows:
    """Rows with their features, and their places in each grouping that they may depend on."""

    losses: Losses
    features: Mapping[str, Labels]
    places: Mapping[Grouping, NDArray[Any]]
    lots: Hashes  # the lowest are sampled, so batches choose what the whole would
    extent: int  # the rows of the input that these came from
    period: int  # the likeliest, in the first rows
    skips_ids: bool  # the features were not chosen one by one

    @classmethod
    def of(cls, rows: Rows, features: Mapping[str, Labels], *, skips_ids: bool) -> "SearchedRows":
        """Return all the usable rows."""
        losses, positions = rows.losses[:], rows.in_request(np.arange(len(rows)))
        groupings = rows.groupings | ({Grouping("cluster"): rows.clusters} if rows.clusters else {})
        places: dict[Grouping, NDArray[Any]] = {
            # A bucket's place is its code, which takes one byte.
            each: found.codes if each.kind == "labels" else found.places[found.codes]
            for each, found in groupings.items()
        }
        places[POSITION] = positions.astype(np.float64)
        if rows.data.time is not None:
            places[Grouping("time")] = rows.only_kept(rows.data.time.values)
        period = 1
        first = positions[: positions.searchsorted(BLOCK)]
        if rows.layout.is_undeclared and len(first) >= 2 * SHORTEST_PERIOD:
            errors = np.bincount(first, losses[: len(first)].values(ERROR)).astype(np.float64)
            period = likeliest_period([errors], SHORTEST_PERIOD)
        lots = lots_of(rows.origin.row * rows.outputs + positions, losses.y_true)
        features = of_rows(features, rows)
        return cls(losses, features, places, lots, len(rows.data.y_true), period, skips_ids)

    def sampled(self) -> "SearchedRows":
        """Return copies of a bounded number of the rows, in their order."""
        size = min(MOST_ROWS, _MOST_VALUES // max(len(self.features), 1), len(self.lots))
        at = np.sort(np.argpartition(self.lots, size - 1)[:size])
        return replace(
            self,
            losses=self.losses[at],
            features=_taken(self.features, at),
            places={each: places[at] for each, places in self.places.items()},
            lots=self.lots[at],
        )

    def followed_by(self, later: "SearchedRows") -> "SearchedRows":
        """Return a sample of the rows of both."""
        moved = {**later.places, POSITION: later.places[POSITION] + self.extent}
        return SearchedRows(
            self.losses.followed_by(later.losses),
            {
                name: Labels.concatenate([labels, later.features[name]], "/features")
                for name, labels in self.features.items()
            },
            {each: np.append(places, moved[each]) for each, places in self.places.items()},
            np.append(self.lots, later.lots),
            self.extent + later.extent,
            self.period if self.period > 1 else later.period,
            self.skips_ids,
        ).sampled()

    def units(self, grouping: Grouping, rows: Ints | slice, lags: int | None) -> Ints:
        """Return these rows' clusters or blocks of time, numbered from 0."""
        if grouping.kind == "period":  # neighbours in a period may be one series
            return time_blocks(self.places[POSITION][rows] % self.period)
        if grouping.is_serial:
            return time_blocks(self.places[grouping][rows], lags or 0)
        if grouping.kind == "labels":  # as a service gets them
            return by_first_appearance(self.places[grouping][rows])
        keys = self.losses.y_true if grouping.kind == "targets" else self.places.get(grouping)
        keys = self.losses.hashes if keys is None else keys
        return np.unique(keys[rows], return_inverse=True)[1]


def of_rows(features: Mapping[str, Labels], rows: Rows) -> Mapping[str, Labels]:
    """Return a request's features for its usable rows, or with several outputs, for their cells."""
    if rows.kept is None and rows.outputs == 1:
        return features
    return _taken(features, rows.in_request(np.arange(len(rows))) // rows.outputs)


def _taken(features: Mapping[str, Labels], rows: Ints) -> dict[str, Labels]:
    return {name: Labels(labels.column.take(rows)) for name, labels in features.items()}
