"""gunicorn's main process, set up in code."""

import gc
import logging
from collections import Counter
from typing import Any

from gunicorn.app.base import BaseApplication

from sqerr.server.gateway import Gateway
from sqerr.server.log import stderr_has_room
from sqerr.server.worker import Worker


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        super().__init__()

    def load_config(self) -> None:
        settings = self._gateway.settings
        host = settings.host.strip("[]")
        options = {
            "bind": f"[{host}]:{settings.port}" if ":" in host else f"{host}:{settings.port}",
            "workers": settings.workers,
            "worker_class": Worker,
            "timeout": 80,
            "graceful_timeout": 60,
            "keepalive": 5,
            "control_socket_disable": True,  # it needs a home folder
            "pre_fork": self._choose_metrics_row,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Gateway:
        return self._gateway

    def _choose_metrics_row(self, arbiter: Any, worker: Worker) -> None:
        metrics = self._gateway.telemetry.metrics
        users = Counter(other.metrics_row for other in arbiter.WORKERS.values())
        worker.metrics_row = min(range(metrics.rows), key=lambda row: users[row])
        metrics.use_row(worker.metrics_row)


def run(gateway: Gateway) -> None:
    """Fork the workers, and keep them running until a signal stops the server."""
    for name in ("gunicorn.error", "uvicorn.error", "asyncio"):
        logging.getLogger(name).addFilter(stderr_has_room)
    gc.freeze()  # what is loaded by now is never garbage, and stays shared among the workers
    _Application(gateway).run()
