"""The models' JSON schemas, in the forms from which generators make working clients."""

import re
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from sqerr.evaluation.stored.format_2 import StoredSummary

Json = dict[str, Any]

# Without these, generators choose 32 bits.
_FORMATS = {"number": "double", "integer": "int64"}
_NULL = {"type": "null"}


class _Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Json, parent_key: str | None = None) -> Json:
        return value

    def typed_dict_schema(self, schema: Any) -> Json:
        """A client that knew one format's fields could not pass on a summary of another."""
        if schema.get("cls") is StoredSummary:
            description = StoredSummary.__doc__
            return {"type": "object", "additionalProperties": True, "description": description}
        return super().typed_dict_schema(schema)


def schemas_of(models: list[tuple[Any, JsonSchemaMode]]) -> Json:
    """Return the JSON schemas of the models and of all that they refer to, by name."""
    template = "#/components/schemas/{model}"
    _, document = models_json_schema(models, ref_template=template, schema_generator=_Schemas)
    schemas = document["$defs"]
    used = [model.__name__ for model, _ in models]
    for name in used:  # it grows. What is left out are the parts of a summary.
        referred = re.findall(r"#/components/schemas/([\w-]+)", str(schemas[name]))
        used += [each for each in dict.fromkeys(referred) if each not in used]
    return {name: _portable(schema) for name, schema in schemas.items() if name in used}


def _portable(schema: Json) -> Json:
    schema = dict(schema)
    kinds = [kind for kind in _types(schema) if kind != "null"]
    if len(kinds) > 1:  # a format would not reach the members of a list of types
        schema["anyOf"] = [{"type": kind} for kind in schema.pop("type")]
    elif kinds and kinds[0] in _FORMATS:
        schema["format"] = _FORMATS[kinds[0]]

    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _portable(schema[key])
    for key in ("anyOf", "prefixItems"):
        if key in schema:
            schema[key] = [_portable(each) for each in schema[key]]
    if "properties" in schema:
        schema["properties"] = {key: _portable(each) for key, each in schema["properties"].items()}
    return _without_union_of_gaps(schema)


def _without_union_of_gaps(schema: Json) -> Json:
    """Go's generator names a union's members by their types, and `ArrayOf*float64` is no name.

    Such members are put inside one array, which it takes for a list of anything.
    """
    members = schema.get("anyOf", [])
    with_gaps = [member for member in members if _is_array_with_gaps(member)]
    others = [member for member in members if member not in with_gaps]
    if not with_gaps or (len(with_gaps) == 1 and others == [_NULL]):
        return schema
    array = {"type": "array", "anyOf": with_gaps}
    return schema | ({"anyOf": [*others, array]} if others else array)


def _is_array_with_gaps(schema: Json) -> bool:
    items = schema.get("items")
    return bool(items and ("null" in _types(items) or _is_array_with_gaps(items)))


def _types(schema: Json) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types
