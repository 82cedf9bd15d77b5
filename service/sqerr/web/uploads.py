"""The parts of a multipart/form-data body, as the main table and those to join to it."""

import io
from collections.abc import Iterator
from dataclasses import replace

from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder, NeedData

from sqerr.errors import clipped, naming_source, problem, quoted
from sqerr.server.access import body_too_large
from sqerr.server.settings import Settings
from sqerr.server.wsgi import Environ
from sqerr.tables.opening import Input, table_name
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.listing import is_empty_error_file
from sqerr.tables.storage.sources import EXTENSIONS, MEDIA_TYPES, Source, extension_of, text_codec
from sqerr.web.bodies import read_body, read_up_to_limit

MULTIPART = "multipart/form-data"
# A form or a generated client has one field for all its files, so their own names tell them apart.
FILES_FIELD = "files"
MAX_PARTS = 100
_CHUNK_BYTES = 2**16


def read_uploads(
    environ: Environ, boundary: str, settings: Settings, *, is_joined: bool
) -> list[Input]:
    """Return the tables of a form. Parts of one name are the files of one table."""
    tables: dict[str, list[FileTable]] = {}
    size, ignored = 0, []
    for upload in _parts(read_body(environ, settings), boundary):
        title = clipped(upload.filename or upload.name or "", 200)
        if is_empty_error_file(title, len(_content_of(upload))):
            ignored.append(title)
            continue
        with naming_source(title):
            source = within_limits(_source_of(upload), environ, settings).telling_lines_from_json()
        assert isinstance(source.content, bytes | bytearray)
        size += len(source.content)
        if size > settings.max_body:
            raise body_too_large(settings, " after gzip")
        name = table_name(title) if upload.name == FILES_FIELD and is_joined else upload.name
        tables.setdefault(name or "", []).append(FileTable(source, title))
    if not tables:
        raise problem("no-rows", "the form has no file. Add one, as with curl -F data=@rows.csv.")
    return [
        Input(name, files, titles=[file.name or "" for file in files], ignored=ignored)
        for name, files in tables.items()
    ]


def within_limits(source: Source, environ: Environ, settings: Settings) -> Source:
    """Return the source with all that a reader would expand at once expanded, up to the limit."""
    if source.is_gzipped:
        with replace(source, encoding="utf-8").open_text() as stream:
            content = read_up_to_limit(stream, environ, settings, " after gzip")
        source = replace(source, content=content, is_gzipped=False)
    if source.format == "json" and source.encoding != "utf-8":
        with source.open_text() as stream:
            source = Source(read_up_to_limit(stream, environ, settings, " in UTF-8"), "json")
    return source


def _parts(body: bytearray, boundary: str) -> list[FileStorage]:
    """Return the parts as bytes. Werkzeug's own parser makes text of one with no file name."""
    parts: list[FileStorage] = []
    try:
        for event in _events(body, boundary):
            if isinstance(event, Field | File):
                # In memory, as the body was: the service writes no caller's data to disk.
                filename = getattr(event, "filename", None)
                parts.append(FileStorage(io.BytesIO(), filename, event.name, headers=event.headers))
            elif isinstance(event, Data):
                parts[-1].stream.write(event.data)
    except RequestEntityTooLarge:
        detail = f"the form's parts are over the limit of {MAX_PARTS}. Send fewer files."
        raise problem("too-large", detail) from None
    except ValueError:
        detail = (
            "the form is damaged or cut short. Send it whole, with its boundary in Content-Type."
        )
        raise problem("unreadable-body", detail) from None
    # A browser sends a part with no name and no content for a file that was not chosen.
    return [part for part in parts if part.filename or _content_of(part)]


def _events(body: bytearray, boundary: str) -> Iterator[object]:
    decoder = MultipartDecoder(boundary.encode(errors="replace"), max_parts=MAX_PARTS)
    start = 0
    while not isinstance(event := decoder.next_event(), Epilogue):
        if isinstance(event, NeedData):
            decoder.receive_data(bytes(body[start : start + _CHUNK_BYTES]) or None)
            start += _CHUNK_BYTES
        yield event


def _source_of(upload: FileStorage) -> Source:
    """The extension comes first, since browsers call CSV a workbook, and Parquet just bytes."""
    kind = EXTENSIONS.get(extension_of(upload.filename or "")) or MEDIA_TYPES.get(upload.mimetype)
    encoding = text_codec(upload.mimetype_params.get("charset", "utf-8"))
    content = _content_of(upload)
    source = Source.by_content(content, kind, encoding)
    is_one_line = source.format == "csv" and b"\n" not in content and b"\r" not in content
    if is_one_line and not (upload.filename or source.is_gzipped):
        detail = (
            f"the part {quoted(upload.name or '')} is no file. Send a file as with "
            "curl -F NAME=@FILE, and put options in the query string."
        )
        raise problem("invalid-value", detail)
    return source


def _content_of(upload: FileStorage) -> bytes:
    assert isinstance(upload.stream, io.BytesIO)
    return upload.stream.getvalue()
