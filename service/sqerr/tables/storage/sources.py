"""Where a table's bytes come from, and in which format."""

import codecs
import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import IO, Any, Literal

from sqerr.errors import SqerrError, problem, quoted
from sqerr.tables.storage.locations import Location
from sqerr.tables.storage.scratch import writing_a_copy

Format = Literal["json", "csv", "tsv", "jsonl", "parquet", "arrow"]
Bytes = bytes | bytearray | memoryview

MEDIA_TYPES: dict[str, Format] = {
    "application/json": "json",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/x-ndjson": "jsonl",
    "application/jsonl": "jsonl",
    "application/vnd.apache.parquet": "parquet",
    "application/x-parquet": "parquet",
    "application/vnd.apache.arrow.stream": "arrow",
    "application/vnd.apache.arrow.file": "arrow",
}
EXTENSIONS: dict[str, Format] = {
    ".json": "json",
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "arrow",
    ".arrows": "arrow",
    ".feather": "arrow",
    ".ipc": "arrow",
}
SAVE_AS_CSV = "this is a spreadsheet workbook. Save its sheet as CSV (UTF-8), and use that file."
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
GZIP_SIGNATURE = b"\x1f\x8b"
_SIGNATURES: dict[bytes, Format] = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff" * 4: "arrow"}
_WORKBOOK_EXTENSIONS = (".xlsx", ".xls", ".xlsm", ".ods")
_HEAD_BYTES = 2**16
_STARTS_AN_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\[")
_STARTS_RECORDS = re.compile(rb"\[\s*+[{\]]")


@dataclass(frozen=True)
class Source:
    """A source is a file or some bytes, with the format and the encoding to read it in."""

    content: Location | Bytes
    format: Format
    encoding: str = "utf-8"
    is_gzipped: bool = False
    row_groups: range | None = None  # a part of a Parquet file
    lone_column: str | None = None  # the name for a column of numbers that has no header
    on_open: Callable[[Any], None] | None = None  # gets the raw stream, to follow its position
    # Of one JSON file among several: gives the path of each key that any has, and a value.
    keys_of_all_parts: Callable[[], dict[tuple[str, ...], Any]] | None = None

    @classmethod
    def by_content(cls, content: Location | Bytes, kind: Format | None, encoding: str) -> "Source":
        """Return the source for a pipe or an upload, which has no extension to tell its format."""
        is_gzipped = not isinstance(content, Location) and content[:2] == GZIP_SIGNATURE
        with cls(content, "csv", is_gzipped=is_gzipped)._open() as stream:
            return cls(content, kind or _format_of(stream.read(_HEAD_BYTES)), encoding, is_gzipped)

    def telling_lines_from_json(self) -> "Source":
        """Return it as JSON Lines if it is that. Spark and pandas name those .json too."""
        if self.format != "json":
            return self
        is_lines = _format_of(bytes(self.read_text(_HEAD_BYTES)[:_HEAD_BYTES])) == "jsonl"
        return replace(self, format="jsonl") if is_lines else self

    def holds_a_request(self) -> bool:
        """Return whether it is JSON that starts no array, as a table of records would."""
        return self.format == "json" and not _STARTS_AN_ARRAY.match(self.read_text(_HEAD_BYTES))

    def read_text(self, size: int = -1) -> bytes | bytearray:
        """Return the content as UTF-8, or at least that much. A body in UTF-8 is not copied."""
        is_plain = self.encoding == "utf-8" and not self.is_gzipped
        if is_plain and isinstance(self.content, bytes | bytearray):
            return self.content
        with self.open_text() as stream:
            return stream.read(size) if size >= 0 else stream.read()

    @contextmanager
    def open_text(self) -> Iterator[IO[bytes]]:
        """Open the content as a stream of UTF-8."""
        with self._open() as stream:
            if text_codec(self.encoding) in ("utf-8", "utf-8-sig"):
                yield stream
            else:
                yield _Utf8Reader(io.TextIOWrapper(stream, self.encoding, newline=""))  # type: ignore[misc]

    @contextmanager
    def open_seekable(self) -> Iterator[Any]:
        """Open the content of a binary format, whose reader's failures then mean damage."""
        import pyarrow as pa

        with self._open() as stream, ExitStack() as stack:
            if isinstance(stream, gzip.GzipFile):
                # Unbuffered, as closing it would otherwise fail on a full disk once more.
                with writing_a_copy():
                    plain = stack.enter_context(tempfile.TemporaryFile(buffering=0))
                    with open(plain.fileno(), "wb", closefd=False) as target:
                        shutil.copyfileobj(stream, target)
                plain.seek(0)
                stream = plain
            try:
                yield stream
            except SqerrError:
                raise
            except (pa.ArrowException, OSError, ValueError, KeyError) as error:
                cause = quoted(str(error).partition("\n")[0])
                detail = f"not a whole {self.format.title()} file ({cause}). Write it again."
                raise problem("unreadable-body", detail) from None

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import pyarrow as pa

        content = self.content
        try:
            with (
                content.open() if isinstance(content, Location) else pa.BufferReader(content) as raw
            ):
                if self.on_open:
                    self.on_open(raw)
                stream = raw
                # A web server may pack a packed file once more.
                for _ in range(2 if isinstance(content, Location) else 1):
                    if not self._holds_gzip(stream):
                        break
                    stream = gzip.GzipFile(fileobj=stream, mode="rb")
                yield stream
        except GZIP_ERRORS:
            raise broken_gzip() from None
        except UnicodeError:
            raise _wrong_encoding(self.encoding) from None
        except OSError as error:
            raise problem("unreadable-body", f"cannot read it: {error}") from None

    def _holds_gzip(self, raw: Any) -> bool:
        """A file's name does not tell: a web server or a browser may pack or unpack it."""
        if not isinstance(self.content, Location):
            return self.is_gzipped
        if self.format == "parquet" and not (self.is_gzipped or self.content.is_on_disk):
            return False  # a look at its start would fetch a large block that nothing else needs
        start = raw.read(len(GZIP_SIGNATURE))
        raw.seek(0)
        return bool(start == GZIP_SIGNATURE)


class _Utf8Reader:
    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int = -1) -> bytes:
        return self._text.read(size).encode()


def extension_of(name: str) -> str:
    """Return the extension in lower case, without any .gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_of_name(name: str, given: Format | None = None) -> Format:
    """Return the format that a file's extension names, or else the given one."""
    extension = extension_of(name)
    own = EXTENSIONS.get(extension)
    # .txt says only that it is text, and .json is also written for JSON Lines.
    if given and (own is None or extension == ".txt" or {own, given} == {"json", "jsonl"}):
        return given
    if extension in _WORKBOOK_EXTENSIONS:
        raise problem("unsupported-media-type", SAVE_AS_CSV)
    if extension not in EXTENSIONS:
        detail = (
            f"its extension is none of {' '.join(EXTENSIONS)}, with or without .gz. Name its "
            "`format`. If it is no table, pick the others with a glob, as in 'run/*.csv'."
        )
        raise problem("unsupported-media-type", detail)
    return EXTENSIONS[extension]


def _format_of(head: bytes) -> Format:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    text = head.removeprefix(codecs.BOM_UTF8).strip()
    if _STARTS_RECORDS.match(text):
        return "json"
    if not text.startswith(b"{"):
        return "csv"
    first_line, _, rest = text.partition(b"\n")
    # A lone object is a request if it has arrays.
    looks_like_lines = rest.lstrip().startswith(b"{") if rest else b"[" not in text
    return "jsonl" if looks_like_lines and first_line.rstrip().endswith(b"}") else "json"


def text_codec(encoding: str) -> str:
    """Return Python's name of a text encoding."""
    if encoding.lower() == "binary":  # how `file --mime` and some clients say that they know none
        return "utf-8"
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs that are not for text, such as zip
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        name = ""
    if name in ("", "idna", "punycode"):
        detail = f"unknown text encoding {quoted(encoding)}. Try utf-8, utf-16 or cp1252."
        raise problem("unsupported-media-type", detail)
    return name


def _wrong_encoding(encoding: str) -> SqerrError:
    detail = (
        f"the text is not {encoding}. Name its encoding, such as cp1252 or utf-16, with --encoding "
        "or the charset parameter of Content-Type."
    )
    return problem("unreadable-body", detail)


def broken_gzip() -> SqerrError:
    """Return the error for damaged gzip data."""
    return problem("unreadable-body", "the gzip data is damaged or cut short. Compress it again.")
