"""A report as GitHub's Markdown.

Users' text goes into code spans. A backslash would not do: GitHub finds mentions, references and
emoji in the text that it has already rendered.
"""

import re
from collections.abc import Sequence

from sqerr import __version__
from sqerr.present import content
from sqerr.present.labels import in_reading_order, printable
from sqerr.present.outline import Report, Room, Row, Section, TextColumn, TextTable
from sqerr.schema.results import ReportedResult

# With this room, a report fits the 65,536 characters of a comment on GitHub.
ROOM = Room(segments=20, rows=5, models=20, label=60, digits=4)

_PUNCTUATED = re.compile(r"""([('"]*)(.*?)([)'".,;:]*)""")
_LETTERS = r"[^\W\d_]+²?"
_HARMLESS = re.compile(rf"{_LETTERS}(['-]{_LETTERS})*|[-+]?\d[\d,.]*(e[-+]?\d+)?%?|[=<×]|")


def render(result: ReportedResult) -> str:
    """Return the report as Markdown."""
    report = content.report_of(result, ROOM)
    blocks = [
        "## " + _prose(f"{report.verdict} {report.gate}".rstrip()),
        *map(_prose, [report.evidence, *report.findings]),
        "\n".join(
            f"- {'pass' if check.passed else '**FAIL**'} {_code(check.rule)} {_words(check.detail)}"
            for check in report.checks
        ),
        _prose(f"{report.title}. {report.method}"),
        _figures(report),
        *(f"> Note: {_words(note)}" for note in report.notes),
        *(block for section in report.sections for block in _section(section)),
        f"Made by sqerr {__version__}.",
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _figures(report: Report) -> str:
    values = [f.value + (f" ({f.aside})" if f.aside else "") for f in report.figures]
    return _table(TextTable([TextColumn(f.title, "word") for f in report.figures], [Row(values)]))


def _section(section: Section) -> list[str]:
    if section.table is None:
        return []
    table = section.table
    return [f"### {section.title}", _prose(section.lead), _table(table), _prose(table.left_out)]


def _table(table: TextTable) -> str:
    header = _line([_words(column.title) for column in table.columns])
    rule = _line(["--:" if column.kind == "figure" else ":--" for column in table.columns])
    lines = [
        _line(
            [
                _cell(text, column, row)
                for text, column in zip(row.cells, table.columns, strict=True)
            ]
        )
        for row in table.rows
    ]
    return "\n".join([header, rule, *lines])


def _cell(text: str, column: TextColumn, row: Row) -> str:
    if not text:
        return ""
    if column.kind == "label":
        return _code(text)
    return f"**{_words(text)}**" if column.kind == "word" and row.tone == "bad" else _words(text)


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _prose(text: str) -> str:
    """Return a paragraph. A name such as `1.` at its start must not open a list."""
    first, space, rest = text.partition(" ")
    if first and not first[0].isalpha():
        return _code(first) + space + _words(rest)
    return _words(text)


def _words(text: str) -> str:
    """Return the text with all but plain words and numbers as code, since it may quote users."""
    return " ".join(map(_word, printable(text).split()))


def _word(word: str) -> str:
    parts = _PUNCTUATED.fullmatch(word)
    assert parts
    opening, core, closing = parts.groups()
    return word if _HARMLESS.fullmatch(core) else opening + _code(core) + closing


def _code(text: str) -> str:
    text = in_reading_order(printable(text))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return fence + padding + text + padding + fence
