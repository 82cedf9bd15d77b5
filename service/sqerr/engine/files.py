"""The files behind some paths, folders and globs, and their parts."""

import glob
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqerr.data.source import Format, Source
from sqerr.errors import naming_source, problem

# Each part of a Parquet file parses the whole footer, so tiny row groups go in bundles.
_MOST_PARTS_OF_A_FILE = 256


class Found(NamedTuple):
    names: list[str]
    ignored: list[str]  # hidden files and markers inside folders


class Part(NamedTuple):
    name: str
    source: Source
    first_row: int
    size: int  # its share of the file's bytes


def find_files(patterns: Sequence[str]) -> Found:
    """Every file once, however many patterns or links lead to it."""
    names: dict[tuple[int, int], str] = {}
    ignored: list[str] = []
    folders: set[tuple[int, int]] = set()

    def visit(name: str) -> int:
        with naming_source(name):
            try:
                status = os.stat(name)
                inside = sorted(os.listdir(name)) if os.path.isdir(name) else None
            except OSError as error:
                raise problem("unreadable-body", f"{error.strerror}. Check the path.") from None
        identity = status.st_dev, status.st_ino
        if inside is None:
            names.setdefault(identity, name)
            return 1
        if identity in folders:
            return 1
        folders.add(identity)
        ignored.extend(filter(_is_marker, inside))
        return sum(visit(os.path.join(name, entry)) for entry in inside if not _is_marker(entry))

    for pattern in patterns:
        is_glob = glob.escape(pattern) != pattern and not os.path.lexists(pattern)
        found, spelled = 0, set(Path(pattern).parts)
        for name in sorted(glob.glob(pattern, recursive=True)) if is_glob else [pattern]:
            # A wildcard passes over what a folder would, unless the pattern starts the name itself.
            hidden = [part for part in Path(name).parts if _is_marker(part) and part not in spelled]
            if hidden and not any(
                part.startswith("_") and glob.escape(part) != part for part in spelled
            ):
                ignored.append(hidden[0])
            else:
                found += visit(name)
        if not found:
            with naming_source(pattern):
                raise problem("unreadable-body", "no file is there. Check the path.")
    return Found(list(names.values()), list(dict.fromkeys(ignored)))


def _is_marker(name: str) -> bool:
    """By Hadoop's convention, as in _SUCCESS, _temporary/ and .part-0.crc."""
    return name.startswith((".", "_"))


def source_of(name: str, kind: Format | None, encoding: str) -> Source:
    with naming_source(name):
        return Source.of_file(Path(name).absolute(), kind, encoding)


def parts_of(name: str, source: Source) -> Iterator[Part]:
    """A Parquet file by its row groups, and any other file whole."""
    assert isinstance(source.content, Path)
    size, sizes = source.content.stat().st_size, []
    with naming_source(name):
        if source.format == "json":
            detail = "a JSON request cannot be one of several parts. Use JSON Lines or CSV."
            raise problem("unsupported-media-type", detail)
        if source.format == "parquet" and not source.is_gzipped:
            from sqerr.data.readers.parquet import row_group_sizes

            sizes = row_group_sizes(source)
    if len(sizes) < 2:
        yield Part(name, source, 0, size)
        return
    bundle = math.ceil(len(sizes) / _MOST_PARTS_OF_A_FILE)
    for start in range(0, len(sizes), bundle):
        groups = range(len(sizes))[start : start + bundle]
        share = size * len(groups) // len(sizes)
        yield Part(name, replace(source, row_groups=groups), sum(sizes[:start]), share)
