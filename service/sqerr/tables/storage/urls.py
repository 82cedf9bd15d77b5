"""A file or folder behind a URL that fsspec opens.

A URL can hold a password or a signature, and a back end's errors quote it. So only `Url.name` is
ever shown, and every call to a back end, each read included, goes through `Url.attempt`.
"""

import glob
import io
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from http import HTTPStatus
from pathlib import PurePath
from typing import Any, TypeVar
from urllib.parse import quote

from sqerr.errors import SqerrError, clipped, problem
from sqerr.tables.storage.scratch import writing_a_copy

T = TypeVar("T")

_LINK = "::"  # fsspec chains URLs with it, as in zip://a.csv::s3://runs/42.zip
_WEB = re.compile(r"https?:/", re.IGNORECASE)
_SECRETS = re.compile(
    r"""
      (https?:/+) [^/?\#]*@                        # a token may stand alone before the host
    | (:/+) [^/:@]* : [^/?\#]*@                    # a password; abfs://container@account has none
    | (:/+) [^/:@]* : (?!:|\d*(?:[/?]|$)) [^@]*@   # one with a / or ? that was not escaped
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Off the web, a question mark is a wildcard unless a parameter follows it.
_QUERY = re.compile(r"(https?:/[^?#]*)[?#].*|\?[\w.-]+=[^*]*$", re.IGNORECASE | re.DOTALL)
_ORIGIN = re.compile(r"[^/]*/+[^/?#]*")
# What cannot be sent as it stands: a space, a letter outside ASCII, or a % that starts no escape.
_UNSENDABLE = re.compile(r"[^!-~]|%(?![0-9a-fA-F]{2})")
# A signature covers a URL's very bytes, also after a redirect. And a range or a size is one of the
# stored bytes, so those must arrive, and not what they unpack to.
_AS_IT_IS = {
    "encoded": True,
    "headers": {"Accept-Encoding": "identity"},
    "client_kwargs": {"requote_redirect_url": False, "auto_decompress": False},
}
_BACK_ENDS = {
    "s3": "s3fs",
    "gs": "gcsfs",
    "gcs": "gcsfs",
    "az": "adlfs",
    "abfs": "adlfs",
    "http": "aiohttp",
    "https": "aiohttp",
    "sftp": "paramiko",
}


class Url:
    """This is one run's view of a URL. It keeps its listing, and shares its connection."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._listed: dict[str, Any] = {}  # what its folder's listing says of it
        self.is_on_disk = False  # it has been downloaded
        self.name = _QUERY.sub(r"\1", _SECRETS.sub(r"\1\2\3", url))

    def __repr__(self) -> str:
        return f"Url({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Url, (self._url,)

    @property
    def written_path(self) -> PurePath:
        """Return its folders and its name, which are not those of an archive around it."""
        return PurePath(_split_off_archive(self.name)[0])

    def matches(self) -> list["Url"] | None:
        """Return what the glob matches, or None if this is no glob."""
        if not self._has_wildcards:
            return None
        with suppress(SqerrError):
            self.size()
            return None  # a name may hold brackets
        root = self
        while root._has_wildcards and root._steps:
            root = root._parent
        wants_folders = _split_off_archive(self.name)[0].endswith("/")
        return list(root._matching(self.written_path.parts, wants_folders))

    def children(self) -> list["Url"] | None:
        """Return the folder's entries, or None for a file. A web page is a file."""
        return None if self._is_on_the_web else self._entries

    def parents(self) -> Iterator["Url"]:
        """Yield the folders around it, up to the bucket, the host or the archive."""
        if self._is_on_the_web and "?" in self._url:
            return  # a signature is for one file
        folder = self
        while folder._steps > (0 if _split_off_archive(self._url)[1] else 1):
            yield (folder := folder._parent)

    def names_in(self, subfolder: str) -> list[str] | None:
        """Return the names in a subfolder, or None if there is no such folder."""
        # A web server may answer any path with a page, so only a link shows that a folder exists.
        if self._is_on_the_web or "_entries" in vars(self):
            found = [each for each in self._entries or () if each.written_path.name == subfolder]
        else:
            found = [self._child(subfolder, {})]
        entries = found[0]._entries if found else None
        return None if entries is None else [each.written_path.name for each in entries]

    def identity(self) -> Hashable:
        """Return what is equal for two URLs of one file."""
        return self._url.rstrip("/")

    def size(self) -> int:
        """Return the file's size in bytes."""
        if self._listed.get("type") == "file" and self._listed.get("size"):
            return int(self._listed["size"])
        return int(self.attempt(lambda: self._system.size(self._path)) or 0)

    def open(self) -> "_RemoteFile":
        """Open the file to read bytes."""
        return _RemoteFile(self, self.attempt(lambda: self._system.open(self._path, "rb")))

    def attempt(self, call: Callable[[], T]) -> T:
        """Return the result of a call to the back end, or raise an error that holds no secret."""
        try:
            return call()
        except Exception as error:  # each back end has errors of its own
            failure = error if isinstance(error, SqerrError) else self._explained(error)
        raise failure  # out here, since `from None` would still keep the error as the context

    def _explained(self, error: BaseException) -> SqerrError:
        if isinstance(error, ImportError):
            scheme = _scheme_of(self.name.rpartition(_LINK)[2]) or _scheme_of(self.name)
            package = _BACK_ENDS.get(scheme)
            cure = f"Run: pip install {package}" if package else str(error).rstrip(".")
            detail = f"{scheme}:// needs a back end of fsspec. {cure}."
            return problem("unsupported-media-type", detail)
        while isinstance(error, FileNotFoundError) and error.__cause__ and _WEB.search(self._url):
            error = error.__cause__  # fsspec reports any failure of a web server as a missing file
        status = getattr(error, "status", None)
        if isinstance(error, FileNotFoundError) or status == 404:
            return problem("unreadable-body", "there is no such file. Check the path.")
        cause = type(error).__name__
        if isinstance(status, int) and status >= 400:
            phrase = next((known.phrase for known in HTTPStatus if known == status), "")
            cause = f"{status} {phrase}".strip()
        elif self.name == self._url and re.fullmatch(r"[^?@]+", str(error)):
            cause += f": {clipped(str(error), 200)}"
        elif isinstance(error, OSError) and (error.errno or 0) > 0:
            cause += f": {os.strerror(error.errno or 0)}"
        detail = f"the storage did not deliver it ({cause}). Check the URL, and its settings."
        if isinstance(error, PermissionError) or status in (401, 403):
            detail = f"access was denied ({cause}). Check the credentials, which may have expired."
        return problem("unreadable-body", detail)

    @cached_property
    def _connection(self) -> tuple[Any, str]:
        import fsspec

        *outer, store = self._url.split(_LINK)
        options: dict[str, Any] = {}
        if _WEB.match(store):
            store, options = _sendable(store), {_scheme_of(store): _AS_IT_IS}
        if _scheme_of(store):
            # The store's connection is reused, but not its listings of an earlier run.
            system, path = fsspec.url_to_fs(store, **options)
            system.invalidate_cache()
            if _WEB.match(store) and not _serves_ranges(system, path):
                with writing_a_copy():
                    download = tempfile.NamedTemporaryFile(prefix="sqerr-")  # noqa: SIM115
                    weakref.finalize(self, download.close)
                    system.get_file(path, store := download.name)
                options, self.is_on_disk = {}, True
        # Nor is a cache in front of the store, which would still hold an earlier run's files.
        fresh = {link.partition(":")[0]: {"skip_instance_cache": True} for link in outer}
        system, path = fsspec.url_to_fs(_LINK.join([*outer, store]), **fresh, **options)
        return system, path

    @property
    def _system(self) -> Any:
        return self._connection[0]

    @property
    def _path(self) -> str:
        return self._connection[1]

    @property
    def _is_on_the_web(self) -> bool:
        return bool(_WEB.search(_split_off_archive(self._url)[0]))

    @property
    def _has_wildcards(self) -> bool:
        return glob.escape(str(self.written_path)) != str(self.written_path)

    @property
    def _steps(self) -> int:
        return len(self.written_path.parts) - 1

    @cached_property
    def _entries(self) -> list["Url"] | None:
        return None if self._listed.get("type") == "file" else self.attempt(self._list)

    def _list(self) -> list["Url"] | None:
        import fsspec

        if self._is_on_the_web:
            system, path = fsspec.url_to_fs(self._url.rpartition(_LINK)[2])
        else:
            system, path = self._connection
            if self._listed.get("type") != "directory" and not system.isdir(path):
                return None
        lead = path.rstrip("/") + "/" if path else ""
        listing = {entry["name"]: entry for entry in system.ls(path, detail=True)}
        if lead in listing:
            # Keys such as run//a.csv are in a folder without a name, which cannot be listed.
            keys = system.find(path, detail=True).items()
            system.invalidate_cache()  # s3fs has just filed those keys under the wrong folders
            listing |= {k: v for k, v in keys if k.startswith(f"{lead}/") and not k.endswith("/")}
        below = {
            name.removeprefix(lead).rstrip("/"): entry
            for name, entry in listing.items()
            if name.startswith(lead)
        }
        return [self._child(name, below[name]) for name in sorted(below) if name]

    def _matching(self, pattern: tuple[str, ...], wants_folders: bool) -> Iterator["Url"]:
        """Yield the matches. fsspec's glob passes over // and over folders that it may not read."""
        from fsspec.utils import glob_translate

        ends = range(1, len(pattern) + 2)
        starts = [glob_translate("/".join([*pattern, "**"][:end])) for end in ends]
        for entry in self._entries or ():
            path = entry.written_path.as_posix()
            *on_the_way, is_match, is_in_a_match = (re.match(start, path) for start in starts)
            if is_in_a_match or (is_match and (not wants_folders or entry._entries is not None)):
                yield entry
            elif any(on_the_way):
                yield from entry._matching(pattern, wants_folders)

    def _child(self, name: str, listed: dict[str, Any]) -> "Url":
        inner, archive = _split_off_archive(self._url)
        scheme, _, rest = inner.partition("://")
        child = Url(f"{scheme}://{_joined(rest, name)}{archive}")
        child._listed = listed
        child._parent = self
        if not self._is_on_the_web:
            child._connection = self._system, _joined(self._path, name)
        return child

    @cached_property
    def _parent(self) -> "Url":
        inner, archive = _split_off_archive(self._url)
        scheme, _, rest = inner.partition("://")
        rest = rest.rstrip("/")
        parent = Url(f"{scheme}://{rest[: rest.rfind('/') + 1]}{archive}")
        if archive:
            system, path = self.attempt(lambda: self._connection)
            parent._connection = system, path.rstrip("/").rpartition("/")[0]
        return parent


class _RemoteFile(io.BufferedIOBase):
    """An open file. Back ends fetch lazily, so any read can fail with an error of theirs."""

    def __init__(self, url: Url, file: Any) -> None:
        self._attempt = url.attempt
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return bytes(self._attempt(lambda: self._file.read(-1 if size is None else size)))

    read1 = read

    def seek(self, offset: int, whence: int = 0) -> int:
        self._attempt(lambda: self._file.seek(offset, whence))
        return self.tell()  # paramiko's seek returns nothing

    def tell(self) -> int:
        return int(self._attempt(self._file.tell))

    def close(self) -> None:
        super().close()
        self._attempt(self._file.close)


def _sendable(url: str) -> str:
    """Return a web URL with its path and query as they are, but for what must be escaped."""
    import yarl

    origin = _ORIGIN.match(url)
    assert origin
    rest = _UNSENDABLE.sub(lambda found: quote(found[0]), url[origin.end() :])
    return f"{yarl.URL(origin[0])}{rest}"


def _serves_ranges(system: Any, path: str) -> bool:
    """Return whether a web server sends a file's last byte when it is asked for just that."""
    with system.open(path, "rb", cache_type="none") as file:
        try:
            file.seek(-1, os.SEEK_END)
            return len(file.read(1)) == 1
        except ValueError:
            return False


def _scheme_of(link: str) -> str:
    return link.partition("://")[0] if "://" in link else ""


def _joined(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if folder else name


def _split_off_archive(url: str) -> tuple[str, str]:
    """zip://a.csv::runs.zip gives zip://a.csv and ::runs.zip."""
    scheme, separator, rest = url.partition("://")
    path, link, archive = rest.partition(_LINK)
    return scheme + separator + path, link + archive
