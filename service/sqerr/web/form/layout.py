"""Each operation's fields in the steps of the form. The page only draws this."""

from functools import cache
from typing import Any

from pydantic.fields import FieldInfo

from sqerr.operations import OPERATIONS
from sqerr.operations.base import Operation
from sqerr.schema.requests import Request
from sqerr.tables.query import TableOptions
from sqerr.tables.text_options import OPTION_SYNTAXES, choices_of, is_repeatable, text_fields
from sqerr.web.form.files import FileOptions, uses_for

_STEPS = ("pairing", "scored", "grouping", "rules", "more")
_PAIRING = ("on", "by_position", "names_from", "values_from")
_SCORED_ROLES = ("target", "prediction", "response", "feature")
_GROUPING_ROLES = ("cluster", "time", "segment")


@cache
def layouts() -> list[dict[str, Any]]:
    """Return the layout of each operation's form, those with a report first."""
    return [_layout(each) for each in sorted(OPERATIONS, key=lambda each: not each.has_report)]


def _layout(operation: Operation[Any, Any]) -> dict[str, Any]:
    model: type[Request] = operation.request
    fields = text_fields(model) | FileOptions.model_fields
    shown = [name for name in fields if not model.is_internal(name)]
    shown.sort(key=lambda name: (_STEPS.index(_step(model, name)), name not in model.data_fields()))
    return {
        "name": operation.name,
        "summary": operation.summary,
        "scored_title": f"Target and {'features' if model.field_with('feature') else 'models'}",
        "uses": uses_for(operation),
        "fields": [_field(model, name, fields[name]) for name in shown],
    }


def _field(model: type[Request], name: str, field: FieldInfo) -> dict[str, Any]:
    step = _step(model, name)
    hint = (field.description or "").replace("`", "")
    if step in ("pairing", "scored", "grouping"):  # a phone's first screens have little room
        hint = hint.partition(". ")[0].removesuffix(".") + "."
    elif name in OPTION_SYNTAXES:
        hint += f" As in {OPTION_SYNTAXES[name].example}."
    return {
        "name": name,
        "step": step,
        "hint": hint,
        "choices": _choices(model, name, field),
        "default": field.default if isinstance(field.default, str | int | float) else None,
        "is_switch": field.annotation is bool,
        "is_required": field.is_required(),
        "is_list": is_repeatable(model, name),
        "is_by_output": _is_by_output(model, name),
        "is_folded": not field.is_required() and name != "baseline",  # within its output
        "shapes_columns": name in TableOptions.model_fields or name in FileOptions.model_fields,
    }


def _step(model: type[Request], name: str) -> str:
    data = model.data_fields().get(name)
    role = data.role if data and data.by_row else None
    if name in _PAIRING:
        return "pairing"
    if role in _SCORED_ROLES or _is_by_output(model, name):
        return "scored"
    if role in _GROUPING_ROLES or name == "independent":
        return "grouping"
    return "rules" if name in (rule.name for rule in getattr(model, "kinds", ())) else "more"


def _is_by_output(model: type[Request], name: str) -> bool:
    """Return whether the field has a column for each of the target's."""
    data = model.data_fields()
    both = (name, model.field_with("target"))
    return all(each in data and data[each].kind == "matrix" for each in both)


def _choices(model: type[Request], name: str, field: FieldInfo) -> str | list[str] | None:
    """Return the values on offer, or else the name of the list of columns that has them."""
    if name in _PAIRING:
        return "stored"
    if (data := model.data_fields().get(name)) and data.by_row:
        return "columns"
    return choices_of(field) or None
