"""Settle what depends on the data, such as date formats and bands, before any row is reduced."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sqerr.engine.dates import DateFormats, find_formats, times_in, with_dates_read
from sqerr.errors import InvalidInputError
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request
from sqerr.schema.times import Times
from sqerr.tables.batches import Batch

if TYPE_CHECKING:
    from sqerr.engine.history import History, Scales
    from sqerr.engine.horizons import Horizons

ReadAll = Callable[[], Iterator[Batch]]


@dataclass(frozen=True)
class Plan:
    """A plan turns any batch of a dataset into a request, in the same way for all of them."""

    model: type[Request]
    formats: DateFormats | None = None  # None where one batch has all the rows, and so shows them
    options: Mapping[str, Any] = field(default_factory=dict)  # such as the edges of bands
    horizons: "Horizons | None" = None
    scales: "Scales | None" = None

    @classmethod
    def of_whole(
        cls, operation: Operation[Any, Any], whole: Batch, history: "History | None"
    ) -> "Plan":
        """Return the plan for a batch that has all the rows. Its request settles the rest."""
        plan = cls(operation.request)
        if history is None and "origin" not in whole.fields:
            return plan
        plan = plan._with_horizons(whole, lambda: iter([whole]), history)
        return plan._with_scales(history, lambda: iter([whole]))

    @classmethod
    def of_stream(
        cls,
        operation: Operation[Any, Any],
        first: Batch,
        read_all: ReadAll,
        history: "History | None",
    ) -> "Plan":
        """Return the plan for a stream. All rows are read only if the first do not suffice."""
        assert operation.reducer
        try:
            formats = find_formats(iter([first]))
        except InvalidInputError:  # a later row may show whether the day or the month comes first
            formats = find_formats(read_all())
        plan = cls(operation.request, formats)._with_horizons(first, read_all, history)
        request = plan.request(first)
        with first.naming_faults():
            options = operation.reducer.settle(request, lambda: map(plan.request, read_all()))
        return replace(plan, options=options)._with_scales(history, read_all)

    def request(self, batch: Batch) -> Any:
        """Return the batch as a validated request."""
        with batch.naming_faults():
            fields = self._dated(batch, has_origin=self.horizons is not None)
            if self.horizons:
                fields["segments"] = self.horizons.segments_for(fields)
            scales = self.scales.fields_for(fields) if self.scales else {}
            return self.model.parse({**fields, **self.options, **scales})

    def _dated(self, batch: Batch, *, has_origin: bool) -> dict[str, Any]:
        """Return the batch's fields with their dates read, as far as the plan needs them."""
        fields = (
            dict(batch.fields) if self.formats is None else with_dates_read(batch, self.formats)
        )
        for name in ("origin", "time") if has_origin else ():
            fields[name] = times_in(fields, name)
        return fields

    def _with_horizons(self, first: Batch, read_all: ReadAll, history: "History | None") -> "Plan":
        has_both = all(first.fields.get(name) is not None for name in ("origin", "time"))
        if not (has_both and "origin" in self.model.model_fields):
            return self
        from sqerr.engine.horizons import Horizons

        def rows() -> Iterator[tuple[Times, Times]]:
            for batch in read_all():
                with batch.naming_faults():
                    fields = self._dated(batch, has_origin=True)
                yield fields["origin"], fields["time"]

        return replace(self, horizons=Horizons.of(rows(), history.times if history else None))

    def _with_scales(self, history: "History | None", read_all: ReadAll) -> "Plan":
        return replace(self, scales=history.scales(read_all(), self.request)) if history else self
