"""A gunicorn worker that runs uvicorn, and drops the callers that have stalled."""

import asyncio
import os
import socket
import sys
import time
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
import uvloop
from gunicorn.workers import base

from sqerr.server.connection import Connection

_SWEEP_SECONDS = 0.25
_PATIENCE_WHEN_STOPPING = 3  # seconds, so that a stalled socket does not hold up a shutdown
# The kernel would take megabytes of an answer at a time, and a slow reader would seem stalled.
_KERNEL_BYTES = 128 * 1024
# Linux's number, for Pythons that are built against headers too old to name it, as conda's are.
_TCP_NOTSENT_LOWAT = getattr(socket, "TCP_NOTSENT_LOWAT", 25)


class Worker(base.Worker):  # type: ignore[misc]
    """A worker is one process, with one event loop for all its connections."""

    metrics_row: int

    def run(self) -> None:
        """Serve until the worker is told to stop."""
        # Beside long work, a small request waits this long whenever it needs the interpreter back.
        sys.setswitchinterval(0.001)
        for listener in self.sockets:
            with suppress(OSError):  # a sandbox's kernel may lack the option
                listener.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, _KERNEL_BYTES)
        with self.wsgi.telemetry.log.in_background():
            uvloop.run(self._serve())

    def handle_quit(self, *_: Any) -> None:
        """Stop at once. SystemExit would be caught by uvicorn, and would wait for the threads."""
        time.sleep(0.1)  # for the last lines of the log
        os._exit(0)

    async def _serve(self) -> None:
        connections: set[Connection] = set()
        config = uvicorn.Config(
            self.wsgi,
            http=partial(Connection, connections),  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            interface="asgi3",
            proxy_headers=False,
            server_header=False,
            access_log=False,
            log_config=None,
            log_level="error",
            timeout_keep_alive=self.cfg.keepalive,
        )
        server = uvicorn.Server(config)
        serving = asyncio.create_task(server.serve(self.sockets))
        patience = self.wsgi.settings.body_timeout
        while not serving.done():
            self.notify()
            if server.should_exit or not self.alive or os.getppid() != self.ppid:
                server.should_exit = True
                patience = min(patience, _PATIENCE_WHEN_STOPPING)
            for connection in list(connections):
                connection.drop_if_stalled(patience)
            await asyncio.wait([serving], timeout=_SWEEP_SECONDS)
        serving.result()
