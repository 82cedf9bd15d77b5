"""A result as text, Markdown or HTML.

Each format loads on first use, so that printing text does not pay for a template engine.
"""

from sqerr.schema.results import ReportedResult, Result


def as_text(result: Result) -> str:
    """Return the text that the command prints."""
    from sqerr.present import text

    return text.render(result)


def as_markdown(result: ReportedResult) -> str:
    """Return the report as Markdown, for a pull request or a CI job's summary."""
    from sqerr.present import markdown

    return markdown.render(result)


def as_html(result: Result) -> str:
    """Return the report, or else the result's fields, as one page that loads nothing."""
    from sqerr.present.html import page

    return page.render(result)


def as_notebook_html(result: Result) -> str:
    """Return a piece of HTML for a notebook's output cell."""
    from sqerr.present.html import page

    return page.render_fragment(result)
