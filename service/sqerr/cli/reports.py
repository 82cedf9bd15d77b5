"""The files that --report names. Each holds this run's report, or none."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from sqerr.errors import SqerrError, explaining_a_full_disk, problem, quoted
from sqerr.tables.storage.locations import LocalPath, Location, location_of
from sqerr.tables.storage.sources import EXTENSIONS, extension_of

_MADE_BY = b"Made by sqerr "
_LAST_BYTES = 512
_PAGE_EXTENSIONS = (".html", ".htm", ".md")


def remove_stale_report(name: str) -> None:
    """Remove an earlier run's report, before anything can fail.

    A report is known by its footer, so inputs are spared.
    """
    path = Path(name).expanduser().resolve()
    if _is_report(path):
        path.unlink()


def check_report_name(name: str, inputs: Iterable[Location]) -> None:
    """Refuse a name that is no local file, or whose file holds data."""
    report = location_of(name)
    if not isinstance(report, LocalPath):
        raise _refusal(f"{quoted(report.name)} is a URL. Name a file on this machine.")
    if not name or name.startswith("--"):
        raise _refusal(f"{quoted(name)} is no file name. Give one.")
    if report.path.is_dir() or not report.path.parent.is_dir():
        raise _refusal(f"{quoted(name)} is a folder, or is in none. Name a file in a folder.")
    if not report.path.is_file():
        return
    if report.identity() in (each.identity() for each in inputs):
        raise _refusal(f"{quoted(name)} is an input, and would be replaced. Name another file.")
    # An earlier report is gone by now. This may be an input too, as an archive or behind a pipe.
    if report.path.suffix.lower() not in _PAGE_EXTENSIONS and report.size():
        raise _refusal(f"{quoted(name)} holds data, and would be replaced. Name another file.")


def write_report(name: str, text: str) -> None:
    """Write the report atomically, so that a reader finds all of it or none."""
    with explaining_a_full_disk(f"the report {quoted(name)}"):
        _write(Path(name).expanduser(), text)


def _write(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")  # a pipe or a device cannot be replaced
        return
    path = path.resolve()
    draft = path.with_name(f".sqerr-{secrets.token_hex(8)}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        is_page = file.read(_LAST_BYTES).lstrip().lower().startswith((b"<!doctype html>", b"#"))
        file.seek(max(file.seek(0, os.SEEK_END) - _LAST_BYTES, 0))
        is_signed = _MADE_BY in file.read()
    return is_page and is_signed and extension_of(path.name) not in EXTENSIONS


def _refusal(detail: str) -> SqerrError:
    return problem("invalid-value", detail, "/report")
