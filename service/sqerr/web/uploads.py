"""The parts of a multipart/form-data body, as the main table and those to join to it."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder, NeedData

from sqerr.errors import clipped, naming_source, problem, quoted
from sqerr.schema.requests import Request
from sqerr.server.access import body_too_large
from sqerr.server.settings import Settings
from sqerr.server.wsgi import Environ
from sqerr.tables.opening import Input, table_name
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.listing import is_empty_error_file
from sqerr.tables.storage.sources import (
    EXTENSIONS,
    MEDIA_TYPES,
    Format,
    Source,
    extension_of,
    format_of_name,
    text_codec,
)
from sqerr.web.bodies import read_body, read_up_to_limit

MULTIPART = "multipart/form-data"
# A form or a generated client has one field for all its files, so their own names tell them apart.
FILES_FIELD = "files"
MAX_PARTS = 100
_CHUNK_BYTES = 2**16


class Upload(NamedTuple):
    """An upload is one file of a form."""

    part: str
    file: FileTable

    @property
    def title(self) -> str:
        """Return the name of the file, or else of its part."""
        return self.file.name or ""


class Inputs(NamedTuple):
    """These are the files of a request, by what they are for."""

    tables: list[Input]  # the main one, and any to join to it
    history: Input | None = None
    reference: Input | None = None


def read_uploads(
    environ: Environ, settings: Settings, kind: Format | None = None, encoding: str = "utf-8"
) -> tuple[list[Upload], list[str]]:
    """Return the files of a form, and the names of those that were passed over."""
    boundary = parse_options_header(environ.get("CONTENT_TYPE", ""))[1].get("boundary", "")
    uploads, size, ignored = [], 0, []
    for part in _parts(read_body(environ, settings), boundary):
        title = clipped(part.filename or part.name or "", 200)
        if is_empty_error_file(title, len(_content_of(part))):
            ignored.append(title)
            continue
        with naming_source(title):
            source = within_limits(_source_of(part, kind, encoding), environ, settings)
            source = source if kind == "json" else source.telling_lines_from_json()
        assert isinstance(source.content, bytes | bytearray)
        size += len(source.content)
        if size > settings.max_body:
            raise body_too_large(settings, " after gzip")
        uploads.append(Upload(part.name or "", FileTable(source, title)))
    if not uploads:
        raise problem("no-rows", "the form has no file. Add one, as with curl -F data=@rows.csv.")
    return uploads, ignored


def input_of(name: str, uploads: Sequence[Upload], ignored: Sequence[str] = ()) -> Input:
    """Return the table whose files these are."""
    return Input(name, [each.file for each in uploads], [each.title for each in uploads], ignored)


def fields_of_files(model: type[Request]) -> list[str]:
    """Return the fields of the request that a file fills, and no column."""
    takes = {"reference": "reference" in model.model_fields, "history": model.field_with("scale")}
    return [name for name, is_taken in takes.items() if is_taken]


def inputs_by_part(
    model: type[Request], uploads: Sequence[Upload], ignored: Sequence[str], *, is_joined: bool
) -> Inputs:
    """Return the uploads by use. Only a part's name makes a field of it, and never its file's."""
    fields = {}
    for name in fields_of_files(model):
        own = [each for each in uploads if each.part == name]
        if own and (others := [each for each in uploads if each.part != name]):
            fields[name], uploads = input_of(name, own), others
    tables: dict[str, list[Upload]] = {}
    for each in uploads:
        name = table_name(each.title) if each.part == FILES_FIELD and is_joined else each.part
        tables.setdefault(name, []).append(each)
    return Inputs([input_of(name, own, ignored) for name, own in tables.items()], **fields)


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


def _source_of(upload: FileStorage, given: Format | None, encoding: str) -> Source:
    """The extension comes first, since browsers call CSV a workbook, and Parquet just bytes."""
    name = upload.filename or ""
    kind = EXTENSIONS.get(extension_of(name)) or MEDIA_TYPES.get(upload.mimetype)
    kind = format_of_name(name, given) if given else kind
    encoding = text_codec(upload.mimetype_params.get("charset", encoding))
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
