"""Runs a validated request on a service."""

import io
import os
import random
import time
from typing import TYPE_CHECKING, Any

import orjson

from sqerr.engine.encoding import Body, encode
from sqerr.errors import Fault, SqerrError, clipped, problem, problems
from sqerr.operations.base import Operation
from sqerr.operations.reducer import RequestT, ResultT
from sqerr.tables.storage.urls import Url

if TYPE_CHECKING:
    import requests

_TRY_AGAIN = {429, 502, 503, 504}
_LONGEST_BACKOFF = 20
_LONGEST_RETRY_AFTER = 120  # seconds, so that a proxy cannot make a caller wait for hours
# For answers from a proxy, which are not problem documents.
_CODES = {401: "unauthorized", 413: "too-large", 429: "busy", 503: "busy"}


class Http:
    """This connection is safe to share among threads and forked processes, and to pickle.

    Every operation is a pure function, so any request is safe to repeat.
    """

    def __init__(self, url: str, token: str | None, timeout: float = 300, retries: int = 6) -> None:
        if not url.startswith(("http://", "https://")):
            raise problem("invalid-value", "the service's URL must start with http:// or https://.")
        if token and not token.strip().isprintable():
            raise problem("invalid-value", "the token holds a control character. Remove it.")
        self._url = url.rstrip("/")
        self._shown_url = Url(self._url).name.rpartition("@")[2]  # without password and query
        self._token = token and token.strip()
        self._timeout = timeout
        self._retries = retries
        # By process. A child that used its parent's sockets would read another caller's answer.
        self._sessions: dict[int, requests.Session] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Http, (self._url, self._token, self._timeout, self._retries)

    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        """Return the service's answer, or raise the error that it sent."""
        response = self._post_until_answered(operation.name, encode(request))
        if response.status_code != 200:
            raise _as_error(response, may_quote="?" not in self._url)
        try:
            return operation.result.model_validate(orjson.loads(response.content))
        except ValueError:
            raise problem("service-failure", "the answer is not sqerr's. Check the URL.") from None

    def close(self) -> None:
        """Close this process's connections."""
        if session := self._sessions.pop(os.getpid(), None):
            session.close()

    def _session(self) -> "requests.Session":
        import requests

        process = os.getpid()
        if process not in self._sessions:
            self._sessions[process] = requests.Session()
        return self._sessions[process]

    def _authorize(self, request: Any) -> Any:
        request.headers["Authorization"] = f"Bearer {self._token}".encode()
        return request

    def _post(self, name: str, body: Body) -> "requests.Response":
        return self._session().post(
            f"{self._url}/v1/{name}",
            # A file is sent in pieces, each with its own time-out. Bytes would get one deadline.
            io.BytesIO(body.content),
            params=body.query,
            headers={"Content-Type": body.media_type, "Accept": "application/json"},
            auth=self._authorize if self._token else None,  # a header would lose to ~/.netrc
            timeout=self._timeout,  # no shorter one to connect: urllib3 uploads under that
            allow_redirects=False,
        )

    def _post_until_answered(self, name: str, body: Body) -> "requests.Response":
        import requests

        attempt = 0
        while True:
            is_last = attempt >= self._retries
            pause = min(0.1 * 2**attempt, _LONGEST_BACKOFF)
            try:
                response = self._post(name, body)
                if is_last or response.status_code not in _TRY_AGAIN:
                    return response
                pause += _seconds_asked(response)
            except (requests.RequestException, ValueError) as error:
                # The second is a connection that broke while the answer was on its way.
                broken = requests.ConnectionError, requests.exceptions.ChunkedEncodingError
                timed_out = isinstance(error, requests.Timeout) or _timed_out(error)
                if is_last or timed_out or not isinstance(error, broken):
                    cause = "Timeout" if timed_out else type(error).__name__
                    break
            # Jitter keeps clients that were refused together from returning together.
            time.sleep(pause * random.uniform(1, 1.5))
            attempt += 1
        # Out here, since the error quotes the URL, and `from None` would keep it as the context.
        detail = f"no answer from {self._shown_url} ({cause}). Is sqerr there?"
        raise problem("service-failure", detail)


def _timed_out(error: object) -> bool:
    """requests calls a time-out within an upload or a download a connection error."""
    from urllib3.exceptions import ReadTimeoutError

    if isinstance(error, TimeoutError | ReadTimeoutError):
        return True
    return isinstance(error, Exception) and any(map(_timed_out, error.args))


def _seconds_asked(response: "requests.Response") -> float:
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        asked = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
    return min(asked, _LONGEST_RETRY_AFTER)


def _as_error(response: "requests.Response", *, may_quote: bool) -> SqerrError:
    try:
        document = orjson.loads(response.content)
        faults = [_as_fault(**entry) for entry in document["errors"]]
        return problems(
            document["type"].rpartition("/")[2], faults or [Fault("", document["detail"])]
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        # A proxy's page may repeat the URL.
        text = f": {clipped(response.text, 200)!r}" if may_quote else "."
        detail = f"the service answered {response.status_code}{text}"
        return problem(_CODES.get(response.status_code, "service-failure"), detail)


def _as_fault(pointer: str, detail: str, **place: Any) -> Fault:
    """A place in a table would be one in the client's own encoding, which the caller never saw."""
    placed = Fault("", detail, row=place.get("row"), column=place.get("column"))
    return Fault(pointer, detail.removeprefix(f"{placed.place}: "))
