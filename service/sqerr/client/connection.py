"""The client: where its methods run."""

from __future__ import annotations

from typing import Self

from sqerr import engine
from sqerr.client.evaluating import Evaluating
from sqerr.client.explaining import Explaining
from sqerr.client.fitting import Fitting
from sqerr.client.scoring import Scoring
from sqerr.client.sharding import Sharding
from sqerr.client.training import Training
from sqerr.engine.service import Http


class Client(Scoring, Evaluating, Sharding, Explaining, Fitting, Training):
    """Runs the operations on the service at `url`.

    Its methods are the package's functions, with the same arguments, results and exceptions.
    Files are read here, and the columns that are needed are sent. A client can be shared by
    threads, inherited by a forked process, and pickled.

    Parameters
    ----------
    url : str, optional
        The service, such as "http://localhost:8000". Without it, operations run in this process.
    token : str, optional
        The service's bearer token.
    timeout : float, default 300
        The seconds to wait for an answer.
    retries : int, default 6
        How often to try again after a connection error, or an answer that says busy.

    Examples
    --------
    >>> import sqerr
    >>> with sqerr.Client() as client:
    ...     client.score(y_true=[3, 5], y_pred=[1, 5]).mse
    2.0
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 300,
        retries: int = 6,
    ) -> None:
        if url is None:
            self._executor = engine.Here()
        else:
            self._executor = engine.OnService(Http(str(url), token, timeout, retries))

    def close(self) -> None:
        """Close the connections that are kept open between calls."""
        if isinstance(self._executor, engine.OnService):
            self._executor.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
