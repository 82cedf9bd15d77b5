"""A file and the flags, as the fields of a request."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqerr.cli.flags import flag
from sqerr.data.query import Dialect, TableQuery
from sqerr.data.source import Format, Source
from sqerr.engine.files import Found, find_files
from sqerr.errors import Fault, naming_source, problem, rewording
from sqerr.operations.merge import MergeRequest
from sqerr.schema.json_body import read_document, read_fields
from sqerr.schema.limits import Budget
from sqerr.schema.requests import Request

Fields = tuple[dict[str, Any], AbstractContextManager[None]]
_SIGNATURES: dict[bytes, Format] = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff" * 4: "arrow"}


@dataclass(frozen=True)
class Flags:
    """Those that were given, as a query string would hold them."""

    texts: dict[str, list[str]]
    format: Format | None
    encoding: str

    @classmethod
    def of(cls, model: type[Request], given: Mapping[str, Any]) -> "Flags":
        names = [*model.model_fields, *Dialect.model_fields]
        values = {name: given[name] for name in names if given.get(name) not in (None, ())}
        texts = {n: list(v) if isinstance(v, tuple) else [str(v)] for n, v in values.items()}
        return cls(texts, given.get("format"), given["encoding"])


def is_stream(name: str) -> bool:
    return name == "-" or Path(name).is_fifo() or Path(name).is_char_device()


def find_inputs(patterns: Sequence[str]) -> Found:
    """Streams as they are named, then the files behind the other patterns."""
    streams = [name for name in dict.fromkeys(patterns) if is_stream(name)]
    files = find_files([name for name in patterns if name not in streams])
    return files._replace(names=streams + files.names)


@contextmanager
def opened(name: str, flags: Flags) -> Iterator[Source]:
    """The file of this name. Standard input and pipes are copied, so as to be read twice."""
    path = Path(name)
    if not is_stream(name):
        with naming_source(name):
            if path.is_dir():
                raise problem("unreadable-body", "this is a folder. Name a file, or use evaluate.")
            if not path.is_file():
                raise problem("unreadable-body", "there is no such file. Check the path.")
            source = Source.of_file(path, flags.format, flags.encoding)
        yield source
        return
    with ExitStack() as stack:
        copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="sqerr-"))
        shutil.copyfileobj(
            sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb")), copy
        )
        copy.seek(0)
        is_gzipped = copy.read(2) == b"\x1f\x8b"
        with Source(Path(copy.name), "csv", is_gzipped=is_gzipped).open_text() as stream:
            kind = flags.format or _format_of(stream.read(2**16))
        yield Source(Path(copy.name), kind, flags.encoding, is_gzipped)


def read(source: Source, model: type[Request], flags: Flags) -> Fields:
    """The fields, and a context that words an error in the file's own terms."""
    query = TableQuery.parse(model, flags.texts)
    if source.format != "json":
        from sqerr.data.table import read_table

        table = read_table(source, query, Budget())
        return table.fields, table.places.naming_faults()
    if named := [column.field for column in query.columns if column.field in flags.texts]:
        detail = f"{flag(named[0])} names a column, but a JSON request has none. Leave it out."
        raise problem("conflicting-fields", f"{detail} For JSON Lines, use --format jsonl.")
    with source.open_text() as stream:
        return read_fields(stream.read(), model, Budget()) | query.options, nullcontext()


def read_summaries(names: Sequence[str], flags: Flags) -> Fields:
    """The fields of a merge, from summaries, answers that hold one, or whole requests."""
    fields: dict[str, Any] = {}
    summaries: list[Any] = []
    origins: list[str] = []
    for name in names:
        with opened(name, replace(flags, format="json")) as source, naming_source(name):
            with source.open_text() as stream:
                document = read_document(stream.read())
            if "summaries" in document and isinstance(document["summaries"], list):
                found, fields = document["summaries"], fields | document
            else:
                found = [document.get("summary", document)]
        summaries += found
        origins += [name] * len(found)

    def with_origin(fault: Fault) -> Fault:
        match = re.match(r"/summaries/(\d+)(.*)", fault.pointer)
        return replace(fault, source=origins[int(match[1])], pointer=match[2]) if match else fault

    options = TableQuery.parse(MergeRequest, flags.texts).options
    return fields | options | {"summaries": summaries}, rewording(with_origin)


def _format_of(head: bytes) -> Format:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    first_line = head.removeprefix(b"\xef\xbb\xbf").strip().partition(b"\n")[0].strip()
    if not first_line.startswith(b"{"):
        return "csv"
    has_more = b"\n" in head.strip()
    return "jsonl" if first_line.endswith(b"}") and (has_more or b"[" not in head) else "json"
