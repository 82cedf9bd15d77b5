"""A result as a short text for a terminal."""

from sqerr.evaluation.results import GatedResult
from sqerr.present import content
from sqerr.present.outline import Report, Room, Row, Section, TextColumn, TextTable
from sqerr.present.terminal import table_lines, wrapped
from sqerr.schema.results import ReportedResult, Result

ROOM = Room(segments=25, rows=25, models=25, label=100, digits=6)


def render(result: Result) -> str:
    """Return the result as text: an evaluation's report, or else any finding and every field."""
    if isinstance(result, GatedResult):
        report = content.report_of(result, ROOM)
        blocks = [_verdict(report), _figures(report)]
        blocks += [_section(section) for section in report.sections if section.table]
        notes = report.notes
    else:
        blocks = [_section(section) for section in content.sections_of(result, ROOM)]
        notes = [note.message for note in result.notes]
        if isinstance(result, ReportedResult):
            blocks.insert(0, _verdict(content.report_of(result, ROOM)))
    blocks.append([line for note in notes for line in wrapped(f"Note: {note}")])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _verdict(report: Report) -> list[str]:
    paragraphs = [report.verdict, report.evidence, *report.findings, report.gate]
    lines = [line for each in paragraphs for line in wrapped(each)]
    width = max((len(check.rule) for check in report.checks), default=0)
    for check in report.checks:
        lead = f"  {'pass' if check.passed else 'FAIL'}  {check.rule:{width}}  "
        lines += wrapped(check.detail, lead, " " * len(lead))
    return lines


def _figures(report: Report) -> list[str]:
    rows = [
        Row([figure.field, figure.value + (f"  ({figure.aside})" if figure.aside else "")])
        for figure in report.figures
    ]
    table = TextTable([TextColumn("", "word"), TextColumn("", "word")], rows)
    return [*wrapped(report.title), *table_lines(table), *wrapped(report.method)]


def _section(section: Section) -> list[str]:
    """Return a section's lines without its lead, which a reader would see at every run."""
    if section.table is None:
        return wrapped(section.lead)
    indent = "  " if section.title else ""
    left_out = wrapped(section.table.left_out, indent, indent)
    return [*wrapped(section.title), *table_lines(section.table, indent), *left_out]
