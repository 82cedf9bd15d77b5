"""What is shown of a result, in no format yet. Every string here is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sqerr.evaluation.results import Check, Span
from sqerr.evaluation.sample import Sample

Tone = Literal["good", "bad", "neutral"]
EQUALS = " = "


class Room(NamedTuple):
    """These limits say how much a format shows, and so bound its size."""

    segments: int
    rows: int  # of each list of rows or spans
    models: int
    label: int  # characters
    digits: int  # of the main figures


class Column(NamedTuple):
    """A column has a title, and a kind that decides how its cells are set."""

    title: str
    # A label is the user's own text. An aside, such as an interval, belongs to the column before.
    kind: Literal["label", "word", "figure", "aside"] = "figure"
    is_extra: bool = False  # a terminal leaves it out when the lines get too long


class Range(NamedTuple):
    """A range is an estimate with its interval, to be drawn."""

    point: float
    low: float
    high: float
    must_fit: bool = False  # else a far point is drawn as an arrow, so as not to squash the others


class Plot(NamedTuple):
    """A plot is the axis on which a table's ranges are drawn."""

    title: str
    guide: float  # the value that they are read against
    is_change: bool = False  # in per cent


class Row(NamedTuple):
    """A row has a text for each column."""

    cells: Sequence[str]
    tone: Tone = "neutral"
    range: Range | None = None
    group: str = ""  # a segment's column. The first cell then starts with it and EQUALS.


@dataclass(frozen=True)
class Table:
    """A table has rows of text, and may have a plot beside them."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    plot: Plot | None = None
    left_out: str = ""

    @property
    def has_header(self) -> bool:
        """Return whether any column has a title."""
        return any(column.title for column in self.columns)

    def only(self, positions: Sequence[int]) -> "Table":
        """Return the table with only the columns at these positions."""
        rows = [row._replace(cells=[row.cells[at] for at in positions]) for row in self.rows]
        return Table([self.columns[at] for at in positions], rows, self.plot, self.left_out)

    def without_empty_columns(self) -> "Table":
        """Return the table without the columns that have no text in any row."""
        positions = range(len(self.columns))
        return self.only([at for at in positions if any(row.cells[at] for row in self.rows)])


class Subject(NamedTuple):
    """The subject has the names by which sentences and charts call the data."""

    candidate: str
    baseline: str
    target: str | None
    time: str | None


@dataclass(frozen=True)
class Section:
    """A section has a table, which every format shows, or charts, which only HTML draws."""

    title: str
    lead: str = ""
    table: Table | None = None
    sample: Sample | None = None
    timeline: Sequence[Span] = ()
    rule: str | None = None  # the rule of the gate that this section explains


class Figure(NamedTuple):
    """A figure is one of the main numbers at the top of a report."""

    field: str  # its name in the answer
    title: str
    value: str
    aside: str = ""


@dataclass(frozen=True)
class Report:
    """A report has all that is shown of an evaluation or a ranking."""

    subject: Subject
    title: str
    verdict: str
    evidence: str
    gate: str  # empty without a gate
    tone: Tone
    checks: Sequence[Check]
    method: str
    notes: Sequence[str]
    figures: Sequence[Figure] = field(default_factory=list)
    sections: Sequence[Section] = field(default_factory=list)
