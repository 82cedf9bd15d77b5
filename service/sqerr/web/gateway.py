"""Runs the WSGI app on gunicorn's asyncio worker.

Bodies are buffered on the event loop, so a slow client holds no thread. Then each request takes
one of three lanes: health checks and short scores run on the loop itself; other small requests
share two threads; and whatever may need much memory runs one at a time.
"""

import asyncio
import gc
import io
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from sqerr.errors import SqerrError
from sqerr.operations import OPERATIONS
from sqerr.web.access import HEALTH_PATHS, Environ, body_too_large, check_headers
from sqerr.web.bodies import BUFFERED_BODY, REFUSAL, RESERVE, cut_short
from sqerr.web.in_flight import InFlight, Reservation, busy
from sqerr.web.settings import Settings
from sqerr.web.telemetry import STARTED

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_TINY, _SMALL, _INSTANT = 32 * 1024, 256 * 1024, 512 * 1024
_SLOWEST_BYTES_A_SECOND = 64 * 1024
_STALLED = "stalled"
_SEND_SIZE = 2**20
_MAX_WAITING = 256
# Counted while the heavy lane runs, so that no outsized upload is admitted beside its arrays.
_WORKING_BYTES = 32 * 2**20
_INSTANT_PATHS = {f"/v1/{operation.name}" for operation in OPERATIONS if operation.is_instant}


class _Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class _Lane:
    def __init__(self, threads: int) -> None:
        self.executor, self.waiting = ThreadPoolExecutor(threads), 0

    async def run(self, job: Callable[[Environ], _Answer], environ: Environ) -> _Answer:
        self.waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self.executor, job, environ)
        finally:
            self.waiting -= 1


class Gateway:
    def __init__(self, app: Callable[..., Iterable[bytes]], settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._in_flight = InFlight(settings.max_in_flight)
        self._light, self._heavy = _Lane(2), _Lane(1)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        environ, reservation = _environ(scope), Reservation(self._in_flight)
        lane, is_unread = None, True
        try:
            try:
                check_headers(environ, self._settings)
                environ[BUFFERED_BODY] = await self._buffer(receive, reservation)
                is_unread, lane = False, self._lane(environ, reservation)
            except SqerrError as refusal:
                # The app words, logs and counts the refusal. Its traceback would hold the body.
                environ[REFUSAL] = type(refusal)(refusal.code, refusal.errors)
                environ.pop(BUFFERED_BODY, None)
                reservation.set(0)
            if lane is None:
                answer = self._answer(environ)
                await asyncio.sleep(
                    0
                )  # ready requests run back to back, while their code is cached
            else:
                job = self._answer_alone if lane is self._heavy else self._answer
                answer = await lane.run(job, environ)
            if is_unread:
                answer.headers.append((b"connection", b"close"))
            await self._send(answer, send, reservation)
        finally:
            if reservation.held:
                reservation.set(0)
        if is_unread:
            await self._drain(receive, environ[STARTED])

    async def _buffer(self, receive: Receive, reservation: Reservation) -> bytearray:
        body, patience = bytearray(), self._settings.body_timeout
        task, call_later = asyncio.current_task(), asyncio.get_running_loop().call_later
        assert task
        # asyncio.timeout does the same, at a twentieth of a small request's whole cost.
        started, alarm = time.monotonic(), call_later(patience, task.cancel, _STALLED)
        try:
            while (message := await receive())["type"] == "http.request":
                size = len(body) + len(message["body"])
                if size > self._settings.max_body:
                    raise body_too_large(self._settings)
                if size > _TINY:
                    reservation.grow(size - reservation.held)
                body += message["body"]
                if not message["more_body"]:
                    return body
                # Progress buys time, but a trickle does not.
                behind = max(time.monotonic() - started - size / _SLOWEST_BYTES_A_SECOND, 0)
                alarm.cancel()
                alarm = call_later(patience - behind, task.cancel, _STALLED)
        except asyncio.CancelledError as cancelled:
            if cancelled.args != (_STALLED,) or task.uncancel():
                raise
        finally:
            alarm.cancel()
        raise cut_short()

    def _lane(self, environ: Environ, reservation: Reservation) -> _Lane | None:
        size, path = len(environ[BUFFERED_BODY]), environ["PATH_INFO"]
        if path in HEALTH_PATHS:
            return None
        media_type = environ.get("CONTENT_TYPE", "").lower()
        may_expand = "HTTP_CONTENT_ENCODING" in environ or "apache" in media_type
        is_instant = path in _INSTANT_PATHS and media_type == "application/json" and not may_expand
        if is_instant and size <= _INSTANT and _holds_only_vectors(environ[BUFFERED_BODY]):
            return None
        lane = self._heavy if may_expand or size > _SMALL else self._light
        if lane.waiting >= _MAX_WAITING:
            raise busy()
        if lane is self._heavy:
            reservation.grow(size - reservation.held)
        return lane

    def _answer_alone(self, environ: Environ) -> _Answer:
        # Its own reservation, since a thread runs on after its client has gone.
        working = Reservation(self._in_flight, beside=len(environ[BUFFERED_BODY]))
        working.set(_WORKING_BYTES)
        environ[RESERVE] = working.grow
        try:
            answer = self._answer(environ)
            if answer.status != 200:
                gc.collect()  # an exception's frames can hold the arrays in a cycle
            return answer
        finally:
            working.set(0)

    def _answer(self, environ: Environ) -> _Answer:
        start: list[Any] = []
        pieces = self._app(environ, lambda *arguments: start.extend(arguments))
        try:
            body = b"".join(pieces)
        finally:
            if hasattr(pieces, "close"):
                pieces.close()
        headers = [(name.encode(), value.encode("latin-1")) for name, value in start[1]]
        return _Answer(int(start[0][:3]), headers, body)

    async def _send(self, answer: _Answer, send: Send, reservation: Reservation) -> None:
        status, headers, body = answer
        await send({"type": "http.response.start", "status": status, "headers": headers})
        if len(body) <= _TINY:
            await send({"type": "http.response.body", "body": body})
            return
        reservation.set(len(body))
        with suppress(TimeoutError):  # a client that stops reading loses the rest
            for start in range(0, len(body), _SEND_SIZE):
                piece, more = body[start : start + _SEND_SIZE], start + _SEND_SIZE < len(body)
                async with asyncio.timeout(self._settings.body_timeout):
                    await send({"type": "http.response.body", "body": piece, "more_body": more})

    async def _drain(self, receive: Receive, started: float) -> None:
        """Discard the rest of a refused upload. Many clients read no answer until it is sent."""
        patience = self._settings.body_timeout
        if time.monotonic() - started < patience:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    while (await receive()).get("more_body"):
                        pass


def _holds_only_vectors(body: bytearray) -> bool:
    """Two matrices take four brackets. Their columns could be many, and each gets its scores."""
    at = -1
    return any((at := body.find(b"[", at + 1)) < 0 for _ in range(4))


@lru_cache(256)
def _environ_key(header: bytes) -> str:
    key = header.decode("latin-1").upper().replace("-", "_")
    return key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"


def _environ(scope: Message) -> Environ:
    host, port = scope.get("server") or ("localhost", 0)
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode(errors="replace").decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": "HTTP/" + scope["http_version"],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
        STARTED: time.monotonic(),
    }
    for name, value in scope["headers"]:
        key, text = _environ_key(name), value.decode("latin-1")
        environ[key] = f"{environ[key]},{text}" if key in environ else text
    return environ
