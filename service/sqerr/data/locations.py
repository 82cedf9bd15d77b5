"""Where a file is: on this machine, or behind a URL that fsspec opens."""

import glob
import os
import re
import tempfile
import weakref
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from sqerr.errors import SqerrError, clipped, problem

_URL = re.compile(r"[a-zA-Z][\w+.:-]+://")
_LINK = "::"  # fsspec chains URLs with it, as in zip://a.csv::s3://runs/42.zip


@dataclass(frozen=True)
class LocalPath:
    name: str  # as the caller wrote it
    path: Path  # absolute, as a Dask worker has another working folder

    @classmethod
    def of(cls, name: str) -> "LocalPath":
        return cls(name, Path(name).expanduser().absolute())

    @property
    def written_path(self) -> PurePath:
        return PurePath(self.name)

    def matches(self) -> list["LocalPath"] | None:
        """None if this is no glob."""
        if glob.escape(self.name) == self.name or os.path.lexists(self.path):
            return None
        found = glob.glob(os.path.expanduser(self.name), recursive=True, include_hidden=True)
        return [self.of(name) for name in sorted(found)]

    def children(self) -> list["LocalPath"] | None:
        """None if this is no folder."""
        if not self.path.is_dir():
            return None
        return [self.of(os.path.join(self.name, entry)) for entry in sorted(os.listdir(self.path))]

    def identity(self) -> Hashable:
        status = self.path.stat()
        # Some network and Windows file systems give every file the inode 0.
        return (status.st_dev, status.st_ino) if status.st_ino else self.path.resolve()

    def size(self) -> int:
        return self.path.stat().st_size

    def open(self) -> Any:
        import pyarrow as pa

        return pa.OSFile(str(self.path))


class PipeCopy(LocalPath):
    """A pipe can be read only once, so a file stands in for it, and goes when this object does."""

    @classmethod
    def empty(cls, name: str) -> "PipeCopy":
        descriptor, path = tempfile.mkstemp(prefix="sqerr-")
        os.close(descriptor)
        copy = cls(name, Path(path))
        weakref.finalize(copy, os.unlink, path)
        return copy


@dataclass(frozen=True)
class Url:
    url: str

    @property
    def name(self) -> str:
        """Without the password or signature that a URL may hold."""
        return _LINK.join(map(_without_secrets, self.url.split(_LINK)))

    @property
    def written_path(self) -> PurePath:
        """Its folders and its extension, which are not those of an archive around it."""
        return PurePath(_split_off_archive(self.name)[0])

    def matches(self) -> list["Url"] | None:
        with self._system() as (system, path):
            written = str(self.written_path)
            if glob.escape(written) == written or system.exists(path):
                return None
            return [self._beside(path, found) for found in sorted(system.glob(path))]

    def children(self) -> list["Url"] | None:
        # A web server has no folders, only pages with links.
        if urlsplit(self.url).scheme in ("http", "https"):
            return None
        with self._system() as (system, path):
            if not system.isdir(path):
                return None
            entries = {entry.rstrip("/") for entry in system.ls(path, detail=False)}
            return [self._beside(path, entry) for entry in sorted(entries - {path.rstrip("/")})]

    def identity(self) -> Hashable:
        return self.url.rstrip("/")

    def size(self) -> int:
        with self._system() as (system, path):
            return int(system.size(path) or 0)

    @contextmanager
    def open(self) -> Iterator[Any]:
        with self._system() as (system, path):
            file = system.open(path, "rb")
        # `system` lives until the file is closed. Freed sooner, an archive's would close it.
        with file:
            yield file

    def _beside(self, own_path: str, other_path: str) -> "Url":
        """A listing leaves out the scheme, and perhaps the host. They are the same as here."""
        inner, archive = _split_off_archive(self.url)
        lead = inner.rstrip("/") if own_path.strip("/") else inner
        return Url(lead.removesuffix(own_path.rstrip("/")) + other_path + archive)

    @contextmanager
    def _system(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        try:
            # Without the option, a process would not see files written since its last listing.
            yield fsspec.url_to_fs(self.url, use_listings_cache=False)
        except ImportError as error:
            raise _no_back_end(self.url, error) from None
        except FileNotFoundError:
            raise
        except Exception as error:  # each back end has errors of its own
            cause = clipped(str(error).replace(self.url, self.name), 200)
            detail = f"{type(error).__name__}: {cause}. Check the URL, and the storage's settings."
            raise problem("unreadable-body", detail) from None


Location = LocalPath | Url


def location_of(name: str) -> Location:
    return Url(name) if _URL.match(name) else LocalPath.of(name)


def _split_off_archive(url: str) -> tuple[str, str]:
    """zip://a.csv::runs.zip gives zip://a.csv and ::runs.zip."""
    scheme, separator, rest = url.partition("://")
    path, link, archive = rest.partition(_LINK)
    return scheme + separator + path, link + archive


def _without_secrets(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    if scheme in ("http", "https"):
        rest = rest.partition("?")[0]
    host, slash, path = rest.partition("/")
    if ":" in host:
        host = host.rpartition("@")[2]
    return scheme + separator + host + slash + path


def _no_back_end(url: str, error: ImportError) -> SqerrError:
    scheme = url.partition("://")[0]
    cure = str(error).rstrip(".")
    if package := _BACK_ENDS.get(scheme):
        cure = f"Run: pip install {package}"
    return problem("unsupported-media-type", f"{scheme}:// needs a back end of fsspec. {cure}.")


_BACK_ENDS = {
    "s3": "s3fs",
    "gs": "gcsfs",
    "gcs": "gcsfs",
    "az": "adlfs",
    "abfs": "adlfs",
    "http": "aiohttp",
    "https": "aiohttp",
}
