"""The files behind some paths, folders, globs and URLs."""

import errno
import glob
import re
import shutil
import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sqerr.errors import SqerrError, naming_source, problem
from sqerr.tables.storage.locations import LocalPath, Location, PipeCopy, location_of
from sqerr.tables.storage.scratch import writing_a_copy

STANDARD_INPUT = "-"
_FAULTS_OF_A_PATH = (errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)
# By the subfolder that marks it: a table format's name, and a call that gives its live rows.
_TABLE_FORMATS = {
    "_delta_log": ("a Delta", "deltalake.DeltaTable(path).to_pyarrow_table()"),
    "metadata": ("an Iceberg", "pyiceberg's table.scan().to_arrow()"),
    ".hoodie": ("a Hudi", 'spark.read.format("hudi").load(path).toPandas()'),
}
_ERRORS = re.compile(r"error|\.err$", re.IGNORECASE)  # batch jobs write these beside their output
_ICEBERG_METADATA = re.compile(r"v?\d.*\.metadata\.json")


@dataclass
class Listing:
    """A listing has every file once, however many patterns or links lead to it."""

    files: list[tuple[Location, int]] = field(default_factory=list)  # each with its size
    ignored: list[str] = field(default_factory=list)  # hidden files and markers
    _seen: set[Hashable] = field(default_factory=set)

    def add_pattern(self, pattern: str) -> None:
        """Add the files of a path, a folder, a glob or a URL. It must lead to one."""
        if not pattern:
            # As from an unset shell variable. It would stand for the working folder.
            raise problem("unreadable-body", "a file's name is empty. Give its path.")
        location = location_of(pattern)
        with _naming_failures(location):
            if isinstance(location, LocalPath) and _is_pipe(location):
                self._add_pipe(location)
                return
            matches = location.matches()
            places = [location] if matches is None else self._visible(matches, location)
            if not sum(self._add(place, is_found=matches is not None) for place in places):
                but = " but for those that start with . or _" if self.ignored else ""
                raise problem("unreadable-body", f"no file is there{but}. Check the path.")
            self._refuse_tables(folder for place in places for folder in place.parents())

    def _add(self, location: Location, *, is_found: bool = True) -> int:
        """Add the files of a location and return their count, or 1 if it was added before."""
        with _naming_failures(location):
            if not self._is_new(location.identity()):
                return 1
            children = location.children()
            if children is None:
                name, size = location.written_path.name, location.size()
                if is_found and is_empty_error_file(name, size):
                    self._ignore(name)
                    return 0
                self.files.append((location, size))
                return 1
            self._refuse_tables([location])
        count = 0
        depth = len(location.written_path.parts)
        for child in children:
            if marker := next(filter(_is_marker, child.written_path.parts[depth:]), None):
                self._ignore(marker)
            else:
                count += self._add(child)
        return count

    def _refuse_tables(self, folders: Iterable[Location]) -> None:
        """Only such a table's log says which of its files and rows have been removed."""
        for folder in folders:
            if self._is_new(("folder", folder.name)) and (marker := _table_marker(folder)):
                kind, call = _TABLE_FORMATS[marker]
                detail = (
                    f"{folder.name} is {kind} table, whose files also hold rows that were removed. "
                    f"In Python, pass it as a frame, such as {call}. For the command, write that "
                    "frame to a Parquet file elsewhere."
                )
                raise problem("invalid-value", detail)

    def _add_pipe(self, location: LocalPath) -> None:
        if not self._is_new(location.name):
            return
        with writing_a_copy(), (copy := PipeCopy.empty(location.name)).path.open("wb") as target:
            if location.name != STANDARD_INPUT:
                with location.path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, target)
            elif sys.stdin:  # None where it is closed
                shutil.copyfileobj(sys.stdin.buffer, target)
        self.files.append((copy, copy.size()))

    def _visible(self, matches: Sequence[Location], pattern: Location) -> list[Location]:
        """A wildcard passes over what a folder would, unless the pattern starts the name itself."""
        spelled = pattern.written_path.parts
        asked_for = {part[0] for part in spelled if _is_marker(part) and glob.escape(part) != part}
        visible = []
        for match in matches:
            parts = match.written_path.parts
            matched = [part for part in parts if part not in spelled and part[0] not in asked_for]
            if marker := next(filter(_is_marker, matched), None):
                self._ignore(marker)
            else:
                visible.append(match)
        return visible

    def _ignore(self, entry: str) -> None:
        if self._is_new(("ignored", entry)):
            self.ignored.append(entry)

    def _is_new(self, identity: Hashable) -> bool:
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new


def find_files(patterns: Sequence[str]) -> Listing:
    """Return the files of all the patterns, in their order."""
    if not patterns:
        raise problem("no-rows", "the list of files is empty. Name at least one.")
    found = Listing()
    for pattern in patterns:
        found.add_pattern(pattern)
    return found


def _table_marker(folder: Location) -> str | None:
    for marker in _TABLE_FORMATS:
        # A caller may have the right to read a file, but not the folders around it.
        with suppress(OSError, SqerrError):
            names = folder.names_in(marker)
            if names is None:
                continue
            if marker != "metadata" or any(map(_ICEBERG_METADATA.match, names)):
                return marker
    return None


def is_empty_error_file(name: str, size: int) -> bool:
    """Return whether a file only says that nothing failed. Any other empty one may be lost rows."""
    return not size and bool(_ERRORS.search(name))


def _is_pipe(location: LocalPath) -> bool:
    path = location.path
    return location.name == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


def _is_marker(entry: str) -> bool:
    """By Hadoop's convention, as in _SUCCESS and .part-0.crc. _day=1 is a partition."""
    return entry.startswith(".") or (entry.startswith("_") and "=" not in entry)


@contextmanager
def _naming_failures(location: Location) -> Iterator[None]:
    with naming_source(location.name):
        try:
            yield
        except FileNotFoundError:
            raise problem("unreadable-body", "there is no such file. Check the path.") from None
        except OSError as error:
            if error.errno not in _FAULTS_OF_A_PATH:
                raise
            raise problem("unreadable-body", f"{error.strerror}. Check the path.") from None
