"""Fill the report's template."""

from functools import cache
from html import escape
from typing import NamedTuple

import jinja2
import numpy as np

from sqerr import __version__
from sqerr.errors import clipped
from sqerr.evaluation import wording
from sqerr.evaluation.results import Evaluation, Segment
from sqerr.present import sentences
from sqerr.present.html.axes import Axis
from sqerr.present.html.charts import charts_of
from sqerr.schema.results import Result

MOST_SEGMENTS, MOST_ROWS = 100, 50


class Span(NamedTuple):
    """A segment's figure and interval, in per cent of the chart's width."""

    point: float
    low: float
    high: float


def render_fragment(result: Result) -> str:
    return f"<pre>{escape(str(result))}</pre>"


def render(result: Result) -> str:
    assert isinstance(result, Evaluation)
    segments = sentences.most_telling(result.segments, MOST_SEGMENTS)
    with np.errstate(all="ignore"):
        charts = charts_of(result.sample) if result.sample else []
        axis, spans = _spans(segments, result)
    return _template().render(
        result=result,
        charts=charts,
        segments=list(zip(segments, spans, strict=True)),
        segment_axis=axis,
        worst_rows=result.worst_rows[:MOST_ROWS],
        wording=wording,
        sentences=sentences,
        version=__version__,
    )


def _spans(segments: list[Segment], result: Evaluation) -> tuple[Axis, list[Span | None]]:
    """Changes in per cent of each segment's baseline MSE, or without a baseline, the MSE."""
    figures = np.full((len(segments), 3), np.nan)
    for at, segment in enumerate(segments):
        if not (comparison := segment.comparison):
            figures[at] = segment.mse
        elif comparison.baseline_mse:
            ends = comparison.interval or [comparison.difference] * 2
            figures[at] = np.array([comparison.difference, *ends]) / comparison.baseline_mse * 100
    known = np.vstack([figures[np.isfinite(figures).all(axis=1)], np.zeros(3)])
    low, high = known.min(), known.max()
    if result.comparison:
        # One huge interval must not squash the others. It runs off the edge instead.
        reach = max(3 * np.median(np.abs(known).max(axis=1)), 100)
        low, high = max(low, -reach), min(high, reach)
    axis = Axis.around(low, high)
    return axis, [None if np.isnan(row).any() else Span(*axis.clamped(row)) for row in figures]


def _number(value: float | None, digits: int = 4) -> str:
    if value is None or isinstance(value, int):
        return "–" if value is None else f"{value:,}"
    text = f"{value:,.0f}" if 10**digits <= abs(value) + 0.5 < 1e7 else f"{value:,.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("-", "−")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sqerr.present.html", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "share": lambda share: "–" if share is None else f"{share:.1%}",
        "short": lambda text: clipped(text, 80),
    }
    return environment.get_template("report.html")
