"""The note on labels that differ only in letter case."""

from collections.abc import Sequence

from sqerr.errors import quoted
from sqerr.schema.labels import case_twins
from sqerr.schema.results import Note, note


def letter_case_notes(field: str, name: str, labels: Sequence[str | None]) -> list[Note]:
    """`field` is that of the answer, and `name` what the message calls the column."""
    twins = case_twins(labels)
    if not twins:
        return []
    first, second = twins[0]
    message = (
        f"In {name}, labels such as {quoted(first)} and {quoted(second)} differ only in letter "
        "case, and were kept apart. If they mean the same, spell them alike."
    )
    return [note("labels-differ-in-case", field, message)]
