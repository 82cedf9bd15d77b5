"""Evaluate regression models by squared error.

Each operation is a function that runs in this process, and a method of `Client(url)`, which calls
a service. They take arrays, or a table or files and the names of columns:

    sqerr.score(y_true=[3, 5, 8], y_pred=[2.5, 5, 10])
    sqerr.evaluate("test.parquet", y_true="price", y_pred="new", baseline="old")

What `__all__` lists is the whole public interface.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__version__ = "0.4.0"

if TYPE_CHECKING:
    from sqerr.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Names load on first use, so that the command can set BLAS up before NumPy loads.
        if name.isidentifier() and not name.startswith("_") and find_spec(f"sqerr.{name}"):
            return import_module(f"sqerr.{name}")
        if name == "__all__" or not name.startswith("_"):
            exports = vars(import_module("sqerr.exports"))
            public = {key: value for key, value in exports.items() if not key.startswith("_")}
            globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module 'sqerr' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
