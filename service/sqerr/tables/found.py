"""What reading found besides the rows, such as how many a condition left out.

It travels with the rows, from blocks to batches to the answer. So a preview or a second reading of
a table cannot count anything twice.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sqerr.errors import enumerated, problem, quoted
from sqerr.schema.results import LeftOut, Note, note

if TYPE_CHECKING:
    from sqerr.schema.labels.conditions import Clause, Doubts

_PLACES_NAMED = 5


class Excluded(NamedTuple):
    """This counts the rows that fail one clause of `where`."""

    rows: int = 0
    unmatched: int = 0  # of them, those whose key a lookup lacks


class Unused(NamedTuple):
    """These rows of a joined table are in no joined row, though `where` does not excuse them."""

    table: str
    rows: int
    targets: int  # of them, those that have a target


@dataclass(frozen=True)
class Found:
    """This is what was found in reading some rows. Add those of several parts with `+`."""

    excluded: Mapping["Clause", Excluded] = field(default_factory=dict)
    doubts: "Doubts" = field(default_factory=dict)
    totals: tuple[tuple[str | None, int], ...] = ()  # the file and line of each dropped row
    unused: tuple[Unused, ...] = ()
    unique_key: str | None = None  # a join's key, if it is one column that never repeats

    def __add__(self, later: "Found") -> "Found":
        if later is NOTHING:
            return self
        excluded = dict(self.excluded)
        for clause, (rows, unmatched) in later.excluded.items():
            before = excluded.get(clause, Excluded())
            excluded[clause] = Excluded(before.rows + rows, before.unmatched + unmatched)
        cleared = {key: None for key, doubt in self.doubts.items() if doubt is None}
        return Found(
            excluded,
            {**self.doubts, **later.doubts, **cleared},
            self.totals + later.totals,
            self.unused + later.unused,
            self.unique_key or later.unique_key,
        )

    def refuse_doubtful_conditions(self) -> None:
        """Refuse a condition that is still in doubt. Call this once all the rows have been read."""
        for doubt in self.doubts.values():
            if doubt is not None:
                raise problem("invalid-value", doubt, "/where")

    def left_out(self, conditions: Sequence[str]) -> list[LeftOut]:
        """Return the rows that each clause left out, in the order of these conditions."""
        clauses = sorted(self.excluded, key=lambda clause: conditions.index(clause[0]))
        return [LeftOut(condition=" or ".join(c), **self.excluded[c]._asdict()) for c in clauses]

    def notes(self) -> list[Note]:
        """Return notes on the rows that were passed over without the caller's asking."""
        notes = []
        if self.totals:
            places = [f"line {at:,}" + (f" of {name}" if name else "") for name, at in self.totals]
            message = f"Left out as totals: {enumerated(places, _PLACES_NAMED)}."
            notes.append(note("dropped-totals", None, message))
        for unused in self.unused:
            message = f"Nothing uses {unused.rows:,} of the rows in {quoted(unused.table)}."
            notes.append(note("unused-rows", None, message))
        for clause, excluded in self.excluded.items():
            if excluded.unmatched:
                message = (
                    f"{quoted(' or '.join(clause))} left out {excluded.unmatched:,} of the rows "
                    "because the table with that column lacks their keys. Check that it is whole."
                )
                notes.append(note("unmatched-rows", "left_out", message))
        return notes


NOTHING = Found()
