"""Read the dates of every batch in the format that their whole column shows."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, get_args

from sqerr.evaluation.segmenting.columns import Period
from sqerr.schema.labels import Labels
from sqerr.schema.times import Times
from sqerr.tables.batches import Batch
from sqerr.tables.columns import Column

DateFormats = Mapping[str, str | None]  # by the column's pointer


def find_formats(batches: Iterator[Batch]) -> DateFormats:
    """Return the format of each column of dates."""
    from sqerr.schema.labels.measures import find_day_formats

    first = next(batches)
    columns = (each for batch in chain([first], batches) for each in _date_columns(batch))
    with first.naming_faults():
        return find_day_formats((column.pointer, labels.column) for column, labels in columns)


def with_dates_read(batch: Batch, formats: DateFormats) -> dict[str, Any]:
    """Return the batch's fields, with its dates read in the formats of their whole columns."""
    fields = dict(batch.fields)
    for column, labels in _date_columns(batch):
        day_format = formats.get(column.pointer)
        if column.role == "time":
            fields[column.field] = Times.read(labels.column, day_format, column.pointer)
        elif day_format:
            from sqerr.schema.labels.measures import iso_texts

            dates = Labels(iso_texts(labels.column, day_format))
            fields[column.field] = {**fields[column.field], column.name: dates}
    return fields


def times_in(fields: Mapping[str, Any], name: str) -> Times:
    """Return a field as times, read by the request's `time_format` if it has one."""
    values, pattern = fields[name], fields.get("time_format")
    if isinstance(pattern, str) and not isinstance(values, Times):
        from sqerr.schema.labels.dates import check_pattern
        from sqerr.schema.labels.measures import iso_texts

        values = iso_texts(Labels.of(values, f"/{name}").column, check_pattern(pattern))
    return Times.of(values, f"/{name}")


def _date_columns(batch: Batch) -> Iterator[tuple[Column, Labels]]:
    if batch.fields.get("time_format"):  # the request reads those itself
        return
    bins = batch.fields.get("bins")
    for column in batch.columns:
        if column.role == "time":
            yield column, batch.fields[column.field]
        elif column.role == "segment" and isinstance(bins, Mapping):
            rule = bins.get(column.name)
            if isinstance(rule, str) and rule in get_args(Period):
                yield column, batch.fields[column.field][column.name]
