"""What can be refused from the headers alone, before any of the body is read."""

import hmac
from hashlib import sha256

from sqerr.errors import SqerrError, problem
from sqerr.server.settings import Settings
from sqerr.server.wsgi import Environ

HEALTH_PATHS = ("/health/live", "/health/ready")
_PUBLIC_PATHS = {*HEALTH_PATHS, "/", "/docs", "/openapi.yaml", "/openapi.json"}


def check_headers(environ: Environ, settings: Settings) -> None:
    """Refuse a request that lacks the token, or that announces too large a body."""
    if settings.token and not _is_public(environ):
        scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        # Digests have one length, so the time taken does not reveal the token's.
        given = sha256(token.strip().encode("latin-1")).digest()
        expected = sha256(settings.token.get_secret_value().strip().encode()).digest()
        if not (hmac.compare_digest(given, expected) and token and scheme.lower() == "bearer"):
            detail = "the token is wrong or absent. Send the header Authorization: Bearer TOKEN."
            raise problem("unauthorized", detail)
    if (declared_length(environ) or 0) > settings.max_body:
        raise body_too_large(settings)


def _is_public(environ: Environ) -> bool:
    """Return whether no token is needed. A body needs one, as it takes room from other callers."""
    path = environ["PATH_INFO"]
    has_body = declared_length(environ) or "HTTP_TRANSFER_ENCODING" in environ
    return not has_body and (path in _PUBLIC_PATHS or path.startswith("/docs/"))


def declared_length(environ: Environ) -> int | None:
    """Return the Content-Length, or None if there is no valid one."""
    length = environ.get("CONTENT_LENGTH", "")
    return int(length[:30]) if length.isdecimal() else None


def body_too_large(settings: Settings, when: str = "") -> SqerrError:
    """Return the error for a body over the limit. `when` says at which stage it went over."""
    detail = (
        f"the body is over the limit of {settings.max_body.human_readable()}{when}. "
        "Send fewer rows at a time, merge summaries in stages, or ask the operator to raise "
        "--max-body."
    )
    return problem("too-large", detail)


def cut_short() -> SqerrError:
    """Return the error for a body that did not arrive whole."""
    return problem("unreadable-body", "the body was cut short, or stalled. Send it whole.")
