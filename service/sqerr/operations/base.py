"""What every operation has. Routes, the OpenAPI document and commands are loops over these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, Generic, TypeVar

import numpy as np
from pydantic import ValidationError

from sqerr.errors import problem
from sqerr.operations.reducer import Reducer, RequestT, ResultT
from sqerr.schema.labels import Labels
from sqerr.schema.limits import MAX_VALUES, SEND_LESS, check_limit
from sqerr.schema.requests import Request, RowsRequest
from sqerr.schema.results import ReportedResult, Result

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Operation(Generic[RequestT, ResultT]):
    """An operation joins a request model, a result model and the function between them."""

    name: str
    request: type[RequestT]
    result: type[ResultT]
    compute: Callable[[RequestT], ResultT]  # its docstring is the operation's documentation
    example: Mapping[str, Any] | Callable[[], Mapping[str, Any]]
    command_example: str
    max_values: int = MAX_VALUES  # these two hold over HTTP only
    max_rows: int = MAX_VALUES
    size_cure: str = SEND_LESS  # for a request that passes them
    reducer: Reducer[RequestT, Any, ResultT] | None = None  # without one, all rows are held at once
    # Gives a service's answer what only the caller's own rows can: the sample that a report draws.
    restore: Callable[[RequestT, ResultT], None] | None = None
    # Returns the request as a service may get it, or None if it must be run in this process.
    to_send: Callable[[RequestT], RequestT | None] = lambda request: request
    # Like `compute`, but without slow figures that neither text nor reports show.
    compute_shown: Callable[[RequestT], ResultT] | None = None
    is_instant: bool = False  # a small body means little work, whatever the options

    @property
    def summary(self) -> str:
        """Return the first paragraph of the operation's documentation."""
        return cleandoc(self.compute.__doc__ or "").partition("\n\n")[0]

    @property
    def description(self) -> str:
        """Return the rest of the operation's documentation."""
        return cleandoc(self.compute.__doc__ or "").partition("\n\n")[2]

    @property
    def example_request(self) -> Mapping[str, Any]:
        """Return the fields of the example."""
        return self.example() if callable(self.example) else self.example

    @property
    def has_report(self) -> bool:
        """Return whether the result can be shown as a report."""
        return issubclass(self.result, ReportedResult)

    @property
    def takes_tables(self) -> bool:
        """Return whether a table can hold the request's data."""
        return bool(self.request.data_fields())

    def check_rows(self, fields: Mapping[str, Any]) -> None:
        """Refuse more rows than a shared worker takes. That needs no look at their values."""
        for name, data in self.request.data_fields().items():
            if data.by_row and isinstance(array := fields.get(name), np.ndarray) and array.ndim:
                check_limit(len(array), self.max_rows, "rows", self.size_cure, f"/{name}")

    def check_service_limits(self, request: RequestT) -> None:
        """Refuse a request that would take a shared worker too much memory or time."""
        for pointer, array in request.row_fields():
            # The search for slices passes over free text.
            if isinstance(array, Labels) and request.role_at(pointer) != "slice":
                array.check_service_limits(
                    pointer, is_grouping=request.role_at(pointer) not in ("id", "key")
                )
        request.check_service_limits()

    def run(self, request: RequestT) -> ResultT:
        """Return the result of a request whose rows are all at hand."""
        result = refusing_overflow(self.compute, request)
        carry_names(request, result)
        return result


def carry_names(request: Request, result: Result) -> None:
    """Copy the names of the request's columns to the result."""
    if isinstance(request, RowsRequest) and request.names:
        result.names = request.names | result.names


def refusing_overflow(compute: Callable[..., Answer], *arguments: Any) -> Answer:
    """Call `compute`, and refuse a result that is infinite. Infinities may arise on the way."""
    try:
        with np.errstate(all="ignore"):
            return compute(*arguments)
    except ValidationError as error:
        if any(item["type"] != "finite_number" for item in error.errors()):
            raise
    except OverflowError:
        pass
    detail = "a result would overflow or underflow float64. Rescale the data or the weights."
    raise problem("overflow", detail)
