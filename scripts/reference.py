"""Write the pages of the reference that derive from the request and result models.

python -m scripts.reference
"""

import json
from collections import defaultdict
from inspect import cleandoc
from pathlib import Path
from typing import get_args

import click
from pydantic import BaseModel

from sqerr.cli import flags
from sqerr.operations import OPERATIONS
from sqerr.schema.results import Result
from sqerr.tables.text_options import text_fields

FOLDER = Path(__file__).parent.parent / "docs/reference"
GENERATED = "<!-- `make openapi` writes this page from the models. -->"


def table(titles, rows):
    lines = [titles, ["---"] * len(titles), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def options_of(operation):
    """Yield each option's name, flag and meaning. Some are only fields, and some only flags."""
    fields = operation.request.model_fields | text_fields(operation.request)
    found = {each.name: each for each in flags.parameters(operation)}
    for name in fields | found:
        if operation.request.is_internal(name):
            continue
        option = found.get(name)
        if option is None:
            yield f"`{name}`", "", fields[name].description or ""
        elif isinstance(option, click.Option):
            form = "" if option.is_flag else option.make_metavar(click.Context(click.Command("")))
            flag = f"{'/'.join(option.opts + option.secondary_opts)} {form}".strip()
            meaning = option.help
            if name in fields:
                default = fields[name].get_default()
                is_shown = isinstance(default, str | int | float) and default is not False
                meaning = fields[name].description or ""
                meaning += f" Default: `{json.dumps(default)}`." if is_shown else ""
            yield f"`{name}`" if name in fields else "", f"`{flag}`", meaning


def options_page():
    users = defaultdict(list)
    for operation in OPERATIONS:
        for option in options_of(operation):
            users[option].append(operation.name)
    on_tables = {operation.name for operation in OPERATIONS if operation.takes_tables}
    common = [option for option, names in users.items() if set(names) >= on_tables]
    several = [
        (*option, ", ".join(names))
        for option, names in users.items()
        if len(names) > 1 and option not in common
    ]
    titles = ["Field", "Flag", "Meaning"]
    parts = [
        "# Fields and flags",
        GENERATED,
        "A field has one name in JSON, in a query string and in Python. With a table, a field of "
        "data names a column. A flag that takes a list is repeated.",
        "## For every operation on a table",
        table(titles, common),
        "## For several operations",
        table([*titles, "In"], sorted(several, key=lambda row: (row[0] or row[1]).strip("`-"))),
    ]
    for operation in OPERATIONS:
        if rows := [option for option, names in users.items() if names == [operation.name]]:
            parts += [f"## Only for {operation.name}", table(titles, rows)]
    return "\n\n".join(parts) + "\n"


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def answers_page():
    parts = [
        "# Answers",
        GENERATED,
        "JSON and Python's results have the same fields. [`openapi.yaml`](../../openapi.yaml) has "
        "their types, and each operation's formulas.",
    ]
    described = []

    def describe(model, answers=""):
        if model in described:
            return
        base = next((each for each in model.__mro__ if each in described), BaseModel)
        described.append(model)
        rows, inner = [], []
        for name, field in model.model_fields.items():
            if name not in base.model_fields and not field.exclude:
                models = list(models_in(field.annotation))
                links = [f"See [{each.__name__}](#{each.__name__.lower()})." for each in models]
                rows.append([f"`{name}`", " ".join([field.description or "", *links])])
                inner += models
        sentences = [answers or cleandoc(model.__doc__ or "").partition("\n\n")[0]]
        if base is not BaseModel:
            sentences.append(f"It has the fields of [{base.__name__}](#{base.__name__.lower()}).")
        # A name that says it all has no description.
        if plain := [name for name, meaning in rows if not meaning]:
            rows = [[", ".join(plain), ""], *(row for row in rows if row[1])]
        texts = [
            f"## {model.__name__}",
            " ".join(sentences).strip(),
            table(["Field", "Meaning"], rows),
        ]
        parts.extend(filter(None, texts))
        for each in inner:
            describe(each)

    describe(Result, "Every answer has these.")
    for operation in OPERATIONS:
        describe(operation.result, f"The answer of `{operation.name}`.")
    return "\n\n".join(parts) + "\n"


PAGES = {FOLDER / "options.md": options_page, FOLDER / "answers.md": answers_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")
