"""The exception tree, and the catalogue of problems. Neither knows an HTTP status."""

import errno
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

MAX_FAULTS = 20
_LEAST_LIKENESS = 0.75  # of difflib, which two swapped letters of four still have
_MOST_COMPARED = 2000


@dataclass(frozen=True)
class Fault:
    """A fault says what is wrong, and where. `line` counts from 1, and `row` from 0.

    `detail` has the names of fields in backticks, so that the command can show them as flags.
    """

    pointer: str
    detail: str
    line: int | None = None
    row: int | None = None
    column: str | None = None
    source: str | None = None

    @property
    def field(self) -> str:
        """Return the request's field that the fault is in."""
        return field_of(self.pointer)

    @property
    def place(self) -> str:
        """Return the place in the caller's file, or else the JSON pointer."""
        parts = [
            None if self.line is None else f"line {self.line}",
            None if self.row is None else f"row {self.row}",
            None if self.column is None else f"column {quoted(self.column)}",
        ]
        inside = ", ".join(filter(None, parts)) or self.pointer
        return ", ".join(filter(None, [self.source, inside]))

    def __str__(self) -> str:
        return f"{self.place}: {self.detail}" if self.place else self.detail


class SqerrError(Exception):
    """Every failure is one of these. `code` names the problem, and `errors` lists the places."""

    def __init__(self, code: str, errors: Sequence[Fault]) -> None:
        super().__init__(code, errors)
        self.code, self.errors = code, list(errors)

    def __str__(self) -> str:
        return str(self.errors[0])


class UnreadableError(SqerrError):
    """The body or file is malformed or cut short."""


class UnauthorizedError(SqerrError):
    """The token is wrong or absent."""


class LimitError(SqerrError):
    """The input is past a stated limit."""


class UnsupportedMediaError(SqerrError):
    """The format or encoding is unknown."""


class InvalidInputError(SqerrError, ValueError):
    """The input is readable, but unusable."""


class BusyError(SqerrError):
    """The service has no room for the request now."""


class ServiceError(SqerrError):
    """The service could not be reached, or failed, or a disk is full."""


class GateFailedError(SqerrError):
    """A result's gate did not pass. `errors` has the reason for each rule that failed."""

    def __str__(self) -> str:
        return "\n".join(f"{f.field}: {f.detail}" if f.field else f.detail for f in self.errors)


NOT_THE_INPUT = (ServiceError, BusyError, UnauthorizedError)


class Problem(NamedTuple):
    """An entry of the catalogue explains one error code."""

    kind: type[SqerrError]
    title: str
    cause: str
    cure: str


PROBLEMS = {
    "unreadable-body": Problem(
        UnreadableError,
        "The body cannot be read",
        "The body is malformed, was cut short, or is not in the format or encoding it declares.",
        "Send it whole, with the right Content-Type. In JSON, write null in place of NaN.",
    ),
    "unauthorized": Problem(
        UnauthorizedError,
        "The token is wrong or absent",
        "This service was started with a token.",
        "Send the header Authorization: Bearer TOKEN.",
    ),
    "too-large": Problem(
        LimitError,
        "The request is over a limit",
        "The body, the values in it, or the work it asks for is past a stated limit.",
        "Send less. To evaluate any number of rows, send parts to summarize, then merge them.",
    ),
    "unsupported-media-type": Problem(
        UnsupportedMediaError,
        "The format is not supported",
        "The Content-Type, its charset or the Content-Encoding is unknown to this operation.",
        "Use a media type that /openapi.yaml lists, either plain or under gzip.",
    ),
    "invalid-value": Problem(
        InvalidInputError,
        "A value is not valid",
        "A field is absent, has the wrong type, or is outside its range.",
        "Correct the value at each pointer. Numbers are finite, and are not in quotes.",
    ),
    "unknown-field": Problem(
        InvalidInputError,
        "A field is unknown",
        "The request has a field that this operation lacks. Ignoring it could hide a typing error.",
        "Correct its name or remove it.",
    ),
    "shape-mismatch": Problem(
        InvalidInputError,
        "The arrays do not line up",
        "Fields differ in their number of rows or columns, or a matrix is ragged.",
        "Give every field one row for each observation. Nothing is broadcast.",
    ),
    "missing-value": Problem(
        InvalidInputError,
        "A value is missing",
        "A numeric field holds null, NaN, NA or an empty cell, or a cluster is blank.",
        'Fill it in, or set missing to "drop" to leave such rows out and count them.',
    ),
    "no-rows": Problem(
        InvalidInputError,
        "No row is usable",
        "The data is empty, every row was dropped, or every weight is zero.",
        "Send at least one complete row of positive weight.",
    ),
    "out-of-domain": Problem(
        InvalidInputError,
        "A value is outside its domain",
        "A weight is negative, a spread is not positive, or a probability is not between 0 and 1.",
        "Correct the value at each pointer.",
    ),
    "conflicting-fields": Problem(
        InvalidInputError,
        "The fields do not go together",
        "Two fields exclude each other, or an option needs a field that is absent.",
        "Remove one of them, or add the field that is needed.",
    ),
    "overflow": Problem(
        InvalidInputError,
        "A result is outside the range of float64",
        "A figure would be above 1.8e308, or below 2.2e-308 without being zero.",
        "Rescale the data or the weights.",
    ),
    "unknown-column": Problem(
        InvalidInputError,
        "A column is not in the table",
        "A field names a column that the table lacks. A required field defaults to its own name.",
        "Name one of the table's columns, as in ?y_true=price.",
    ),
    "ambiguous-table": Problem(
        InvalidInputError,
        "The table can be read in more than one way",
        "It has an unclear decimal mark, a totals row, two columns of one name, or a ragged row.",
        "Correct the line, or set decimal, delimiter or totals.",
    ),
    "invalid-summary": Problem(
        InvalidInputError,
        "A summary cannot be merged",
        "It has an unknown format or impossible contents, or was made from other fields.",
        "Pass summaries unchanged, all made by summarize from the same fields.",
    ),
    "repeated-rows": Problem(
        InvalidInputError,
        "The same rows are there twice",
        "Two files or summaries hold the same rows, which would count as new evidence.",
        "Pass each of them once.",
    ),
    "unmatched-rows": Problem(
        InvalidInputError,
        "The rows cannot be paired",
        "A key is repeated or blank, or the labels of two arrays disagree.",
        "Name the column that tells the rows apart, or put the arrays in one order.",
    ),
    "busy": Problem(
        BusyError,
        "The service is busy",
        "The requests in flight hold as many bytes as a worker accepts.",
        "Retry after the number of seconds in Retry-After.",
    ),
    "not-found": Problem(
        ServiceError,
        "There is nothing at this path",
        "The path is not one that the service has.",
        "See /docs for the operations.",
    ),
    "method-not-allowed": Problem(
        ServiceError,
        "The method is not allowed here",
        "Operations take POST, and everything else takes GET.",
        "Use a method from the Allow header.",
    ),
    "service-failure": Problem(
        ServiceError,
        "The service failed",
        "The fault is in the service or the way to it, not in the request.",
        "Give the operator the X-Request-ID of the response.",
    ),
}


def problem(code: str, detail: str, pointer: str = "") -> SqerrError:
    """Return the error of this code, with one fault."""
    return problems(code, [Fault(pointer, detail)])


def problems(code: str, faults: Iterable[Fault]) -> SqerrError:
    """Return the error of this code, with the first few of the faults."""
    kind = PROBLEMS[code].kind if code in PROBLEMS else ServiceError
    return kind(code, list(islice(faults, MAX_FAULTS)))


class rewording:
    """Change each fault of an error that the input causes in this context."""

    def __init__(self, change: Callable[[Fault], Fault]) -> None:
        self._change = change

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SqerrError) and not isinstance(error, NOT_THE_INPUT):
            raise problems(error.code, map(self._change, error.errors)) from None


@contextmanager
def explaining_a_full_disk(what: str, cure: str = "Free some space.") -> Iterator[None]:
    """Return a context in which a lack of space to write `what` is a plain error."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise problem("service-failure", f"there is no room to write {what}. {cure}") from None


def naming_source(name: str | None) -> rewording:
    """Return a context in which faults that name no file get this one."""
    return rewording(lambda fault: replace(fault, source=fault.source or name))


def field_of(pointer: str) -> str:
    """Return the field that the pointer starts with, or "" for the request as a whole."""
    return pointer.removeprefix("/").partition("/")[0]


def pointer_to(*steps: object) -> str:
    """Return the JSON pointer that takes these steps."""
    escaped = (clipped(str(step)).replace("~", "~0").replace("/", "~1") for step in steps)
    return "".join(f"/{step}" for step in escaped)


def clipped(text: str, limit: int = 60) -> str:
    """Return the text, cut to `limit` characters."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quoted(text: str) -> str:
    """Return a caller's text for a message: short, and with control characters spelled out."""
    return repr(clipped(text))


def enumerated(texts: Sequence[str], limit: int) -> str:
    """Return the first texts and a count of the rest, as in "a, b and 3 more"."""
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def listed(names: Sequence[str], limit: int = 25) -> str:
    """Return the names in quotes, up to the limit, and a count of the rest."""
    shown = [quoted(clipped(name, 40)) for name in names[:limit]]
    return enumerated([*shown, *names[limit:]], limit)


def unknown_field(name: str, known: Sequence[str]) -> SqerrError:
    """Return the error for an unknown field, which suggests a known one if any is near."""
    near = nearest(name, known)
    cure = f"Did you mean {near}?" if near else "Correct its name, or remove it."
    return problem("unknown-field", f"unknown field. {cure}", pointer_to(name))


def nearest(name: str, known: Sequence[str]) -> str | None:
    """Return the known name that this one misspells or shortens, if one is near enough.

    A name of two words may be given by its second, as in `weights` for `sample_weight`.
    """
    spelled = {"".join(_words_of(each)): each for each in reversed(known[:_MOST_COMPARED])}
    wanted = "".join(_words_of(name))
    if found := get_close_matches(wanted, spelled, n=1, cutoff=_LEAST_LIKENESS):
        return spelled[found[0]]
    ends = [
        each
        for each in spelled.values()
        if len(words := _words_of(each)) == 2
        and get_close_matches(wanted, words[1:], cutoff=_LEAST_LIKENESS)
    ]
    return ends[0] if len(ends) == 1 else None


def _words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name[:100].casefold()) or [name[:100]]
