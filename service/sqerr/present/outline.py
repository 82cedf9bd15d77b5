"""What is shown of a result, in no format yet. Every string here is plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqerr.evaluation.results import Check
from sqerr.numerics.arrays import Floats
from sqerr.present.axes import Axis
from sqerr.present.formats import as_texts

Tone = Literal["good", "bad", "neutral"]
EQUALS = " = "


class Room(NamedTuple):
    """These limits say how much a format shows, and so bound its size."""

    segments: int
    rows: int  # of each list of rows or spans
    models: int
    label: int  # characters
    digits: int  # of the main figures


class TextColumn(NamedTuple):
    """A column has a title, and a kind that decides how its cells are set."""

    title: str
    # A label is the user's own text. An aside, such as an interval, belongs to the column before.
    kind: Literal["label", "word", "figure", "aside"] = "figure"
    is_extra: bool = False  # a terminal leaves it out when the lines get too long


class Range(NamedTuple):
    """A range is an estimate with its interval, to be drawn."""

    point: float
    low: float
    high: float  # infinite if it has no bound
    must_fit: bool = False  # else a far point is drawn as an arrow, so as not to squash the others


class Plot(NamedTuple):
    """A plot is the axis on which a table's ranges are drawn."""

    title: str
    guide: float  # the value that they are read against
    is_change: bool = False  # in per cent
    has_bars: bool = False  # each range is an amount, and its point is not drawn


class Row(NamedTuple):
    """A row has a cell for each column. Its table turns numbers, intervals and None into text."""

    cells: Sequence[Any]
    tone: Tone = "neutral"
    range: Range | None = None
    group: str = ""  # a segment's column. The first cell then starts with it and EQUALS.


@dataclass
class TextTable:
    """A table has rows of text, and may have a plot beside them."""

    columns: Sequence[TextColumn]
    rows: Sequence[Row]
    plot: Plot | None = None
    left_out: str = ""

    def __post_init__(self) -> None:
        cells = list(zip(*(row.cells for row in self.rows), strict=True))
        columns = [
            as_texts(own, cells[at - 1] if self.columns[at].kind == "aside" else ())
            for at, own in enumerate(cells)
        ]
        texts = zip(*columns, strict=True)
        self.rows = [row._replace(cells=own) for row, own in zip(self.rows, texts, strict=False)]

    @property
    def has_header(self) -> bool:
        """Return whether any column has a title."""
        return any(column.title for column in self.columns)

    def only(self, positions: Sequence[int]) -> "TextTable":
        """Return the table with only the columns at these positions."""
        rows = [row._replace(cells=[row.cells[at] for at in positions]) for row in self.rows]
        return TextTable([self.columns[at] for at in positions], rows, self.plot, self.left_out)

    def without_empty_columns(self) -> "TextTable":
        """Return the table without the columns that have no text in any row."""
        positions = range(len(self.columns))
        return self.only([at for at in positions if any(row.cells[at] for row in self.rows)])


class Subject(NamedTuple):
    """The subject has the names by which sentences and charts call the data."""

    candidate: str
    baseline: str
    target: str | None
    time: str | None


class Series(NamedTuple):
    """A series is a set of points in a chart. A NaN parts a line, and bars have edges for x."""

    shape: Literal["dots", "line", "dotted", "bars", "steps"]  # dotted: a line with its points
    x: Floats | Sequence[float]
    y: Floats | Sequence[float]
    role: Literal["main", "other", "far", "chosen", "guide", "faint"] = "main"
    name: str = ""  # in the legend


class Chart(NamedTuple):
    """A chart draws its series on two axes, the first series lowest."""

    title: str
    caption: str
    x_title: str
    y_title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    shape: Literal["square", "wide", "long"] = "square"  # a long one takes a row to itself


@dataclass(frozen=True)
class Section:
    """A section has a table, which every format shows, or charts, which only HTML draws."""

    title: str
    lead: str = ""
    table: TextTable | None = None
    charts: Callable[[], Sequence[Chart]] = tuple  # worked out only by a format that draws them
    rule: str | None = None  # the rule of the gate that this section explains


class KeyFigure(NamedTuple):
    """A key figure is one of the main numbers at the top of a report."""

    field: str  # its name in the answer
    title: str
    value: str
    aside: str = ""


@dataclass(frozen=True)
class Report:
    """A report has all that is shown of a result. It opens with the verdict."""

    title: str
    verdict: str
    evidence: str
    notes: Sequence[str]
    figures: Sequence[KeyFigure]
    sections: Sequence[Section]
    method: str = ""
    tone: Tone = "neutral"
    findings: Sequence[str] = ()  # a sentence each on where and when the model fails
    gate: str = ""
    checks: Sequence[Check] = ()
