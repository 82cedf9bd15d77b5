"""Stored summaries as the fields of a merge."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqerr.errors import Fault, naming_source, problem
from sqerr.schema.json_body import read_document, spend_on_objects
from sqerr.schema.limits import Budget
from sqerr.tables.batches import Batch
from sqerr.tables.opening import Input, ignored_notes
from sqerr.tables.readers.file_table import FileTable

_SUMMARY_POINTER = re.compile(r"(?<!\S)/summaries/(\d+)")


def summaries_in(files: Input, given: Mapping[str, Any], budget: Budget | None = None) -> Batch:
    """Return the request to merge. A file holds a summary, an answer with one, or a request."""
    fields: dict[str, Any] = {}
    summaries: list[Any] = []
    sources: list[str | None] = []
    for table in files.tables:
        with naming_source(table.name):
            if not isinstance(table, FileTable):
                raise problem("invalid-value", "merge takes summaries, not a table of rows.")
            document = _document_in(table, "/summaries", budget)
            if isinstance(document.get("summaries"), list):
                found = document.pop("summaries")
                _add_options(fields, document)
            else:
                found = [document.get("summary", document)]
        summaries += found
        sources += [table.name] * len(found)

    def in_its_file(fault: Fault) -> Fault:
        if fault.field != "summaries" or fault.pointer.count("/") < 2:
            return fault
        _, _, index, *rest = fault.pointer.split("/")
        # A fault may also speak of another summary, as where two hold the same rows.
        detail = _SUMMARY_POINTER.sub(lambda other: str(sources[int(other[1])]), fault.detail)
        pointer = "/".join(["", *rest])
        return replace(fault, source=sources[int(index)], pointer=pointer, detail=detail)

    options = {name: value for name, value in given.items() if value is not None}
    fields = fields | options | {"summaries": summaries}
    return Batch(fields, reword=in_its_file, notes=ignored_notes([files]))


def reference_in(files: Input, budget: Budget | None = None) -> dict[str, Any]:
    """Return the stored summary, or the answer with one, that is the only file of this input."""
    table, *others = files.tables
    if others or not isinstance(table, FileTable):
        detail = "this takes one summary. Merge several, and store that answer."
        raise problem("invalid-value", detail, "/reference")
    with naming_source(table.name):
        return _document_in(table, "/reference", budget)


def _document_in(file: FileTable, pointer: str, budget: Budget | None) -> dict[str, Any]:
    text = file.source.read_text()
    if budget:
        spend_on_objects(memoryview(text), pointer, budget)
    return read_document(text)


def _add_options(fields: dict[str, Any], options: Mapping[str, Any]) -> None:
    """A later file must not loosen an earlier one's rule."""
    for name, value in options.items():
        if fields.setdefault(name, value) != value:
            detail = "an earlier file gives this another value. Keep it in one of them."
            raise problem("conflicting-fields", detail, f"/{name}")
