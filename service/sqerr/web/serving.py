"""`sqerr serve` runs the Flask app in sqerr's own server."""

from importlib import import_module

from sqerr.server import arbiter
from sqerr.server.gateway import Gateway
from sqerr.server.settings import Settings
from sqerr.web.app import create_app
from sqerr.web.instant import is_instant

# Loaded before the workers fork, so that no request waits for an import.
_USED_LATER = (
    "pyarrow.compute",
    "pyarrow.csv",
    "pyarrow.parquet",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.special",
)


def serve(settings: Settings) -> None:
    """Serve the operations over HTTP until a signal stops the server."""
    for module in _USED_LATER:
        import_module(module)
    app = create_app(settings)
    arbiter.run(Gateway(app, settings, app.extensions["telemetry"], is_instant))
