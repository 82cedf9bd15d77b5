"""The conditions of `where`, such as horizon<=2, and the rows that meet them.

A blank meets `column=` and any `column!=value`, and is neither above nor below anything.

A mistaken `!=` would leave out nothing, and say nothing. So a value that looks mistaken raises a
doubt, which any row of the whole table can clear, as by holding that very value.
"""

import operator
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from sqerr.errors import SqerrError, listed, problem, quoted
from sqerr.numerics.arrays import Bools, Ints
from sqerr.schema.labels.column import Labels
from sqerr.schema.labels.comparing import POINTER, Compared, Values, Written
from sqerr.schema.labels.dates import refuse_unpadded_periods
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.missing_words import WORD_CURE

# One condition as text, or several with = on one column, of which a row must meet any.
Clause = tuple[str, ...]
# By a condition and the kind of doubt: the refusal, or None where a row has cleared it.
Doubts = dict[tuple[str, str], str | None]

_CONDITION = re.compile(r'\s*(?:"((?:[^"]|"")*)"\s*|(.+?))(<=|>=|!=|<>|=|<|>)(.*)', re.DOTALL)
_IN_QUOTES = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*["]""")
_SEVERAL = re.compile(r"""[,;|*<=>]|^[\[({'"\u2018\u201c`]|\s(and|or|&+)\s""", re.IGNORECASE)
_ORDERS = ("<", "<=", ">", ">=")
_LABELS_SHOWN = 12
_LABELS_KEPT = 1_000
_ONE_EACH = "looks like a list or an expression. Give one condition for each value"


class Condition(NamedTuple):
    """A condition compares a column with a value. An empty value stands for a blank."""

    column: str
    sign: str
    value: str
    quote: str = ""  # the mark around the value, which says that it is one value

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the condition that `str` writes as this text."""
        found = _CONDITION.fullmatch(text)
        value, mark = found[4].strip() if found else "", ""
        if _IN_QUOTES.fullmatch(value):
            mark = value[0]
            value = value[1:-1].replace(2 * mark, mark).strip()
        if not found or found[3] == "<>" or (found[3] in _ORDERS and not value):
            detail = (
                f"{quoted(text)} is no condition. Write a column, one of = != < <= > >=, and a "
                "value, as in horizon<=2. In a shell, put it in quotes."
            )
            raise problem("invalid-value", detail, POINTER)
        column = found[2].strip() if found[1] is None else found[1].replace('""', '"')
        return cls(column, found[3], value, mark)

    def __str__(self) -> str:
        is_plain = re.fullmatch(r'[^"!<=>]+', self.column)
        column = _enclosed(self.column, "" if is_plain else '"')
        mark = self.quote or ('"' if _IN_QUOTES.fullmatch(self.value) else "")
        return f"{column}{self.sign}{_enclosed(self.value, mark)}"


class Outcome(NamedTuple):
    """This is what some rows of one column show of its conditions."""

    meeting: dict[Clause, Bools]  # for each entry
    doubts: Doubts
    codes: Ints | None  # each row's entry, or None if the entries are the rows

    def by_row(self, is_met: Bools) -> Bools:
        """Return for each row what holds for its entry."""
        return is_met if self.codes is None else is_met.take(self.codes)

    def meeting_all(self) -> Bools:
        """Return which rows meet all the clauses."""
        return self.by_row(reduce(operator.and_, self.meeting.values()))

    def failing(self) -> dict[Clause, int]:
        """Return how many rows fail each clause."""
        if self.codes is None or len(self.meeting) == 1:
            return {c: int(np.count_nonzero(self.by_row(~m))) for c, m in self.meeting.items()}
        rows = np.bincount(self.codes)
        return {clause: int(rows[~is_met].sum()) for clause, is_met in self.meeting.items()}


def meets(labels: Labels, conditions: Sequence[Condition], day_format: str | None = None) -> Bools:
    """Return which rows of one column meet all its conditions, or any of those with `=`.

    `day_format` is that of the whole column's open dates, as `find_day_format` gives it.
    """
    written = Written([each.value for each in conditions], day_format)
    return outcome_of(labels, conditions, written).meeting_all()


def outcome_of(labels: Labels, conditions: Sequence[Condition], written: Written) -> Outcome:
    """Return which rows meet each clause, and the doubts that the rows raise or clear."""
    if not written.day_format and any(each.sign in _ORDERS for each in conditions):
        refuse_unpadded_periods(labels.column, POINTER)
    values = Values(labels, written)
    outcome = Outcome({}, {}, values.codes)
    choices: dict[str, Bools] = {}
    for each in conditions:
        text = str(each)
        found = values.compared("=" if each.sign == "!=" else each.sign, each.value)
        if each.sign not in _ORDERS:
            found, twins = _as_spelled(each, found, values)
            if twins:
                outcome.doubts[text, "value"] = _differing_in_zeros(each, twins)
            outcome.doubts.update({(text, kind): d for kind, d in _doubts(each, found, values)})
        elif found.unlike is not None:
            raise _without_an_order(each, found)
        if each.sign == "=":
            choices[text] = found.is_met
        else:
            outcome.meeting[text,] = ~found.is_met if each.sign == "!=" else found.is_met
    if choices:
        outcome.meeting[tuple(choices)] = reduce(operator.or_, choices.values())
    return outcome


def narrowed(conditions: Sequence[str], further: Sequence[str]) -> list[str]:
    """Return conditions for the rows that meet both. A further `=` picks one of earlier choices."""

    def choice(text: str) -> str | None:
        condition = Condition.parse(text)
        return condition.column.casefold() if condition.sign == "=" else None

    picked = set(map(choice, further)) - {None}
    return [*(each for each in conditions if choice(each) not in picked), *further]


def _as_spelled(
    condition: Condition, found: Compared, values: Values
) -> tuple[Compared, list[str]]:
    """Keep versions such as 1.1 and 1.10 apart: in quotes, a number meets only its own spelling.

    The other spellings that it would have met come second.
    """
    if found.kind != "number" or "." not in condition.value or values.codes is None:
        return found, []
    spellings = values.texts.filter(found.is_met).unique().to_pylist()
    if not condition.quote:
        if len(spellings) > 1:
            raise problem("invalid-value", _differing_in_zeros(condition, spellings), POINTER)
        return found, []
    return found._replace(is_met=values.are_spelled(condition.value)), spellings


def _differing_in_zeros(condition: Condition, spellings: Sequence[str]) -> str:
    return (
        f"in {quoted(str(condition))}, the column writes that number as {listed(spellings, 3)}. "
        "Put the label that you mean in quotes, as the column writes it."
    )


def _doubts(
    condition: Condition, found: Compared, values: Values
) -> Iterator[tuple[str, str | None]]:
    """Yield each kind of doubt that these rows raise, with its refusal, or clear, with None."""
    value, is_bare = condition.value, not condition.quote
    opening = f"in {quoted(str(condition))},"
    # 1,0 is spelled 1, but a row of 1 does not show that it is no list.
    is_whole_pair = is_bare and re.fullmatch(r"-?\d+,0+", value)
    if found.is_met.any() and not is_whole_pair:
        yield "value", None
    elif is_bare and found.kind in ("label", "number") and _SEVERAL.search(value):
        yield "value", f"{opening} the value {_ONE_EACH}, or put a single one in quotes."
    elif is_bare and value in (*MISSING_WORDS, "NaT"):
        cure = "For a blank, write nothing after the sign. For a label, put it in quotes."
        yield "value", f"{opening} no row has that word. {cure}"
    elif found.kind == "label" and (twin := values.twin_of(value)) is not None:
        labels = listed(values.texts[:_LABELS_KEPT].drop_null().to_pylist(), _LABELS_SHOWN)
        cure = f"Write it as the column does, which has {labels}."
        yield "value", f"{opening} no row has that label, but some have {quoted(twin)}. {cure}"

    if found.has_like:
        yield "kind", None
    elif found.unlike is not None:
        may_be_a_label = _may_be_a_label(value, found, values)
        if is_bare or not may_be_a_label:
            yield "kind", _unlike(condition, found, ", or put a label in quotes" * may_be_a_label)


def _may_be_a_label(value: str, found: Compared, values: Values) -> bool:
    """Return whether other rows of such a column could hold the value, as a code or a remark."""
    if found.kind != "label":
        return found.kind != "date" and not values.are_measured
    other = found.unlike or ""
    return other.isdigit() or not (other in ("true", "false") or re.search(r"\d", value))


def _without_an_order(condition: Condition, found: Compared) -> SqerrError:
    detail = _unlike(condition, found)
    if found.has_like:
        detail += f" {WORD_CURE}"
    if found.kind == "label" and _SEVERAL.search(condition.value):
        detail = f"in {quoted(str(condition))}, the value {_ONE_EACH}."
    elif found.kind == "label":
        detail = (
            f"in {quoted(str(condition))}, the value is a label, and has no known order with "
            f"{quoted(found.unlike or '')}. Compare like with like, or name labels with = or !=."
        )
    return problem("invalid-value", detail, POINTER)


def _unlike(condition: Condition, found: Compared, cure: str = "") -> str:
    cure = ", or give its `time_format`" if found.kind == "date" else cure
    return (
        f"in {quoted(str(condition))}, the value is a {found.kind}, but the column has "
        f"{quoted(found.unlike or '')}. Compare like with like{cure}."
    )


def _enclosed(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark
