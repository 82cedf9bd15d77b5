"""Evaluate regression models by squared error, over HTTP or in process."""

from typing import TYPE_CHECKING

from sqerr.errors import (
    BusyError,
    Fault,
    InvalidInputError,
    LimitError,
    ServiceError,
    SqerrError,
    UnauthorizedError,
    UnreadableError,
    UnsupportedMediaError,
)

__version__ = "0.1.0"
__all__ = [
    "BusyError",
    "Client",
    "Fault",
    "InvalidInputError",
    "LimitError",
    "ServiceError",
    "SqerrError",
    "UnauthorizedError",
    "UnreadableError",
    "UnsupportedMediaError",
]

if TYPE_CHECKING:
    from sqerr.client import Client
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line can set BLAS up before NumPy loads.
        if name != "Client":
            raise AttributeError(f"module 'sqerr' has no attribute {name!r}")
        from sqerr.client import Client

        return Client
