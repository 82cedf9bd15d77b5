"""The screen looks for dependence that nobody declared, by one test of each likely grouping."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from typing_extensions import TypedDict

from sqerr.evaluation.accumulators.base import Accumulator, GroupedRows, Reading, Regrouping
from sqerr.evaluation.accumulators.records import (
    Count,
    Entries,
    Exponent,
    GridLevel,
    Json,
    NotNegative,
    require,
)
from sqerr.evaluation.grid import EXACT, at_most, bins_at, finest_level, starts_at
from sqerr.evaluation.losses import Losses, counted
from sqerr.evaluation.rows import Grouping, GroupingKind, Placement, Rows
from sqerr.evaluation.screening import (
    NEIGHBOURS,
    RISK,
    SHORTEST_PERIOD,
    effects_of,
    errors_of,
    may_be_stacked,
)
from sqerr.numerics.arrays import BLOCK, SMALL_BLOCK, Floats, Ints
from sqerr.numerics.design_effect import DesignEffects, PowerSums, design_effect, likeliest_period
from sqerr.numerics.fingerprints import Hashes, hash_rows
from sqerr.numerics.runs import Runs, distinct
from sqerr.schema.buckets import BUCKETS, bucket_of

POSITION = Grouping("position")
PERIOD = Grouping("period")
COPIES = Grouping("copies")

TARGETS = Grouping("targets")

# Joining unrelated groups in twos leaves a design effect as it is, and joining twins doubles it.
_ALIKE = 1.25
_MOST_CROSSED = 5
_MOST_IN_A_PASS = 64  # groupings, as its memory grows with their square
_STORED_STRETCHES = 32
# Buckets of rows that are all distinct pass any test now and then, and copies pass by far.
_RISK_OF_COPIES = RISK / 100
# Of all the rows. One of many shards will show anything, and only those that do keep the column.
_LEAST_SEEN = 0.1


class Sums(NamedTuple):
    """The power sums of one grouping, at the places that have rows."""

    places: Floats
    sums: PowerSums
    level: int = EXACT

    @classmethod
    def of(
        cls, places: Floats, sums: PowerSums, at_least: int = EXACT, most: int = BUCKETS
    ) -> "Sums":
        """Return the sums in order of place, joined on the grid until they are few enough."""
        order = np.argsort(places, kind="stable")
        order = order[sums.counts[order] > 0]
        level = finest_level(places[order], at_least, at_most(most))
        starts = Runs.of_sorted(bins_at(level, places[order])).starts
        return cls(places[order][starts], sums[order].joined(starts), level)

    def on_grid(self, level: int) -> "Sums":
        """Return the sums at the starts of this level's bins, or of their own wider ones."""
        level = max(level, self.level)
        return Sums.of(starts_at(level, self.places), self.sums, level)


class MeasuredEffects(NamedTuple):
    """These design effects come from a test on the rows themselves, and stand for so many rows."""

    effects: DesignEffects
    rows: int


class _Named(TypedDict):
    kind: GroupingKind
    name: str


class _SumsRecord(_Named):
    level: GridLevel
    places: Entries[float]
    exponents: Entries[Exponent]
    table: Entries[float]


class _OutcomeRecord(_Named):
    rows: Count
    design_effects: Entries[NotNegative]
    degrees_of_freedom: Entries[NotNegative]


class _NestedRecord(TypedDict):
    first: _Named
    second: _Named


class ScreenRecord(TypedDict):
    """A table is stored row by row, as one list."""

    sums: Entries[_SumsRecord]
    outcomes: Entries[_OutcomeRecord]
    nested: Entries[_NestedRecord]
    is_discrete: bool


@dataclass(frozen=True)
class Screen(Accumulator):
    """The screen holds the evidence of dependence for each grouping.

    `sums` merge exactly, so shards find what the whole finds. `outcomes` are of tests that need the
    rows themselves.
    """

    key = "screen"
    record_type = ScreenRecord

    sums: Mapping[Grouping, Sums] = field(default_factory=dict)
    outcomes: Mapping[Grouping, MeasuredEffects] = field(default_factory=dict)
    # Pairs that show the same dependence, as patients and their ages do. Others cross.
    nested: frozenset[tuple[Grouping, Grouping]] = frozenset()
    is_discrete: bool = False  # rows are equal by chance, so equal ones are no copies
    is_sorted: bool = False  # by the target or a prediction, so a trend is no dependence
    has_sigma: bool = False  # in the tested loss

    def findings(self, rows: int) -> dict[Grouping, DesignEffects]:
        """Return the groupings that show dependence among so many rows, with their effects."""
        shown = {}
        for grouping, effects, seen, p_value in self._tested:
            share = min(seen / rows, 1)
            risk = _RISK_OF_COPIES if grouping == COPIES else RISK
            if share >= _LEAST_SEEN and p_value < risk * share:
                # Where a grouping has several tests, the later is the wider.
                shown[grouping] = _for_more_rows(effects, share if grouping.name else 1)
        return shown

    @property
    def repeats(self) -> int:
        """Return how many times the targets repeat: the greatest common divisor of their counts."""
        sums = self.sums.get(TARGETS)
        return int(np.gcd.reduce(sums.sums.counts.astype(np.int64))) if sums else 1

    def are_nested(self, first: Grouping, second: Grouping) -> bool:
        """Return whether the two groupings show the same dependence."""
        pair = min(first, second), max(first, second)
        return pair in self.nested or (first.is_serial and second.is_serial)

    @cached_property
    def _tested(self) -> list[tuple[Grouping, DesignEffects, float, float]]:
        return [(*test, test[1].p_values().min()) for test in self._tests()]

    def _tests(self) -> Iterator[tuple[Grouping, DesignEffects, float]]:
        """Yield each test, with the number of rows that it saw."""
        for grouping, outcome in self.outcomes.items():
            yield grouping, *outcome
        for grouping, (_, sums, _) in self.sums.items():
            is_void = {
                COPIES: self.is_discrete,
                TARGETS: self.repeats < 2,
                POSITION: self.is_sorted,
            }
            if not is_void.get(grouping):
                for effects in effects_of(
                    grouping, sums, _labels_in_a_bucket(sums), has_sigma=self.has_sigma
                ):
                    yield grouping, effects, sums.counts.sum()

    def only(self, is_kept: Callable[[Grouping], bool]) -> "Screen":
        """Return the evidence on these groupings alone."""
        return replace(
            self,
            sums={each: sums for each, sums in self.sums.items() if is_kept(each)},
            nested=frozenset(pair for pair in self.nested if all(map(is_kept, pair))),
        )

    @classmethod
    def add(cls, grouped: GroupedRows) -> Self | None:
        rows = grouped.rows
        if not (grouped.is_whole and rows.layout.is_screened) or rows.is_overlap:
            return None
        screen = cls.of(rows)
        return screen if rows.is_batch else screen.completed(rows, len(rows))

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """Return the sums of the rows, which are the same however they are cut into batches."""
        losses, groupings = rows.losses, dict(rows.groupings)
        if rows.is_batch or (_has_repeats(losses.hashes) and not _is_discrete(losses)):
            groupings[COPIES] = _by_hash(losses.hashes)
        if rows.is_batch or may_be_stacked(losses.y_true):
            groupings[TARGETS] = _by_hash(hash_rows([losses.y_true]))
        width = _stretch_width(len(rows)) if rows.layout.is_undeclared else 0
        return cls(_summed(errors_of(losses), groupings, width), has_sigma=losses.loss.has_sigma)

    def completed(self, rows: Rows, total: int) -> Self:
        """Add the tests that need the rows themselves. The first rows stand for all `total`."""
        positions = rows.in_request(np.arange(min(len(rows), BLOCK)))
        if not (count := int(positions.searchsorted(BLOCK))):
            return self
        positions, losses = positions[:count], rows.losses
        losses = losses if count == len(losses) else losses[:count]
        errors = errors_of(losses)
        screen = replace(self, is_discrete=COPIES in self.sums and _is_discrete(losses))
        codes = {}
        if rows.layout.is_undeclared:
            is_sorted = any(map(_is_sorted, _outcomes(losses)))
            outcomes = {
                POSITION: MeasuredEffects(_among_neighbours(errors, is_sorted=is_sorted), total)
            }
            if not is_sorted and (period := _period(positions, errors)):
                codes[PERIOD], effects = period
                outcomes[PERIOD] = MeasuredEffects(_for_more_rows(effects, count / total), total)
            screen = replace(screen, outcomes=outcomes, is_sorted=is_sorted)
        if not (shown := screen.findings(total)):
            return screen
        codes |= {each: placed.codes[:count] for each, placed in rows.groupings.items()}
        codes[POSITION] = np.arange(count) // _stretch_width(count)
        if shown.keys() & {COPIES, TARGETS}:
            codes[COPIES] = bucket_of(losses.hashes)
            codes[TARGETS] = bucket_of(hash_rows([losses.y_true]))
        suspects = {each: codes[each] for each in shown if each in codes}
        if grid := rows.time_grid:
            suspects[Grouping("time")] = grid.codes[:count]
        return replace(screen, nested=frozenset(_nested(errors, suspects)))

    @classmethod
    def merge(cls, parts: Sequence[Self], regroupings: Sequence[Regrouping]) -> Self:
        sizes = [counted(each.own).count.sum() for each in regroupings]
        by_grouping: dict[Grouping, list[Sums]] = {}
        outcomes: dict[Grouping, list[MeasuredEffects]] = {}
        for part, start in zip(parts, np.cumsum([0, *sizes]), strict=False):
            for grouping, sums in part.sums.items():
                moved = sums._replace(places=sums.places + start) if grouping == POSITION else sums
                by_grouping.setdefault(grouping, []).append(moved)
            for grouping, outcome in part.outcomes.items():
                outcomes.setdefault(grouping, []).append(outcome)
        return cls(
            sums={each: _merged(by_grouping[each]) for each in by_grouping},
            outcomes={each: _pooled(each, found) for each, found in outcomes.items()},
            nested=frozenset().union(*(part.nested for part in parts)),
            is_discrete=any(part.is_discrete for part in parts),
            has_sigma=parts[0].has_sigma,
        )

    def to_record(self) -> Json:
        kept = dict(self.sums)
        if (by_position := kept.pop(POSITION, None)) and not self.is_sorted:
            kept[POSITION] = Sums.of(*by_position, most=_STORED_STRETCHES)
        sums = [
            grouping._asdict()
            | {"level": level, "places": places, "exponents": sums.exponents}
            | {"table": sums.table.ravel()}
            for grouping, (places, sums, level) in kept.items()
        ]
        outcomes = [
            grouping._asdict()
            | {"rows": rows, "design_effects": effects, "degrees_of_freedom": freedom}
            for grouping, ((effects, freedom), rows) in self.outcomes.items()
        ]
        nested = [{"first": a._asdict(), "second": b._asdict()} for a, b in sorted(self.nested)]
        return {
            "sums": sums,
            "outcomes": outcomes,
            "nested": nested,
            "is_discrete": self.is_discrete,
        }

    @classmethod
    def from_record(cls, record: ScreenRecord, reading: Reading) -> Self:
        models = 1 + reading.layout.has_baseline
        sums = {}
        for each in record["sums"]:
            places, table = np.array(each["places"]), np.array(each["table"])
            fits = len(each["exponents"]) == models and 0 < 4 * models * len(places) == len(table)
            fits = fits and table[:: 4 * models].min() >= 1
            require(fits, "does not have sums for each place", f"{reading.pointer}/sums")
            found = PowerSums(table.reshape(len(places), -1), np.array(each["exponents"]))
            sums[_grouping(each)] = Sums(places, found, each["level"])
        outcomes = {}
        for one in record["outcomes"]:
            effects = DesignEffects(
                np.array(one["design_effects"]), np.array(one["degrees_of_freedom"])
            )
            fits = {*map(len, effects)} == {3 * models - 1}
            require(fits, "does not have an entry for each series", f"{reading.pointer}/outcomes")
            outcomes[_grouping(one)] = MeasuredEffects(effects, one["rows"])
        nested = {(_grouping(p["first"]), _grouping(p["second"])) for p in record["nested"]}
        return cls(
            sums,
            outcomes,
            frozenset(nested),
            record["is_discrete"],
            has_sigma=reading.layout.loss.has_sigma,
        )


def _grouping(record: _Named) -> Grouping:
    return Grouping(record["kind"], record["name"])


def _outcomes(losses: Losses) -> list[Floats]:
    baseline = [] if losses.baseline is None else [losses.baseline]
    return [losses.y_true, *losses.models.values(), *baseline]


def _is_discrete(losses: Losses) -> bool:
    """Whether there are far more distinct rows than distinct targets, or distinct predictions."""
    losses = losses if len(losses) <= SMALL_BLOCK else losses[:SMALL_BLOCK]
    rows = len(distinct(losses.hashes))
    return all(len(np.unique(each)) <= 0.9 * rows for each in _outcomes(losses)[:3])


def _has_repeats(hashes: Hashes) -> bool:
    """Return whether a row repeats. A sample by smallest hash keeps copies together."""
    some = hashes[hashes <= (2**64 - 1) * SMALL_BLOCK // max(len(hashes), SMALL_BLOCK)]
    return len(distinct(some)) < len(some)


def _is_sorted(values: Floats) -> bool:
    follows = np.greater_equal if values[0] < values[-1] else np.less_equal
    if values[0] == values[-1] or not follows(values[1:100], values[:-1][:99]).all():
        return False
    return bool(follows(values[1:], values[:-1]).all())


def _stretch_width(rows: int) -> int:
    return 1 << ((rows - 1) // BUCKETS).bit_length()


def _by_hash(hashes: Hashes) -> Placement:
    return Placement(bucket_of(hashes), np.arange(BUCKETS, dtype=float))


def _labels_in_a_bucket(sums: PowerSums) -> float:
    """Return about how many labels share a bucket, from the share of buckets that are empty."""
    filled = len(sums.counts) / BUCKETS
    return -math.log1p(-filled) / filled if filled < 1 else math.inf


def _for_more_rows(found: DesignEffects, share: float) -> DesignEffects:
    """Scale up effects that were found in a share of the rows, as the groups are larger in all."""
    return (
        found if share >= 1 else found._replace(value=np.maximum(1 + (found.value - 1) / share, 0))
    )


def _summed(
    errors: list[Floats], groupings: Mapping[Grouping, Placement], width: int
) -> dict[Grouping, Sums]:
    """Return each grouping's sums. With `width`, stretches of that many rows are one more."""
    places = {each: (own.places, own.level) for each, own in groupings.items()}
    if width:
        places[POSITION] = np.arange(0, len(errors[0]), width, dtype=float), EXACT
    coded = [(own.codes, len(own.places)) for own in groupings.values()]
    found = []
    while len(coded) > _MOST_IN_A_PASS:
        found += PowerSums.by_each(errors, coded[:_MOST_IN_A_PASS])
        del coded[:_MOST_IN_A_PASS]
    found += PowerSums.by_each(errors, coded, width) if places else []
    return {
        each: Sums.of(own, sums, level)
        for (each, (own, level)), sums in zip(places.items(), found, strict=True)
    }


def _among_neighbours(errors: list[Floats], *, is_sorted: bool) -> DesignEffects:
    """Test whether neighbouring rows are alike. If they are sorted, their trend is removed."""
    [sums] = PowerSums.by_each([each[:SMALL_BLOCK] for each in errors], [], NEIGHBOURS)
    return sums.design_effects(centred_in=NEIGHBOURS if is_sorted else None)


def _period(positions: Ints, errors: list[Floats]) -> tuple[Ints, DesignEffects] | None:
    """Return the rows' groups by their likeliest period, with its effects, if it is significant.

    Such a period is a season, or the series of a panel in date order. Dropped rows keep their
    positions.
    """
    if len(positions) < 2 * SHORTEST_PERIOD:
        return None
    filled = np.zeros((len(errors), positions[-1] + 1))
    filled[:, positions] = [each - each.mean() for each in errors]
    period = likeliest_period(list(filled), SHORTEST_PERIOD)
    codes = positions % period
    [sums] = PowerSums.by_each(errors, [(codes, period)])
    effects = sums.design_effects()
    if effects.p_values().min() * (len(positions) // 2 - SHORTEST_PERIOD + 1) >= RISK:
        return None
    # Neighbouring rows may be one series too, at several horizons.
    while len(sums.counts) >= 2 * SHORTEST_PERIOD:
        sums = sums.joined(np.arange(0, len(sums.counts), 2))
        wider = sums.design_effects()
        if wider.value[: len(errors)].sum() < _ALIKE * effects.value[: len(errors)].sum():
            break
        codes, effects = codes // 2, wider
    return codes, effects


def _nested(
    errors: list[Floats], suspects: Mapping[Grouping, Ints]
) -> Iterator[tuple[Grouping, Grouping]]:
    """Yield the pairs of groupings that show the same dependence.

    That is so if the groups of both together still show much of the lesser one's effect.
    """
    if len(suspects) < 2:
        return
    codes = {each: own.astype(np.intp) & (BUCKETS - 1) for each, own in suspects.items()}
    sums = PowerSums.by_each(errors, [(own, BUCKETS) for own in codes.values()])
    excess = {each: own.design_effects().value - 1 for each, own in zip(codes, sums, strict=True)}
    widest = sorted(codes, key=lambda each: -excess[each][-1])[:_MOST_CROSSED]
    for first, second in combinations(sorted(widest), 2):
        lesser = np.minimum(excess[first], excess[second])
        both = codes[first] * BUCKETS + codes[second]
        if design_effect(errors, int(lesser.argmax()), both) - 1 > lesser.max() / 3:
            yield first, second


def _merged(parts: Sequence[Sums]) -> Sums:
    places = np.concatenate([part.places for part in parts])
    sums = PowerSums.concatenate([part.sums for part in parts])
    return Sums.of(places, sums, max(part.level for part in parts))


def _pooled(grouping: Grouping, parts: Sequence[MeasuredEffects]) -> MeasuredEffects:
    effects, freedom = np.array([part.effects for part in parts]).transpose(1, 0, 2)
    rows = sum(part.rows for part in parts)
    if grouping == PERIOD:
        # The same series recur in every part, so their effect grows with each.
        pooled = np.maximum(1 + (effects - 1).sum(axis=0), 0)
        return MeasuredEffects(DesignEffects(pooled, freedom.max(axis=0)), rows)
    total = freedom.sum(axis=0)
    pooled = (effects * freedom).sum(axis=0) / np.maximum(total, 1e-300)
    return MeasuredEffects(DesignEffects(pooled, total), rows)
