"""Where a table's bytes come from, and in which format."""

import codecs
import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from sqerr.errors import SqerrError, problem, quoted

Format = Literal["json", "csv", "tsv", "jsonl", "parquet", "arrow"]

MEDIA_TYPES: dict[str, Format] = {
    "application/json": "json",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/x-ndjson": "jsonl",
    "application/vnd.apache.parquet": "parquet",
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


class Piece(NamedTuple):
    """Some rows of the wanted columns, as pyarrow arrays in the order of the query."""

    columns: list[Any]
    lines: Sequence[int] | None = None  # in a text file, the line on which each row starts


@dataclass(frozen=True)
class Source:
    content: Path | memoryview
    format: Format
    encoding: str = "utf-8"
    is_gzipped: bool = False
    row_groups: range | None = None  # a part of a Parquet file
    on_open: Callable[[Any], None] | None = None  # gets the raw stream, to follow its position

    @classmethod
    def of_file(cls, path: Path, kind: Format | None, encoding: str) -> "Source":
        name = path.name.lower()
        suffix = Path(name.removesuffix(".gz")).suffix
        if suffix in (".xlsx", ".xls", ".xlsm", ".ods"):
            raise problem("unsupported-media-type", SAVE_AS_CSV)
        if not (kind := kind or EXTENSIONS.get(suffix)):
            detail = f"its extension is none of {' '.join(EXTENSIONS)}. Name one with --format."
            raise problem("unsupported-media-type", detail)
        return cls(path, kind, encoding, name.endswith(".gz"))

    @contextmanager
    def open_text(self) -> Iterator[IO[bytes]]:
        """The content as UTF-8."""
        with self._open() as stream:
            if text_codec(self.encoding) in ("utf-8", "utf-8-sig"):
                yield stream
            else:
                yield _Utf8Reader(io.TextIOWrapper(stream, self.encoding, newline=""))  # type: ignore[misc]

    @contextmanager
    def open_seekable(self) -> Iterator[Any]:
        import pyarrow as pa

        with self._open() as stream, ExitStack() as stack:
            if self.is_gzipped:
                plain = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, plain)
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

        is_file = isinstance(self.content, Path)
        try:
            with pa.OSFile(str(self.content)) if is_file else pa.BufferReader(self.content) as raw:
                if self.on_open:
                    self.on_open(raw)
                yield gzip.GzipFile(fileobj=raw, mode="rb") if self.is_gzipped else raw
        except GZIP_ERRORS:
            raise broken_gzip() from None
        except UnicodeError:
            raise _wrong_encoding(self.encoding) from None
        except OSError as error:
            raise problem("unreadable-body", f"cannot read it: {error}") from None


class _Utf8Reader:
    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int = -1) -> bytes:
        return self._text.read(size).encode()


def text_codec(encoding: str) -> str:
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
    return problem("unreadable-body", "the gzip data is damaged or cut short. Compress it again.")
