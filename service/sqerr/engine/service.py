"""Where a validated request runs."""

import random
import time
from typing import TYPE_CHECKING, Any, Protocol

import orjson

from sqerr.engine.encoding import encode
from sqerr.errors import Fault, SqerrError, clipped, problem, problems, quoted
from sqerr.operations.base import Operation
from sqerr.operations.reducer import RequestT, ResultT

if TYPE_CHECKING:
    import requests

_CONNECT_SECONDS = 10
_LONGEST_PAUSE = 30
# For answers from a proxy, which are not problem documents.
_CODES = {401: "unauthorized", 413: "too-large", 503: "busy"}


class Transport(Protocol):
    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT: ...
    def close(self) -> None: ...


class InProcess:
    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        return operation.run(request)

    def close(self) -> None:
        """It holds nothing."""


class Http:
    """Every operation is a pure function, so any request is safe to repeat."""

    def __init__(self, url: str, token: str | None, timeout: float = 300, retries: int = 6) -> None:
        import requests

        if not url.startswith(("http://", "https://")):
            raise problem("invalid-value", f"{quoted(url)} must start with http:// or https://.")
        self._url, self._timeout, self._retries = url.rstrip("/"), timeout, retries
        self._session = requests.Session()
        if token:
            if not token.strip().isprintable():
                raise problem("invalid-value", "the token holds a control character. Remove it.")
            self._authorization = f"Bearer {token.strip()}".encode()
            self._session.auth = self._authorize  # a session header would lose to ~/.netrc

    def run(self, operation: Operation[RequestT, ResultT], request: RequestT) -> ResultT:
        response = self._post(operation.name, request)
        if response.status_code != 200:
            raise _as_error(response)
        try:
            return operation.result.model_validate(orjson.loads(response.content))
        except ValueError:
            raise problem("service-failure", "the answer is not sqerr's. Check the URL.") from None

    def close(self) -> None:
        self._session.close()

    def _authorize(self, request: Any) -> Any:
        request.headers["Authorization"] = self._authorization
        return request

    def _post(self, name: str, request: Any) -> "requests.Response":
        import requests

        body, attempt = encode(request), 0
        while True:
            pause = 0.1 * 2**attempt
            try:
                response = self._session.post(
                    f"{self._url}/v1/{name}",
                    body.content,
                    params=body.query,
                    headers={"Content-Type": body.media_type, "Accept": "application/json"},
                    timeout=(min(_CONNECT_SECONDS, self._timeout), self._timeout),
                    allow_redirects=False,
                )
                if response.status_code != 503 or attempt >= self._retries:
                    return response
                asked = response.headers.get("Retry-After", "")
                pause += int(asked) if asked.isdecimal() else 0
            except requests.RequestException as error:
                # The second is a connection that broke while the answer was on its way.
                broken = requests.ConnectionError, requests.exceptions.ChunkedEncodingError
                if not isinstance(error, broken) or attempt >= self._retries:
                    host = self._url.rpartition("@")[2]
                    detail = f"no answer from {host} ({type(error).__name__}). Is sqerr there?"
                    raise problem("service-failure", detail) from error
            # Jitter keeps clients that were refused together from returning together.
            time.sleep(min(pause * random.uniform(1, 1.5), _LONGEST_PAUSE))
            attempt += 1


def _as_error(response: "requests.Response") -> SqerrError:
    try:
        document = orjson.loads(response.content)
        faults = [_as_fault(**entry) for entry in document["errors"]]
        return problems(
            document["type"].rpartition("/")[2], faults or [Fault("", document["detail"])]
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        detail = f"the service answered {response.status_code}: {clipped(response.text, 200)!r}"
        return problem(_CODES.get(response.status_code, "service-failure"), detail)


def _as_fault(pointer: str, detail: str, **place: Any) -> Fault:
    """A place in a table would be one in the client's own encoding, which the caller never saw."""
    placed = Fault("", detail, row=place.get("row"), column=place.get("column"))
    return Fault(pointer, detail.removeprefix(f"{placed.place}: "))
