"""Where a file is: on this machine, or behind a URL."""

import glob
import os
import re
import tempfile
import weakref
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from sqerr.tables.storage.urls import Url

# Also one that pathlib or a shell has damaged. As a path, it would be shown with its secrets.
_URL = re.compile(r"""[\s'"]*(?:[a-z][\w+.:-]+://|(?:https?|s?ftp):/)""", re.IGNORECASE)


@dataclass(frozen=True)
class LocalPath:
    """This is a file, a folder or a glob on this machine."""

    name: str  # as the caller wrote it
    path: Path  # absolute, as a Dask worker has another working folder
    is_on_disk = True

    @classmethod
    def of(cls, name: str) -> "LocalPath":
        """Return the path that the caller wrote as `name`."""
        return cls(name, Path(os.path.expanduser(name)).absolute())

    @property
    def written_path(self) -> PurePath:
        """Return the path as the caller wrote it."""
        return PurePath(self.name)

    def matches(self) -> list["LocalPath"] | None:
        """Return what the glob matches, or None if this is no glob."""
        if glob.escape(self.name) == self.name or os.path.lexists(self.path):
            return None
        found = glob.glob(os.path.expanduser(self.name), recursive=True, include_hidden=True)
        return [self.of(name) for name in sorted(found)]

    def children(self) -> list["LocalPath"] | None:
        """Return the folder's entries, or None if this is no folder."""
        if not self.path.is_dir():
            return None
        return [self.of(os.path.join(self.name, entry)) for entry in sorted(os.listdir(self.path))]

    def parents(self) -> list["LocalPath"]:
        """Return the folders around it, both as it is written and where its links lead."""
        folders = [*Path(os.path.abspath(self.path)).parents, *self.path.resolve().parents]
        return [LocalPath(str(folder), folder) for folder in dict.fromkeys(folders)]

    def names_in(self, subfolder: str) -> list[str] | None:
        """Return the names in a subfolder, or None if there is no such folder."""
        path = self.path / subfolder
        return os.listdir(path) if path.is_dir() else None

    def identity(self) -> Hashable:
        """Return what is equal for two paths of one file."""
        status = self.path.stat()
        # Some network and Windows file systems give every file the inode 0.
        return (status.st_dev, status.st_ino) if status.st_ino else self.path.resolve()

    def size(self) -> int:
        """Return the file's size in bytes."""
        return self.path.stat().st_size

    def open(self) -> Any:
        """Open the file to read bytes."""
        import pyarrow as pa

        return pa.OSFile(str(self.path))


class PipeCopy(LocalPath):
    """A pipe can be read only once, so a file stands in for it, and goes when this object does."""

    @classmethod
    def empty(cls, name: str) -> "PipeCopy":
        """Return a new temporary file to copy the pipe into."""
        descriptor, path = tempfile.mkstemp(prefix="sqerr-")
        os.close(descriptor)
        copy = cls(name, Path(path))
        weakref.finalize(copy, os.unlink, path)
        return copy


Location = LocalPath | Url


def location_of(name: str) -> Location:
    """Return the URL or the local path that the name stands for."""
    return Url(name) if _URL.match(name) else LocalPath.of(name)
