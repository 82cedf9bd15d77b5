"""What each file of the form is for. A part's name says so, or leaves that to its columns."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any

from pydantic import Field

from sqerr.errors import naming_source, problem
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request
from sqerr.tables.opening import table_name
from sqerr.tables.storage.sources import Format
from sqerr.web.uploads import Inputs, Upload, fields_of_files, input_of

# A use has the names of the command's parameters that get the file.
_USES = {
    "data": "Main table",
    "join": "Joined table",
    "history": "History",
    "data+history": "Main, and history",
    "join+history": "Joined, and history",
    "reference": "Reference summary",
}


class FileOptions(Request):
    """These options say how to read the form's files, as the command's flags do."""

    encoding: str = Field("utf-8", description="Of text files, such as cp1252.")
    format: Format | None = Field(None, description="Of files whose extension does not tell.")


def uses_for(operation: Operation[Any, Any]) -> dict[str, str]:
    """Return the uses that the operation has for a file, each with its title."""
    known = {"data", *fields_of_files(operation.request), *["join"] * operation.takes_tables}
    uses = {use: title for use, title in _USES.items() if known.issuperset(use.split("+"))}
    return uses if operation.takes_tables else uses | {"data": "Summary to merge"}


def with_uses(
    operation: Operation[Any, Any],
    uploads: Sequence[Upload],
    columns_in: Callable[[Upload], Sequence[str]],
) -> list[Upload]:
    """Return the uploads with a use as each part's name. Their order has no say in it.

    Files are one table if all have the same columns, or those of a file that was chosen as the
    main table. Otherwise the widest is the main table, and the others are joined to it.
    """
    uses = uses_for(operation)
    parts = {at: each.part for at, each in enumerate(uploads) if each.part in uses}
    columns = {}
    for at, each in enumerate(uploads):
        if at in parts and not _is_for("data", each):
            continue
        if len(uploads) == 1 or not operation.takes_tables:
            parts.setdefault(at, "data")
        elif not holds_an_object(each):
            columns[at] = frozenset(columns_in(each))
        else:
            parts.setdefault(at, "reference" if "reference" in uses else "data")
    main = {own for at, own in columns.items() if at in parts}
    if not main and len(set(columns.values())) == 1:
        main = set(columns.values())
    elif not main and columns:
        # Files with the same columns are those of models, and the truth has the rows' order.
        alike = Counter(columns.values())
        ranks = {at: (-len(own), alike[own], uploads[at].title) for at, own in columns.items()}
        parts[min(ranks, key=ranks.__getitem__)] = "data"
    parts = {at: "data" if own in main else "join" for at, own in columns.items()} | parts
    return [each._replace(part=parts[at]) for at, each in enumerate(uploads)]


def inputs_by_use(uploads: Sequence[Upload], ignored: Sequence[str]) -> Inputs:
    """Return the inputs, with the names that the command would give them."""

    def used_as(name: str) -> list[Upload]:
        return [each for each in uploads if _is_for(name, each)]

    if not (main := used_as("data")):
        raise problem("no-rows", "no file is the main table. Choose that use for one.", "/data")
    tables = [input_of(table_name(main[0].title), main, ignored)]
    for each in used_as("join"):
        stem = table_name(each.title).replace("=", "_")  # the command reads NAME=FILE
        names = chain([stem], (f"{stem}_{number}" for number in count(2)))
        taken = [table.name for table in tables]
        tables.append(input_of(next(name for name in names if name not in taken), [each]))
    fields = {name: used_as(name) for name in ("history", "reference")}
    return Inputs(tables, **{name: input_of(name, own) for name, own in fields.items() if own})


def holds_an_object(upload: Upload) -> bool:
    """Return whether the file is a summary or a request, and so has no columns."""
    with naming_source(upload.title):
        return upload.file.source.holds_a_request()


def _is_for(name: str, upload: Upload) -> bool:
    return name in upload.part.split("+")
