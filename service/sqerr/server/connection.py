"""One socket: uvicorn's HTTP protocol, with the deadlines and limits that it lacks."""

import asyncio
import re
import time
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

CALLER = "sqerr.caller"  # its key in the state of an ASGI scope
_MAX_HEAD_BYTES = 32 * 1024
_BYTES_A_FIELD = 128  # what Python's objects add to each header
_MAX_PIPELINED_BYTES = 64 * 1024  # then the socket is not read until those requests are answered
# Above what is read ahead of the gateway, so that only a header without an end gets here.
_MAX_UNCLAIMED_BYTES = 2**20
_UPGRADE = re.compile(rb"\A(POST \S++ HTTP/1\.1\r\n(?:[^\r]++\r\n)*?)(?i:upgrade):[^\r]*+\r\n")


class Caller:
    """This records whose turn it is on a connection. The gateway says, and the connection acts."""

    socket: asyncio.Transport

    def __init__(self) -> None:
        self.departure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.awaited_since: float | None = time.monotonic()  # None while the server works
        self.upload: asyncio.Task[Any] | None = None  # to be cancelled if the caller stalls
        self.has_more = True  # of the current body
        self.unanswered = 0  # requests. More than one are pipelined.
        self.unclaimed_bytes = 0

    def sent_a_head(self) -> None:
        """Record that a request's headers have arrived, and start to wait for its body."""
        self.awaited_since = time.monotonic()
        self.has_more = True

    def sent_a_piece(self, is_last: bool) -> None:
        """Record that the gateway has taken a piece of the body."""
        self.has_more = not is_last
        if self.unanswered <= 1:
            self.unclaimed_bytes = 0

    def was_answered(self) -> None:
        """Record that a request is done, and read on if more are pipelined."""
        self.unanswered -= 1
        if self.unanswered == 1:
            self.unclaimed_bytes = 0
        if self.unanswered:
            self.listen()

    def listen(self) -> None:
        """Read on, as only that shows a departure, unless the caller is far ahead."""
        if self.socket.is_closing():
            return
        if self.unanswered > 1 and self.unclaimed_bytes > _MAX_PIPELINED_BYTES:
            self.socket.pause_reading()
        else:
            self.socket.resume_reading()


class Connection(HttpToolsProtocol):
    """A connection drops a caller that stalls, or whose headers are too long."""

    def __init__(self, registry: set["Connection"], app_state: dict[str, Any], **rest: Any) -> None:
        self._caller = Caller()
        self._registry = registry
        self._head_bytes = 0
        self._unsent_bytes = 0
        super().__init__(app_state=app_state | {CALLER: self._caller}, **rest)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        """Register the connection, so that the worker checks it for stalls."""
        self._caller.socket = transport
        self._registry.add(self)
        super().connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        """Tell the connection's requests that their caller has left."""
        self._registry.discard(self)
        self._caller.departure.set_result(None)  # uvicorn tells only the last request of a pipeline
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """Parse the bytes, unless too many have come that no request has taken."""
        caller = self._caller
        if not (caller.upload or caller.unclaimed_bytes) and (offer := _UPGRADE.match(data)):
            # Java's client offers HTTP/2 in this way, and httptools would then skip the body.
            data = offer[1] + data[offer.end() :]
        caller.unclaimed_bytes += len(data)
        if caller.unclaimed_bytes > _MAX_UNCLAIMED_BYTES:
            caller.socket.abort()
            return
        super().data_received(data)
        if caller.unanswered > 1:
            caller.listen()

    def on_url(self, url: bytes) -> None:
        """Count the URL towards the limit on headers."""
        self._count_in_head(len(url))
        super().on_url(url)

    def on_header(self, name: bytes, value: bytes) -> None:
        """Count the header towards the limit on headers."""
        self._count_in_head(len(name) + len(value))
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        """Count one more request that awaits its answer."""
        self._head_bytes = 0
        self._caller.unanswered += 1
        super().on_headers_complete()

    def drop_if_stalled(self, patience: float) -> None:
        """Drop the caller if it has kept the server waiting for over `patience` seconds."""
        caller = self._caller
        if caller.awaited_since is None:
            return
        now = time.monotonic()
        unsent_bytes = caller.socket.get_write_buffer_size()
        if unsent_bytes < self._unsent_bytes:  # it is reading its answer
            caller.awaited_since = now
        self._unsent_bytes = unsent_bytes
        if now - caller.awaited_since <= patience:
            return
        if caller.upload:
            caller.upload.cancel()  # the gateway then tells the caller why
        else:
            caller.socket.abort()

    def _count_in_head(self, size: int) -> None:
        self._head_bytes += size + _BYTES_A_FIELD
        if self._head_bytes > _MAX_HEAD_BYTES:
            raise ValueError("the headers are too long")  # uvicorn answers 400
