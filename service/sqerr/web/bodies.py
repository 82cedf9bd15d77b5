"""A request's body, whole and within the limits."""

import gzip
import io
from typing import IO

import pyarrow as pa
from werkzeug.exceptions import ClientDisconnected
from werkzeug.wsgi import get_input_stream

from sqerr.errors import problem, quoted
from sqerr.schema.limits import BYTES_PER_VALUE, Budget
from sqerr.server.access import body_too_large, cut_short, declared_length
from sqerr.server.lanes import Job
from sqerr.server.settings import Settings
from sqerr.server.wsgi import BUFFERED_BODY, JOB, Environ
from sqerr.tables.storage.sources import GZIP_ERRORS, broken_gzip

_READ_SIZE = 2**20
_MAX_INFLATED_BATCH = 192 * 2**20


class _JobBudget(Budget):
    """Tells the job how large its data turns out, which a compressed body does not show."""

    job: Job

    def expect(self, values: int, pointer: str = "") -> None:
        super().expect(values, pointer)
        self.job.expect((self.spent + values) * BYTES_PER_VALUE)

    def expect_inflated(self, size: int) -> None:
        super().expect_inflated(size)
        self.job.expect(size)


def budget_for(environ: Environ, settings: Settings, max_values: int) -> Budget:
    """Return the limits on what this request's body may expand to."""
    inflated_bytes = min(settings.max_body, _MAX_INFLATED_BATCH)
    if JOB not in environ:
        return Budget(max_values, inflated_bytes)
    budget = _JobBudget(max_values, inflated_bytes)
    budget.job = environ[JOB]
    return budget


def read_body(environ: Environ, settings: Settings) -> bytearray:
    """Return the body, decompressed.

    Leave the bytes unchanged: a request that starts again in another lane reads them anew.
    """
    coding = environ.get("HTTP_CONTENT_ENCODING", "identity").lower()
    if coding not in ("identity", "gzip", "x-gzip"):
        detail = f"cannot read the Content-Encoding {quoted(coding)}. Use gzip, or none."
        raise problem("unsupported-media-type", detail)
    # Taken out of the environ, so that it is freed before the arithmetic starts.
    body: bytearray | None = environ.pop(BUFFERED_BODY, None)
    if body is None:
        body = _read_input(environ, settings)
    if coding == "identity":
        return body
    try:
        return read_up_to_limit(gzip.open(pa.BufferReader(body)), environ, settings, " after gzip")
    except GZIP_ERRORS:
        raise broken_gzip() from None


def _read_input(environ: Environ, settings: Settings) -> bytearray:
    """Flask's own reader would cut a chunked body at the limit, and accept a short one."""
    try:
        body = read_up_to_limit(get_input_stream(environ), environ, settings)
    except (OSError, ClientDisconnected):
        raise cut_short() from None
    if len(body) < (declared_length(environ) or 0):
        raise cut_short()
    return body


def read_up_to_limit(
    stream: IO[bytes] | io.BufferedIOBase, environ: Environ, settings: Settings, when: str = ""
) -> bytearray:
    """Return all bytes of the stream. Refuse more than a body may have."""
    job: Job | None = environ.get(JOB)
    body = bytearray()
    while piece := stream.read(_READ_SIZE):
        if len(body) + len(piece) > settings.max_body:
            raise body_too_large(settings, when)
        if job:
            job.expect(len(body) + len(piece))
            job.reservation.grow(len(piece))
        body += piece
    return body
