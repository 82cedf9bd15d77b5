"""The command, and the file for its --config, that do what was chosen in the form."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqerr.operations.base import Operation
from sqerr.tables.readers.file_table import FileTable
from sqerr.tables.storage.sources import EXTENSIONS, extension_of
from sqerr.tables.text_options import parse_text_options
from sqerr.web.form.files import FileOptions
from sqerr.web.uploads import Inputs

Parameters = dict[str, list[str | bool]]
_CONFIG = "sqerr.toml"
_WIDTH = 88
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def command_and_config(
    operation: Operation[Any, Any],
    inputs: Inputs,
    words: Mapping[str, Sequence[str]],
    options: FileOptions,
) -> dict[str, str]:
    """Return the command for a POSIX shell, and the TOML. Both take the files from one folder."""
    given = parse_text_options(operation.request, words)
    parameters = _files(operation, inputs, options)
    for name, texts in words.items():
        parameters[name] = [given[name]] if isinstance(given[name], bool) else list(texts)
    lines = [f"# sqerr {operation.name} --config {_CONFIG}"]
    for name, values in parameters.items():
        is_number = isinstance(given.get(name), int | float)
        items = [_in_toml(value, is_number=is_number) for value in values]
        lines.append(f"{name} = " + (f"[{', '.join(items)}]" if items[1:] else items[0]))
    command = _continued([f"sqerr {operation.name}", *_arguments(parameters)])
    return {"command": command, "config": "\n".join(lines) + "\n"}


def _files(operation: Operation[Any, Any], inputs: Inputs, options: FileOptions) -> Parameters:
    main, *joined = inputs.tables
    found: Parameters = {
        "data": list(map(_path, main.titles)),
        "join": [f"{each.name}={_path(each.titles[0])}" for each in joined],
    }
    for name, files in (("history", inputs.history), ("reference", inputs.reference)):
        found[name] = list(map(_path, files.titles)) if files else []
    # An upload's first bytes tell its format, but the command must be told.
    formats = [
        file.source.format
        for each in filter(None, [*inputs.tables, inputs.history])
        for file in each.tables
        if isinstance(file, FileTable) and extension_of(file.name or "") not in EXTENSIONS
    ]
    if operation.takes_tables and (kind := options.format or next(iter(formats), None)):
        found["format"] = [kind]
    if "encoding" in options.model_fields_set:
        found["encoding"] = [options.encoding]
    return {name: values for name, values in found.items() if values}


def _path(name: str) -> str:
    """Return a file's name such that it reads as no flag, home folder or URL."""
    return name if name[:1].isalnum() and ":" not in name else f"./{name}"


def _arguments(parameters: Parameters) -> Iterator[str]:
    for name, values in parameters.items():
        flag = name.replace("_", "-")
        for value in values:
            if isinstance(value, bool):
                yield f"--{flag}" if value else f"--no-{flag}"
            elif name == "data":
                yield _in_a_shell(value)
            else:
                yield f"--{flag}{'=' if value.startswith(('-', '=')) else ' '}{_in_a_shell(value)}"


def _continued(arguments: Sequence[str]) -> str:
    lines = [arguments[0]]
    for each in arguments[1:]:
        if len(lines[-1]) + len(each) < _WIDTH:
            lines[-1] += f" {each}"
        else:
            lines.append(f"    {each}")
    return " \\\n".join(lines)


def _in_a_shell(text: str) -> str:
    if text.isprintable():
        return shlex.quote(text)
    # A terminal would act on a control character that is pasted into it.
    spelled = (chr(b) if bytes([b]).isalnum() else f"\\{b:03o}" for b in text.encode())
    return f"$'{''.join(spelled)}'"


def _in_toml(value: str | bool, *, is_number: bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if is_number and _PLAIN_NUMBER.fullmatch(value):
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped) + '"'
