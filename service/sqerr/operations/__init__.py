"""One file for each operation: its request, its result, and the function between them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqerr.operations.base import Operation

NAMES = (
    "score",
    "evaluate",
    "compare",
    "summarize",
    "merge",
    "gradient",
    "best-constant",
    "ols",
    "decompose",
    "bias-variance",
    "gaussian-nll",
    "gradient-descent",
    "robust-fit",
    "validation-curve",
)


def operation_named(name: str) -> Operation[Any, Any]:
    """Return an operation, loading only its module so that a command starts quickly."""
    module = name.replace("-", "_")
    operation: Operation[Any, Any] = getattr(import_module(f"{__name__}.{module}"), module.upper())
    return operation


OPERATIONS: tuple[Operation[Any, Any], ...]  # all of them, loaded on first use

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "OPERATIONS":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return tuple(map(operation_named, NAMES))
