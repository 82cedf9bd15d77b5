"""A report as Markdown."""

from sqerr.present import text
from sqerr.schema.results import Result


def render(result: Result) -> str:
    return "".join(f"    {line}\n" for line in text.render(result).splitlines())
