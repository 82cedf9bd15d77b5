"""Decide what is shown of a result: which sentences, figures, segments and rows."""

from sqerr.present.content.fields import sections_of
from sqerr.present.outline import Report, Room
from sqerr.schema.results import Result

__all__ = ["report_of", "sections_of"]


def report_of(result: Result, room: Room) -> Report:
    # Loaded here, as only the operations that have a report need them.
    from sqerr.evaluation.results import Evaluation, Ranking
    from sqerr.present.content.evaluation import evaluation_report
    from sqerr.present.content.ranking import ranking_report

    if isinstance(result, Ranking):
        return ranking_report(result, room)
    assert isinstance(result, Evaluation)
    return evaluation_report(result, room)
