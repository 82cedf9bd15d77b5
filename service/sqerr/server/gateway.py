"""Runs a WSGI app under an ASGI server.

Bodies are buffered on the event loop, so a slow client holds no thread. Health checks and instant
requests are then answered on the loop itself, and everything else in the lanes.
"""

import asyncio
import gc
import time
from collections.abc import Awaitable, Callable
from typing import Any

from sqerr.errors import SqerrError
from sqerr.server import wsgi
from sqerr.server.access import (
    HEALTH_PATHS,
    body_too_large,
    check_headers,
    cut_short,
    declared_length,
)
from sqerr.server.connection import CALLER, Caller
from sqerr.server.in_flight import TINY, InFlight, Reservation
from sqerr.server.lanes import Job, Lanes
from sqerr.server.settings import Settings
from sqerr.server.telemetry import Telemetry
from sqerr.server.wsgi import BUFFERED_BODY, INSTANT, JOB, REFUSAL, STARTED, Environ, WsgiApp

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_SLOWEST_BYTES_A_SECOND = 64 * 1024


class Gateway:
    """The gateway is the ASGI app that admits a request, and then calls the WSGI app.

    `is_instant` tells from a request with its body whether the work is sure to be short.
    """

    def __init__(
        self,
        app: WsgiApp,
        settings: Settings,
        telemetry: Telemetry,
        is_instant: Callable[[Environ], bool],
    ) -> None:
        self.settings = settings
        self.telemetry = telemetry
        self._is_instant = is_instant
        self._app = app
        self._in_flight = InFlight(settings.max_in_flight)
        self._lanes = Lanes()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        caller: Caller = scope["state"][CALLER]
        caller.sent_a_head()
        environ = wsgi.environ_of(scope)
        environ[STARTED] = time.monotonic()
        reservation = Reservation(self._in_flight)
        is_read = False
        try:
            try:
                check_headers(environ, self.settings)
                environ[BUFFERED_BODY] = await self._buffer(environ, receive, caller, reservation)
                is_read = True
                caller.awaited_since = None
                answer = await self._answer(environ, caller, reservation)
            except SqerrError as refusal:
                # The app words, logs and counts the refusal. Its traceback would hold the body.
                environ[REFUSAL] = type(refusal)(refusal.code, refusal.errors)
                answer = wsgi.call(self._app, environ)
            environ.pop(BUFFERED_BODY, None)
            if answer is None:
                self.telemetry.record_departure(environ)
                return
            reservation.set(len(answer.body))
            if is_read:
                caller.awaited_since = time.monotonic()
                await _send(answer, send)
            else:
                await _refuse_upload(answer, receive, send, caller)
        finally:
            reservation.set(0)
            caller.was_answered()

    async def _buffer(
        self, environ: Environ, receive: Receive, caller: Caller, reservation: Reservation
    ) -> bytearray:
        body = bytearray()
        caller.upload = asyncio.current_task()
        try:
            while (message := await receive())["type"] == "http.request":
                caller.sent_a_piece(is_last=not message["more_body"])
                size = len(body) + len(message["body"])
                if size > self.settings.max_body:
                    raise body_too_large(self.settings)
                if size > TINY:
                    reservation.grow(size - reservation.held)
                body += message["body"]
                if not caller.has_more:
                    if size < (declared_length(environ) or 0):
                        break  # httptools skips the body after an offer to upgrade
                    environ["CONTENT_LENGTH"] = str(size)  # for the log, if it came in chunks
                    return body
                # Progress buys time, but a trickle does not.
                earned = environ[STARTED] + size / _SLOWEST_BYTES_A_SECOND
                caller.awaited_since = min(time.monotonic(), earned)
        except asyncio.CancelledError:
            caller.has_more = False  # the connection has found it stalled
        finally:
            caller.upload = None
        raise cut_short()

    async def _answer(
        self, environ: Environ, caller: Caller, reservation: Reservation
    ) -> wsgi.BufferedResponse | None:
        """Return the response, or None if the caller has left."""
        environ[INSTANT] = self._is_instant(environ)
        if environ[INSTANT] or environ["PATH_INFO"] in HEALTH_PATHS:
            return wsgi.call(self._app, environ)
        caller.listen()
        job = Job(self._lanes, len(environ[BUFFERED_BODY]), reservation, caller.departure)

        def attempt() -> wsgi.BufferedResponse:
            own = environ | {JOB: job}
            if not job.may_start_again:
                del environ[BUFFERED_BODY]  # so that it is freed before the arithmetic starts
            answer = wsgi.call(self._app, own)
            if answer.status != 200 and not job.may_start_again:
                gc.collect()  # an exception's frames can hold the arrays in a cycle
            return answer

        return await job.run(attempt)


async def _send(answer: wsgi.BufferedResponse, send: Send) -> None:
    is_large = len(answer.body) > TINY
    await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
    await send({"type": "http.response.body", "body": answer.body, "more_body": is_large})
    if is_large:
        await send({"type": "http.response.body"})  # returns once the caller has taken the answer


async def _refuse_upload(
    answer: wsgi.BufferedResponse, receive: Receive, send: Send, caller: Caller
) -> None:
    """Answer, then discard the rest of the upload. Many clients read nothing until it is sent."""
    headers = [*answer.headers, (b"connection", b"close")]
    await send({"type": "http.response.start", "status": answer.status, "headers": headers})
    await send({"type": "http.response.body", "body": answer.body, "more_body": True})
    while caller.has_more:
        message = await receive()
        caller.sent_a_piece(is_last=not message.get("more_body"))
    await send({"type": "http.response.body"})
