"""What the conditions of `where` did to the rows."""

from sqerr.errors import enumerated
from sqerr.present.labels import shortened
from sqerr.schema.results import Result

_MOST_CONDITIONS = 10
_CONDITION_LIMIT = 80


def rows_left_out(result: Result) -> str:
    """Return a sentence on how many rows each condition left out, if there are conditions."""
    counts = [
        f"{each.rows:,} by {shortened(each.condition, _CONDITION_LIMIT)}"
        for each in result.left_out or ()
    ]
    return f"Rows left out: {enumerated(counts, _MOST_CONDITIONS)}." if counts else ""
