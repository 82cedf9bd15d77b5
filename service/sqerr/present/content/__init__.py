"""Decide what is shown of a result: which sentences, figures, charts, segments and rows."""

from dataclasses import replace
from importlib import import_module

from sqerr.present.content.conditions import rows_left_out
from sqerr.present.content.fields import sections_of
from sqerr.present.outline import Report, Room
from sqerr.schema.results import ReportedResult

__all__ = ["report_of", "sections_of"]

# The module with each result's `report_of`. Only the one that is needed is loaded.
_MODULES = {
    "Evaluation": "evaluation",
    "MergeResult": "evaluation",
    "Ranking": "ranking",
    "BiasVarianceResult": "bias_variance",
    "ValidationCurveResult": "validation_curve",
    "GradientDescentResult": "descent",
    "OlsResult": "fits",
    "RobustFitResult": "fits",
}


def report_of(result: ReportedResult, room: Room) -> Report:
    """Return all that a format with this much room shows of the result."""
    module = import_module(f"{__name__}.{_MODULES[type(result).__name__]}")
    report: Report = module.report_of(result, room)
    return replace(report, method=f"{report.method} {rows_left_out(result)}".strip())
