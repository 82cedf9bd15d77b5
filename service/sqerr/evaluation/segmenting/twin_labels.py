"""Notes on labels that were kept apart, but may mean the same."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqerr.errors import quoted
from sqerr.schema.labels import case_twins, zero_twins
from sqerr.schema.results import Note, note

if TYPE_CHECKING:
    import pyarrow as pa

_KINDS = [
    (case_twins, "labels-differ-in-case", "letter case"),
    (zero_twins, "labels-differ-in-zeros", "trailing zeros"),
]


def twin_label_notes(
    field: str, name: str, labels: "Sequence[str | None] | pa.Array"
) -> list[Note]:
    """`field` is that of the answer, and `name` what the message calls the column."""
    notes = []
    for find_twins, code, difference in _KINDS:
        for first, second in find_twins(labels)[:1]:
            message = (
                f"In {name}, labels such as {quoted(first)} and {quoted(second)} differ only in "
                f"{difference}, and were kept apart. If they mean the same, spell them alike."
            )
            notes.append(note(code, field, message))
    return notes
