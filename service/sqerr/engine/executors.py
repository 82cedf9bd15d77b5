"""Where the arithmetic happens."""

from dataclasses import dataclass

from sqerr.engine.service import Http
from sqerr.operations.base import Operation, refusing_overflow
from sqerr.operations.reducer import RequestT, ResultT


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
        """Return the service's answer to the request."""
        result = self.connection.run(operation, request)
        if operation.restore:
            refusing_overflow(operation.restore, request, result)
        return result


Executor = Here | OnService
