"""Where the arithmetic happens."""

from dataclasses import dataclass

from sqerr.engine.service import Http
from sqerr.operations.base import Operation, refusing_overflow
from sqerr.operations.reducer import RequestT, ResultT
from sqerr.schema.results import Note, note


class Here:
    """This executor computes in this process."""

    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        """Return the operation's answer to the request."""
        return operation.run(request)


class WithinLimits(Here):
    """This executor computes in a service's worker, which has other callers too."""

    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        """Return the operation's answer, unless the request is over the service's limits."""
        operation.check_service_limits(request)
        return operation.run(request)


@dataclass(frozen=True)
class OnDask(Here):
    """Files are read and reduced on a cluster. The answer is finished here."""

    address: str


@dataclass(frozen=True)
class OnService:
    """Files are read here, and their rows are sent to a service."""

    connection: Http

    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        """Return the service's answer, or this process's if the request may not be sent."""
        if (sent := refusing_overflow(operation.to_send, request)) is None:
            return run_instead(operation, request, "A summary needs columns that may not be sent")
        result = self.connection.run(operation, sent)
        if operation.restore:
            refusing_overflow(operation.restore, request, result)
        return result


def run_instead(operation: Operation[RequestT, ResultT], request: RequestT, reason: str) -> ResultT:
    """Return this process's answer in place of a service's, with a note on why."""
    result = operation.run(request)
    result.notes.append(reduced_locally(reason))
    return result


def reduced_locally(reason: str) -> Note:
    """Return the note for an answer that a service was asked for, but did not give."""
    return note("reduced-locally", None, f"{reason}, so the answer comes from this process.")


Executor = Here | OnService
