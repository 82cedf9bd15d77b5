"""Summaries as JSON. Each format has one reader here, and nothing else knows of the formats.

docs/reference/summary-format.md says what the fields hold.
"""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import WithJsonSchema
from typing_extensions import TypeAliasType

from sqerr.errors import clipped, problem
from sqerr.evaluation.accumulators.records import Json
from sqerr.evaluation.formats import format_1, format_2, format_3, format_4
from sqerr.evaluation.formats.format_1 import likeness
from sqerr.evaluation.formats.format_4 import locate_rows, store
from sqerr.evaluation.summary import Summary

__all__ = ["StoredSummary", "likeness", "load", "locate_rows", "store"]

_READERS: dict[int, Callable[[Json, str], Summary]] = {
    1: format_1.load,
    2: format_2.load,
    3: format_3.load,
    4: format_4.load,
}

# A client that knew one format's fields could not pass on a summary of another.
StoredSummary = TypeAliasType(
    "StoredSummary",
    Annotated[
        dict[str, Any],
        WithJsonSchema(
            {
                "type": "object",
                "additionalProperties": True,
                "description": "Made by summarize or merge. Store it or pass it on unchanged.",
            }
        ),
    ],
)


def load(stored: Json, pointer: str = "") -> Summary:
    """Read a summary of any released format, and refuse contents that no rows could have made."""
    found = stored.get("format")
    if found is None:
        detail = "is missing, so this is no summary. Pass the summary field of an answer."
        raise problem("invalid-summary", detail, f"{pointer}/format")
    if isinstance(found, bool) or found not in list(_READERS):
        detail = (
            f"the format is {clipped(repr(found))}, and this release reads 1 to {max(_READERS)}."
        )
        is_newer = isinstance(found, int) and found > max(_READERS)
        cure = "Upgrade sqerr." if is_newer else "Pass the summary on unchanged."
        raise problem("invalid-summary", f"{detail} {cure}", f"{pointer}/format")
    return _READERS[found](stored, pointer)
