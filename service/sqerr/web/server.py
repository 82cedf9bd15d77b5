"""`sqerr serve`: gunicorn, set up in code."""

import gc
import importlib
import os
import shutil
import tempfile
from typing import Any

from gunicorn.app.base import BaseApplication

from sqerr.web.settings import Settings

# Loaded before the workers fork, so that no request waits for an import.
_USED_LATER = ("pyarrow.compute", "scipy.linalg", "scipy.optimize", "scipy.special")


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, metrics_folder: str) -> None:
        self._settings, self._metrics_folder = settings, metrics_folder
        super().__init__()

    def load_config(self) -> None:
        settings = self._settings
        host = settings.host.strip("[]")
        options = {
            "bind": f"[{host}]:{settings.port}" if ":" in host else f"{host}:{settings.port}",
            "workers": settings.workers,
            "worker_class": "asgi",
            "asgi_lifespan": "off",
            # The C parser drops a kept-alive connection whose next large request comes early.
            "http_parser": "python",
            "preload_app": True,
            "timeout": int(settings.body_timeout) + 60,
            "graceful_timeout": 60,
            "keepalive": 5,
            "secure_scheme_headers": {},  # no answer depends on the scheme
            "limit_request_line": 8190,
            "control_socket_disable": True,  # it needs a home folder
            "on_exit": lambda _: shutil.rmtree(self._metrics_folder, ignore_errors=True),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Imported only now: prometheus_client looks for its folder as it loads.
        from sqerr.web.app import create_app
        from sqerr.web.gateway import Gateway

        for module in _USED_LATER:
            importlib.import_module(module)
        app = create_app(self._settings)
        gc.freeze()  # what is loaded by now is never garbage, and stays shared among the workers
        return Gateway(app, self._settings)


def serve(settings: Settings) -> None:
    # A new, empty folder, or the counters of an earlier run would be added in.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="sqerr-metrics-")
    _Server(settings, folder).run()
