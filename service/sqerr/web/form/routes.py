"""What the form asks of the service. Only the page of the same release calls these routes."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import flask
import orjson
from flask import Flask, Response

from sqerr import present
from sqerr.operations.base import Operation
from sqerr.schema.json_body import write_result
from sqerr.server.settings import Settings
from sqerr.tables.opening import columns_of, table_name
from sqerr.tables.query import TableOptions, TableQuery
from sqerr.tables.text_options import parse_text_options
from sqerr.web.bodies import budget_for
from sqerr.web.form.command import command_and_config
from sqerr.web.form.files import FileOptions, holds_an_object, inputs_by_use, with_uses
from sqerr.web.operate import Read, result_of, rows_of
from sqerr.web.uploads import Inputs, Upload, input_of, read_uploads

_MOST_COLUMNS = 2000


def add_form_routes(app: Flask, operation: Operation[Any, Any], settings: Settings) -> None:
    """Add the routes that give the columns of the form's files, and the operation's answer."""
    for name, view in (("columns", _columns), ("answer", _answer)):
        path = f"/docs/{operation.name}/{name}"
        app.add_url_rule(path, path, partial(view, operation, settings), methods=["POST"])


class _Form(NamedTuple):
    """A form has its files, each with its use, and the fields that were filled in."""

    uploads: list[Upload]
    inputs: Inputs
    words: dict[str, list[str]]
    options: FileOptions
    query: TableQuery | None  # for the files' headers, if the operation takes tables


def _read_form(operation: Operation[Any, Any], settings: Settings) -> _Form:
    environ, model = flask.request.environ, operation.request
    words = flask.request.args.to_dict(flat=False)
    of_files = {name: words.pop(name)[0] for name in FileOptions.model_fields if name in words}
    options = FileOptions.parse(of_files)
    kind = options.format if operation.takes_tables else "json"
    uploads, ignored = read_uploads(environ, settings, kind, options.encoding)
    query = None
    if operation.takes_tables:
        reading = {name: words[name] for name in TableOptions.model_fields if name in words}
        budget = budget_for(environ, settings, operation.max_values)
        query = TableQuery.of(model, parse_text_options(model, reading))
        query = replace(query, columns=[], budget=budget, names_index=True)
    uploads = with_uses(operation, uploads, partial(_stored_columns, query))
    return _Form(uploads, inputs_by_use(uploads, ignored), words, options, query)


def _stored_columns(query: TableQuery | None, upload: Upload) -> list[str]:
    if query is None or holds_an_object(upload):
        return []
    alone = input_of(table_name(upload.title), [upload])
    return columns_of([alone], replace(query, long_form=None))


def _columns(operation: Operation[Any, Any], settings: Settings) -> dict[str, Any]:
    """Return each file's use, the stored columns, shared ones first, and those of the whole."""
    form = _read_form(operation, settings)
    firsts = {each.titles[0] for each in form.inputs.tables}
    tables = (each for each in form.uploads if each.title in firsts)
    stored = Counter(name for each in tables for name in _stored_columns(form.query, each))
    columns = columns_of(form.inputs.tables, form.query) if form.query and stored else []
    return {
        "uses": {each.title: each.part for each in form.uploads},
        "stored": [name for name, _ in stored.most_common(_MOST_COLUMNS)],
        "columns": columns[:_MOST_COLUMNS],
    }


def _answer(operation: Operation[Any, Any], settings: Settings) -> Response:
    """Return the result as a page and as JSON, with the command and the TOML that give it too."""
    answer = {}

    def read() -> Read:
        form = _read_form(operation, settings)
        answer.update(command_and_config(operation, form.inputs, form.words, form.options))
        given = parse_text_options(operation.request, form.words)
        return rows_of(operation, form.inputs, given, settings)

    result = result_of(operation, read)
    answer |= {"page": present.as_html(result), "json": write_result(result).decode()}
    return Response(orjson.dumps(answer), content_type="application/json")
