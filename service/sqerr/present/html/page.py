"""Fill the templates: a whole page, or a piece of a notebook."""

from functools import cache
from typing import Any

import jinja2
import numpy as np

from sqerr import __version__
from sqerr.present import content
from sqerr.present.axes import LONG_WIDTHS, UPRIGHT_WIDTH
from sqerr.present.html import charts, ranges
from sqerr.present.labels import in_reading_order, printable
from sqerr.present.outline import Room
from sqerr.schema.results import ReportedResult, Result

PAGE_ROOM = Room(segments=100, rows=50, models=200, label=120, digits=4)
NOTEBOOK_ROOM = Room(segments=20, rows=10, models=25, label=120, digits=4)


def render(result: Result) -> str:
    """Return any result as a whole page."""
    return _fill("page.html", result, PAGE_ROOM)


def render_fragment(result: Result) -> str:
    """Return any result as HTML for a notebook's cell."""
    return _fill("notebook.html", result, NOTEBOOK_ROOM)


def _fill(template: str, result: Result, room: Room) -> str:
    values: dict[str, Any] = {"version": __version__, "report": None}
    if isinstance(result, ReportedResult):
        values["report"] = content.report_of(result, room)
    else:
        values["sections"] = content.sections_of(result, room)
        values["notes"] = [note.message for note in result.notes]
    with np.errstate(all="ignore"):  # axes may span all of float64
        return _environment().get_template(template).render(values)


def _as_text(value: Any) -> Any:
    """Escaping leaves control characters, and one of them can reverse the rest of a line."""
    return in_reading_order(printable(value)) if type(value) is str else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sqerr.present.html", "templates"),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "marks_of": charts.marks_of,
        "dots_beyond": charts.dots_beyond,
        "drawing_of": ranges.drawing_of,
        "LONG_WIDTHS": LONG_WIDTHS,
        "UPRIGHT_WIDTH": UPRIGHT_WIDTH,
    }
    environment.filters |= {
        "minus": lambda figure: figure.replace("-", "−"),
        "anchor": lambda title: title.lower().replace(" ", "-"),
        "percent": lambda place: f"{place:.2f}%",
    }
    return environment
