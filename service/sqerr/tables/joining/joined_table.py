"""Several tables as one, matched by key or by position.

The rows are those of the main table, and then any others that a prediction table has. A lookup
only adds columns. Each table is cut down by its own conditions first, so keys need be unique only
among the rows that meet them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from sqerr.errors import problem, quoted
from sqerr.numerics.arrays import Bools, Ints
from sqerr.numerics.fingerprints import Fingerprint, hash_rows
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Clause, Condition
from sqerr.schema.limits import Budget
from sqerr.schema.missing_codes import holds_codes
from sqerr.schema.missing_words import codes_in
from sqerr.tables.arrow_types import as_numpy
from sqerr.tables.columns import Column, counterparts_of, has_column, normalized
from sqerr.tables.found import NOTHING, Excluded, Found, Unused
from sqerr.tables.joining.keys import (
    NO_MATCH,
    Codes,
    Keys,
    combined,
    first_rows,
    is_among,
    number_column,
    repeats,
    taken,
)
from sqerr.tables.joining.long_form import TELL_APART, LongForm
from sqerr.tables.joining.plan import JoinPlan, Part
from sqerr.tables.joining.sides import Rest, Side, key_column, take
from sqerr.tables.places import Place
from sqerr.tables.query import TableQuery
from sqerr.tables.schemas import ColumnKind, Schema
from sqerr.tables.selection import Where
from sqerr.tables.table import Block, Table
from sqerr.tables.threads import map_in_order

# The tables that have a column with conditions, each with its own name for it.
_Homes = Sequence[tuple[Part, str]]


@dataclass(frozen=True)
class JoinedTable:
    """The first table is the main one. The wanted columns of all are held in memory."""

    tables: Mapping[str, Table]  # by the name in front of their columns, as in new.price
    conditions: Sequence[Condition] = ()
    long_form: LongForm | None = None  # of the main table
    name: None = None

    def schema(self, query: TableQuery) -> Schema:
        """Return the keys once, and with its table's name each column that several have."""
        schemas = self._schemas(query)
        keys = [*query.keys, *query.other_key_names.values()]
        counts = Counter(normalized(name) for own in schemas.values() for name in own.names)
        homes: dict[str, tuple[Schema, str]] = {}
        for number, (side, own) in enumerate(schemas.items()):
            for name in own.names:
                if self.long_form and has_column(name, [self.long_form.names.name]):
                    continue
                if not has_column(name, keys):
                    homes[name if counts[normalized(name)] == 1 else f"{side}.{name}"] = own, name
                elif not number:
                    homes[name] = own, name
        return Schema(list(homes), lambda name: homes[name][0].kind_of(homes[name][1]))

    def blocks(self, query: TableQuery) -> Iterator[Block]:
        """Yield all the rows at once, with missing values where a table lacks a key."""
        plan = JoinPlan({side: own.names for side, own in self._schemas(query).items()}, query)
        join = _Join(plan, query)
        homes = plan.add_conditions(self.conditions)
        join.read(self.tables, self.long_form, homes)
        join.match()
        join.select(homes)
        block = join.block()
        del join  # frees the keys before the rows are used
        yield block

    def _schemas(self, query: TableQuery) -> dict[str, Schema]:
        keys = [key_column(name) for name in (*query.keys, *query.other_key_names.values())]
        hint = query.asking_for(keys or query.columns)
        schemas = {side: table.schema(hint) for side, table in self.tables.items()}
        if form := self.long_form:
            side, long = next(iter(schemas.items()))

            def kind_of(name: str) -> ColumnKind:
                return "numbers" if name in form.labels else long.kind_of(name)

            schemas[side] = Schema(form.wide_names(long.names), kind_of)
        return schemas


class _Join:
    """One reading of a joined table, step by step."""

    def __init__(self, plan: JoinPlan, query: TableQuery) -> None:
        self._plan = plan
        self._query = query
        self._sides: dict[str, Side] = {}
        self._wheres: dict[str, tuple[Where, Table]] = {}
        self._found = NOTHING
        self._keys: Keys = {}  # of the joined rows
        self._matches: dict[str, Ints] = {}  # each table's row for each of them

    @property
    def _main(self) -> Side:
        return self._sides[self._plan.main.name]

    def read(
        self, tables: Mapping[str, Table], long_form: LongForm | None, homes: Sequence[_Homes]
    ) -> None:
        """Read each table, and number the keys of all."""
        plan, budget = self._plan, self._query.budget
        # The joined columns are counted as they are gathered. This count bounds the reading.
        query = replace(self._query, budget=Budget(budget.left, budget.inflated_bytes))
        for part in plan.parts:
            table = tables[part.name]
            self._wheres[part.name] = Where.of(part.conditions, [table], query, part.tested), table

        def read(part: Part) -> Side:
            where, table = self._wheres[part.name]
            wanted = long_form.to_read(part) if long_form and part is plan.main else part.columns
            if not (wanted or part.keys):  # only its rows are counted
                wanted = {key_column(part.stored[0]): part.stored[0]}
            # Only these keys can tell a row that fails a condition from one that a table lacks.
            keeps_rest = any(
                plan.is_lookup(part) or self._admits_blanks(own)
                for own in homes
                if any(home is part for home, _ in own)
            )
            return Side.read(part, table, where, query, wanted, keeps_rest=keeps_rest)

        # A budget is spent by one thread.
        in_turn = map if budget.is_limited else map_in_order
        self._sides = {side.part.name: side for side in in_turn(read, iter(plan.parts))}
        # A condition is counted in the first table with its column, but on lookups in `select`.
        sides = self._sides.values()
        giving = [side for side in reversed(sides) if not plan.is_lookup(side.part)]
        excluded = {clause: n for side in giving for clause, n in side.found.excluded.items()}
        self._found = replace(sum((side.found for side in sides), NOTHING), excluded=excluded)
        self._found.refuse_doubtful_conditions()
        if query.by_position:
            if long_form:
                self._sides[plan.main.name] = long_form.widened_by_position(self._main)
            self._number_positions()
            return
        self._number_keys(homes)
        for side in self._sides.values():
            is_blank = side.has_blank_key()
            if is_blank.any() and not plan.is_lookup(side.part):
                raise side.refusal(np.flatnonzero(is_blank), "a blank key", "Fill it in.")
        main = self._main
        if long_form or repeats(combined(main.keys)[0]).any():
            self._number(list(main.part.telling))
            if not main.keys:
                detail = "a long table needs a key to pair its models' rows by. Name its column."
                raise problem("conflicting-fields", detail, "/on")
            if long_form:
                self._sides[main.part.name] = long_form.widened(main)
            elif (is_repeat := repeats(combined(main.keys)[0])).any():
                raise main.repeated(np.flatnonzero(is_repeat), TELL_APART)
        else:
            self._number(sorted(plan.shared))
            if len(main.keys) == 1:
                self._found += Found(unique_key=query.keys[0])

    def _number_keys(self, homes: Sequence[_Homes]) -> None:
        """Number the keys of all tables alike.

        The rows that conditions left out of a lookup are skipped if no other table has their keys,
        as with a holdout.
        """
        keys, sides = self._query.keys, self._sides.values()
        cut = [side for side in sides if side.rest]
        if (
            cut
            and not any(map(self._admits_blanks, homes))
            and all(s.rows >= self._main.rows for s in cut)
        ):
            self._number(keys, with_rests=False)
            giving = [side for side in sides if not self._plan.is_lookup(side.part)]
            if all(is_among(each.keys, side.keys).all() for each in giving for side in cut):
                for side in cut:
                    side.rest = None
                return
        self._number(keys)

    def _number(self, names: Sequence[str], *, with_rests: bool = True) -> None:
        rests = [side.rest for side in self._sides.values() if side.rest and with_rests]
        everything: list[Side | Rest] = [*self._sides.values(), *rests]
        for name in names:
            sides = [side for side in everything if name in side.labels]
            numbered = number_column([s.labels[name] for s in sides], name, self._query.time_format)
            for side, codes in zip(sides, numbered, strict=True):
                side.keys[name] = codes

    def _number_positions(self) -> None:
        main = self._main
        for side in self._sides.values():
            if side.rows != main.rows:
                detail = (
                    f"{quoted(side.part.name)} has {side.rows:,} rows, but the main table "
                    f"has {main.rows:,}. Each needs a line for every row, or else a key for `on`."
                )
                raise problem("shape-mismatch", detail, "/by_position")
            side.keys[""] = Codes(np.arange(side.rows), side.rows)

    def match(self) -> None:
        """Find the joined rows, and each table's row for each of them."""
        main, *others = self._sides.values()
        self._keys = main.keys
        self._matches[main.part.name] = np.arange(main.rows, dtype=np.int32)
        for side in others:
            if not self._plan.is_lookup(side.part):
                self._matches[side.part.name] = self._match(side, may_add_rows=True)
        count = _count(self._keys)
        own = self._matches[main.part.name]
        if count > main.rows:
            self._matches[main.part.name] = np.append(own, np.full(count - main.rows, NO_MATCH))
        for side in others:
            if len(self._matches.get(side.part.name, ())) < count or not count:
                self._matches[side.part.name] = self._match(side, may_add_rows=False)

    def _match(self, side: Side, *, may_add_rows: bool) -> Ints:
        joined, own = combined(self._keys, side.keys)
        firsts = first_rows(own)
        rows: Ints = firsts.take(joined.rows)
        if not may_add_rows:  # whether a lookup's repeats are used shows once rows are selected
            return rows
        if (is_repeat := repeats(own, firsts)).any():
            ways = f"give this table first, and {TELL_APART}"
            raise side.repeated(np.flatnonzero(is_repeat), ways)
        if not len(added := np.flatnonzero(~_is_used(rows, side))):
            return rows
        self._keys = {
            name: codes._replace(rows=np.append(codes.rows, side.keys[name].rows[added]))
            if name in side.keys
            else Codes(np.append(codes.rows, np.full(len(added), codes.bound)), codes.bound + 1)
            for name, codes in self._keys.items()
        }
        return np.append(rows, added)

    def select(self, homes: Sequence[_Homes]) -> None:
        """Keep the joined rows that meet the conditions, and count what is then left unused.

        A target that lacks a prediction is excused by no condition on a table of predictions:
        a model could otherwise hide its hard rows by leaving them out.
        """
        excusing = [own for own in homes if not all(p.supplies("prediction") for p, _ in own)]
        is_kept = self._meeting(self._keys, homes)
        is_lost = ~is_kept & self._meeting(self._keys, excusing)
        if not is_kept.any():
            self._refuse_the_conditions()
        for own in homes:
            if all(self._plan.is_lookup(part) for part, _ in own):
                self._found += Found(self._excluded_by_lookups(own, taken(self._keys, ~is_kept)))
        everything = self._matches
        if not is_kept.all():
            self._keys = taken(self._keys, is_kept)
            self._matches = {name: rows[is_kept] for name, rows in everything.items()}
        for name, side in self._sides.items():
            is_lookup = self._plan.is_lookup(side.part)
            targets = [v for column, v in side.values.items() if column.role == "target"]
            if not (is_lookup or (targets and is_lost.any())):
                continue
            is_used = _is_used(self._matches[name], side)
            if is_lookup and not is_used.all():
                self._refuse_used_repeats(side, is_used)
            is_unused = ~is_used | _is_used(everything[name][is_lost], side)
            if is_unused.any():
                is_unused &= self._meeting(side.keys, excusing)
            if is_unused.any():
                count = np.count_nonzero(is_unused & self._has_any(targets, side.rows))
                unused = Unused(name, int(np.count_nonzero(is_unused)), int(count))
                self._found += Found(unused=(unused,))

    def _meeting(self, keys: Keys, homes: Sequence[_Homes]) -> Bools:
        """Return which rows meet each column's conditions, in any table that has the column."""
        is_met = np.ones(_count(keys), np.bool_)
        for own in homes:
            sides = [self._sides[part.name] for part, _ in own]
            if any(side.keys is keys for side in sides):
                continue
            is_found = np.logical_or.reduce([is_among(keys, side.keys) for side in sides])
            if self._admits_blanks(own):
                left_out = [is_among(keys, side.rest.keys) for side in sides if side.rest]
                is_found |= ~np.logical_or.reduce(left_out)
            is_met &= is_found
        return is_met

    def _met_by_a_blank(self, homes: _Homes) -> dict[Clause, bool]:
        part, name = homes[0]
        return self._wheres[part.name][0].met_by_a_blank(name)

    def _admits_blanks(self, homes: _Homes) -> bool:
        return all(self._met_by_a_blank(homes).values())

    def _excluded_by_lookups(self, homes: _Homes, keys: Keys) -> dict[Clause, Excluded]:
        """Return how many of the left-out rows, whose keys these are, fail each clause."""
        sides = [self._sides[part.name] for part, _ in homes]
        rests = [side.rest for side in sides if side.rest]
        is_met = np.logical_or.reduce([is_among(keys, side.keys) for side in sides])
        is_known = np.logical_or.reduce([is_met, *(is_among(keys, rest.keys) for rest in rests)])
        excluded = {}
        for clause, admits_blanks in self._met_by_a_blank(homes).items():
            fails = np.logical_or.reduce([is_among(keys, rest.failing(clause)) for rest in rests])
            unmatched = 0 if admits_blanks else int(np.count_nonzero(~is_known))
            excluded[clause] = Excluded(
                int(np.count_nonzero(np.logical_and(fails, ~is_met))) + unmatched, unmatched
            )
        return excluded

    def _has_any(self, targets: Sequence[Any], rows: int) -> Bools:
        codes = codes_in(self._query.options.get("na_values"))
        has_any = np.zeros(rows, np.bool_)
        for values in (each.to_numpy() for each in targets if each.type == pa.float64()):
            has_any |= ~np.isnan(values) & ~holds_codes(values, codes)
        return has_any

    def _refuse_the_conditions(self) -> None:
        for name in sorted(self._wheres, key=lambda name: self._sides[name].rows):
            where, table = self._wheres[name]
            if where.conditions:
                raise where.refusal([table], self._query)

    def _refuse_used_repeats(self, side: Side, is_used: Bools) -> None:
        (codes,) = combined(side.keys)
        firsts = first_rows(codes)
        if len(rows := np.flatnonzero(repeats(codes, firsts) & is_used[firsts[codes.rows]])):
            ways = "add the column to `on` if the main table has it too"
            raise side.repeated(rows, ways)

    def block(self) -> Block:
        """Return the wanted columns of the joined rows."""
        query, matches = self._query, self._matches
        query.budget.expect(_count(self._keys) * sum(not c.is_label for c in query.columns))
        homes = {column: side for side in self._sides.values() for column in side.part.columns}
        # The first table that has a row gives its keys and its place.
        giving = [side for side in self._sides.values() if not self._plan.is_lookup(side.part)]
        main_rows = matches[self._main.part.name]
        is_whole = len(main_rows) == self._main.rows and main_rows.min(initial=0) != NO_MATCH
        keys = {key: self._main.labels[key].column for key in self._plan.key_columns.values()}
        if not is_whole:
            keys = {key: self._key_values(key, giving) for key in keys}

        def values(column: Column) -> Any:
            if column not in homes:
                return keys[self._plan.key_columns[column]]
            side = homes[column]
            stored = side.values.pop(column)  # freed as soon as it is in order
            return (
                stored if is_whole and side is self._main else take(stored, matches[side.part.name])
            )

        wanted = dict.fromkeys(query.columns)
        by_column = dict(zip(wanted, map_in_order(values, iter(wanted), frugal=True), strict=True))
        columns = [by_column[column] for column in query.columns]
        own_names = [homes[c].part.columns[c] if c in homes else c.name for c in query.columns]
        _refuse_a_copied_target(query.columns, own_names, columns)
        named = {column.name: (side, side.part.columns[column]) for column, side in homes.items()}
        for side in self._sides.values():
            side.rest = None
            side.keys = {
                name: codes._replace(rows=codes.rows[:0].copy())
                for name, codes in side.keys.items()
            }

        def locate(row: int, column: str | None) -> Place:
            giver = next(side for side in giving if matches[side.part.name][row] != NO_MATCH)
            side, name = named.get(column or "", (giver, None))
            own = matches[side.part.name]
            if own[row] != NO_MATCH:
                return side.locate(int(own[row]), name)
            count = np.count_nonzero(own == NO_MATCH)
            more = f", nor {count - 1:,} more keys" if count > 1 else ""
            cause = f"no row has {giver.spell(int(matches[giver.part.name][row]))}{more}"
            cause += f", which {giver.part.name} has"
            return Place(side.table.name or side.part.name, row, cause=cause)

        return Block(columns, locate, found=self._found)

    def _key_values(self, key: str, giving: Sequence[Side]) -> Any:
        """Return a key of the joined rows, each from the first table that has the row."""
        pieces, start = [], 0
        for side in giving:
            rows = self._matches[side.part.name][start:]
            lacking = np.flatnonzero(rows == NO_MATCH)
            rows = rows[: lacking[0]] if len(lacking) else rows
            pieces.append(take(side.labels[key].column, rows))
            start += len(rows)
        return Labels.concatenate(pieces, "/on").column


def _count(keys: Keys) -> int:
    return len(next(iter(keys.values())).rows)


def _is_used(rows: Ints, side: Side) -> Bools:
    is_used = np.zeros(side.rows + 1, np.bool_)  # the last stands for NO_MATCH
    is_used[rows] = True
    return is_used[:-1]


def _refuse_a_copied_target(wanted: list[Column], names: list[str], columns: list[Any]) -> None:
    """A file of predictions often carries the target along, under the target's own name."""
    for at, rivals in enumerate(counterparts_of(wanted)):
        for rival in rivals:
            is_namesake = normalized(names[at]) == normalized(names[rival])
            if at > rival and is_namesake and _are_copies(columns[rival], columns[at]):
                detail = (
                    f"{quoted(wanted[at].name)} has the name and all the values of "
                    f"{quoted(wanted[rival].name)}, so one column would predict itself. "
                    "Name another column."
                )
                raise problem("conflicting-fields", detail, f"/{wanted[at].field}")


def _are_copies(first: Any, second: Any) -> bool:
    """Return whether they agree wherever both have a number, and in too many digits for chance."""
    if not (first.type == second.type == pa.float64() and len(first)):
        return False
    own, other = (as_numpy(column.combine_chunks()) for column in (first, second))
    if (own < other).any() or (own > other).any():
        return False
    shared = own[own == other]
    return Fingerprint.of(hash_rows([shared]), shared).is_telling
